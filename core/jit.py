"""Numba's `njit`, with a disk cache that notices every change to a kernel's sources.

A compiled kernel contains the kernels and constants that it imports, yet Numba checks only the kernel's own
file. Here the cache is keyed by that file and by all that it imports from this package, directly or not.
Numba still chooses the folder: NUMBA_CACHE_DIR, else `__pycache__`, else the user's cache folder.
"""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from pickle import UnpicklingError
from time import perf_counter
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

_ROOT = Path(__file__).parents[1]


def njit(*, cache: bool, allocates: bool = True, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that compiles a function with Numba, and with `cache` keeps the result on disk.

    `allocates=False` is for a function that makes no array. It turns off reference counting, which is much of
    a small solve's time.
    """
    options |= {} if allocates else {"_nrt": False}

    def decorate(function: Callable[..., Any]) -> Any:
        kernel = numba.jit(nopython=True, nogil=True, **options)(function)
        if cache:
            kernel._cache = _SourceKeyedCache(function)
        return kernel

    return decorate


@contextmanager
def watching_compiler(notify: Callable[[bool], None]) -> Iterator[None]:
    """Call `notify(True)` whenever Numba begins to compile during a `with` block, and `notify(False)` when it ends."""
    with event.install_listener("numba:compile", _Watcher(notify)):
        yield


@contextmanager
def timing(record: Callable[[float], None]) -> Iterator[None]:
    """Pass `record` the seconds that a `with` block took, less those in which Numba compiled."""
    start, compiling = perf_counter(), list[float]()
    with event.install_timer("numba:compile", compiling.append):
        yield
    record(perf_counter() - start - sum(compiling))


class _Watcher(event.Listener):
    def __init__(self, notify: Callable[[bool], None]) -> None:
        self._notify = notify
        self._depth = 0  # compiling a kernel compiles those that it calls

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._notify(True)

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self._notify(False)


class _SourceKeyedCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._source = Path(inspect.getfile(function))
        # With the key in the files' names, a worker cannot load old code while another is replacing it.
        key = _cache_key(self._source)
        self._cache_file = IndexDataCacheFile(self.cache_path, f"{self._impl.filename_base}.{key}", key)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load the compiled function for a signature from disk. Returns None if it is absent or damaged.

        Numba's own method first imports the whole compiler. This starts only the runtime, which is quicker.
        """
        rtsys.initialize(context)
        try:
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)
        except (EOFError, UnpicklingError):  # a file was cut short, so compile again
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs, and is compiled again next time
            self._remove_stale_files()
            super().save_overload(signature, compiled)

    def _remove_stale_files(self) -> None:
        """Delete the files in this cache folder that were compiled from older sources, for any module.

        Numba has one cache folder per source folder, and starts each file's name with its module's.
        """
        for path in Path(self.cache_path).glob("*.nb[ic]"):
            module, *rest = path.name.split(".")
            if _cache_key(self._source.with_name(f"{module}.py")) not in rest:
                path.unlink(missing_ok=True)


def _cache_key(source: Path) -> str:
    """A hash of Numba's version, of a file, and of the files of this package that it depends on."""
    texts, pending = {}, [source]
    while pending:
        if (path := pending.pop()) not in texts and path.is_file():
            texts[path] = path.read_bytes()
            pending += _imported_files(texts[path])
    return hashlib.sha256(b"\0".join([numba.__version__.encode(), *texts.values()])).hexdigest()[:16]


@lru_cache(maxsize=256)
def _imported_files(text: bytes) -> list[Path]:
    """The files that a module's top-level imports from `core` may refer to. Not all of them exist."""
    modules = []
    for node in ast.parse(text).body:
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = [_ROOT.joinpath(*module.split(".")) for module in modules if module.startswith("core.")]
    return [file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py")]
