"""Compiling the solvers while the server waits for its first study."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

LOWEST_PRIORITY = 19


@contextmanager
def compiling(home: Path) -> Iterator[None]:
    """Run `dflboard compile` in the background during a `with` block. If it fails, each run compiles its own."""
    command = [sys.executable, "-P", "-m", "dflboard", "compile", "--home", str(home)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        with suppress(psutil.Error):
            psutil.Process(process.pid).nice(LOWEST_PRIORITY)
        try:
            yield
        finally:
            process.kill()
