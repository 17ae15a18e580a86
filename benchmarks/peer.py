"""PyEPO or EconML, kept running in its own environment so that the two sides can take turns."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import Arrays

PYTHON = Path(__file__).resolve().parents[1] / ".venv-peer" / "bin" / "python"
BACK_ENDS = {"gurobi": "Gurobi", "ortools": "OR-Tools", "highs": "Pyomo and HiGHS"}

Peer = Callable[..., dict[str, Any]]
"""(job, arrays, **options) -> the answer of that function of the peer's script."""


def pyepo(back_end: str) -> AbstractContextManager[Peer]:
    return running(f"PyEPO with {BACK_ENDS[back_end]}", "pyepo_side.py", back_end)


@contextmanager
def running(title: str, script: str, *arguments: str) -> Iterator[Peer]:
    """Start a script of this folder in the peers' environment. If it is missing or fails, the benchmark ends."""
    if not PYTHON.exists():
        raise SystemExit(f"The peers' environment is missing ({PYTHON}). `make bench` creates it.")
    command = [PYTHON, "-P", Path(__file__).with_name(script), *arguments]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w") as log,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True) as process,
    ):

        def ask(job: str, arrays: Arrays, **options: Any) -> dict[str, Any]:
            case = Path(folder, "case.npz")
            np.savez(case, **arrays)
            print(json.dumps({"job": job, "case": str(case), **options}), file=process.stdin, flush=True)
            if answer := process.stdout.readline():
                return json.loads(answer)
            raise SystemExit(f"{title} failed:\n{Path(log.name).read_text()[-2000:]}")

        yield ask
