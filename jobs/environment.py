"""Settings of a process that trains: one thread per library, its priority, the cache of kernels, and memory."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import core

# The libraries get one thread, which fixes the order of their sums, and so the results.
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
    ),
    "1",
)


def choose_kernel_cache(home: Path) -> None:
    """Point Numba's cache to the home folder if the install is read-only, unless NUMBA_CACHE_DIR is already set."""
    if not os.access(core.__path__[0], os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(home / "cache"))


def lower_priority(*, to_lowest: bool = False) -> None:
    """Let the pages go before this process. On Linux it keeps a tenth of a shared core, or `to_lowest` a seventieth."""
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if to_lowest else psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(19 if to_lowest else 10)


def release_memory() -> None:
    """Give the system what this process has freed. Its allocators would keep much of that for later."""
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def importing_without_gc() -> Iterator[None]:
    """Speed up imports by pausing the garbage collector, and exempt their objects from it afterwards."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
