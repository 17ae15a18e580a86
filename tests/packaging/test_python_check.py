"""`make` refuses a Python on which the pinned packages cannot be installed."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
objection = runpy.run_path(str(ROOT / ".ci" / "check_python.py"))["objection"]


@pytest.mark.parametrize(
    ("version", "system", "machine", "suits"),
    [
        ((3, 10), "Linux", "x86_64", False),
        ((3, 11), "Linux", "x86_64", True),
        ((3, 14), "Darwin", "arm64", True),
        ((3, 15), "Windows", "AMD64", False),
        ((3, 12), "Darwin", "x86_64", False),
    ],
)
def test_only_a_python_with_wheels_suits(version, system, machine, suits):
    assert (objection(version, system, machine) is None) == suits


@pytest.mark.skipif(sys.platform == "win32", reason="the Makefile is for Linux and macOS")
def test_make_refuses_an_old_python_before_it_makes_anything(tmp_path):
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = "import runpy, sys; sys.version_info = (3, 9, 0); runpy.run_path(sys.argv[1], run_name='__main__')"
    (tmp_path / "old.py").write_text(old)
    made = subprocess.run(
        ["make", "run", f"PYTHON={sys.executable} old.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert made.returncode
    assert "this is 3.9" in made.stderr
    assert not (tmp_path / ".venv").exists()
