"""Toy kernels in a package of their own. Each call imports them afresh, as a new process would."""

import errno
import sys
from importlib import import_module, invalidate_caches

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

import core
from core import jit

KERNEL = "from core.jit import njit\n{}\n@njit(cache=True)\ndef value():\n    return {}\n"
SOURCES = {
    "constants": "FACTOR = 2\n",
    "inner": KERNEL.format("from core.toy.constants import FACTOR", "FACTOR * 10"),
    "outer": KERNEL.format("from core.toy import inner", "inner.value() + 1"),
    "unrelated": KERNEL.format("", "7"),
}


@pytest.fixture(params=["", "cache"], ids=["beside the source", "NUMBA_CACHE_DIR"])
def toy(request, tmp_path, monkeypatch):
    folder = tmp_path / "core" / "toy"
    folder.mkdir(parents=True)
    for name, text in SOURCES.items():
        (folder / f"{name}.py").write_text(text)
    monkeypatch.setattr(core, "__path__", [*core.__path__, str(folder.parent)])
    monkeypatch.setattr(jit, "_ROOT", tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", request.param and str(tmp_path / request.param))
    jit._imported_files.cache_clear()
    yield folder
    jit._imported_files.cache_clear()


def call(module):
    """The kernel's value, and whether it was loaded or compiled."""
    invalidate_caches()
    try:
        kernel = import_module(f"core.toy.{module}").value
        return kernel(), "loaded" if kernel.stats.cache_hits else "compiled"
    finally:
        for name in [name for name in sys.modules if name.startswith("core.toy")]:
            del sys.modules[name]
        del core.toy


def test_a_change_recompiles_the_kernels_that_depend_on_it_and_no_others(toy):
    assert [call("outer"), call("outer"), call("unrelated")] == [
        (21, "compiled"),
        (21, "loaded"),
        (7, "compiled"),
    ]
    (toy / "constants.py").write_text("FACTOR = 3\n")
    assert [call("outer"), call("outer"), call("unrelated")] == [
        (31, "compiled"),
        (31, "loaded"),
        (7, "loaded"),
    ]
    (toy / "inner.py").write_text(KERNEL.format("", "40"))
    assert call("outer") == (41, "compiled")


def test_the_files_of_changed_and_removed_kernels_are_deleted(toy, tmp_path):
    call("outer")
    call("unrelated")
    (toy / "unrelated.py").unlink()
    (toy / "inner.py").write_text(KERNEL.format("\n\n", "40"))
    call("outer")
    assert (
        sorted(path.name.split(".")[0] for path in tmp_path.rglob("*.nb[ic]"))
        == ["inner"] * 2 + ["outer"] * 2
    )


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_cache_file_that_was_cut_short_is_replaced(toy, tmp_path, ending):
    call("unrelated")
    (path,) = tmp_path.rglob(f"*.{ending}")
    path.write_bytes(path.read_bytes()[:100])
    assert [call("unrelated"), call("unrelated")] == [(7, "compiled"), (7, "loaded")]


def test_a_kernel_runs_on_a_full_disk(toy, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", full)
    assert call("unrelated") == (7, "compiled")


def test_timing_leaves_out_compiling(monkeypatch):
    monkeypatch.setattr(jit, "perf_counter", lambda: 0.0)  # so that only what is taken off remains
    seconds, kernel = [], jit.njit(cache=False)(lambda: 1)
    for _ in range(2):
        with jit.timing(seconds.append):
            kernel()
    assert seconds[0] < seconds[1] == 0
