"""Compiling the solvers while the server is already serving. Run as a module, this is the process that does it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from db import queue
from db.home import Home
from jobs.environment import lower_priority


@contextmanager
def compiling(home: Path) -> Iterator[None]:
    """Compile in the background during a `with` block. Each run compiles whatever it needs and does not find."""
    command = [sys.executable, "-P", "-m", "jobs.background", str(home)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.kill()


def compile_for(home: Home) -> Iterator[str]:
    """Compile every solver, first those that unfinished runs need, and yield each step's name before it is taken."""
    from core.runs.compiling import compile_kernels

    return compile_kernels(lambda: queue.waiting_templates(home))


def main() -> None:
    lower_priority(to_lowest=True)
    with closing(Home(Path(sys.argv[1]))) as home:
        for _ in compile_for(home):
            pass


if __name__ == "__main__":
    main()
