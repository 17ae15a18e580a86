"""A whole study from command to table, beside one PyEPO run and on one worker. All in wall time, with start-up.

It needs two idle cores.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import cases
from benchmarks.measure import duration, in_turn, ratio, table
from benchmarks.peer import pyepo
from benchmarks.processes import PROGRAM
from benchmarks.training import EPOCHS, PEER_RATES, their_run

METHODS = ["pfl", "sfge", "lodl", "spo+", "pfy", "dbb", "imle", "nce", "ltr", "pg"]
SEEDS, ROUNDS = 5, 5


def run_command(study: Path, home: Path, workers: int) -> list[dict[str, Any]]:
    command = [PROGRAM, "run", study, "--json", "--home", home, "--workers", str(workers)]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["results"]


def main(seeds: int = SEEDS, epochs: int = EPOCHS, rounds: int = ROUNDS) -> None:
    case, results = cases.energy(), []
    with tempfile.TemporaryDirectory() as folder:
        # Kernels are compiled once per installation, which is not part of a study.
        run_command(case.write(Path(folder), methods=METHODS, seeds=1), Path(folder, "first"), workers=1)
        study = case.write(Path(folder), methods=METHODS, seeds=seeds)

        def seconds(workers: int) -> float:
            start = time.perf_counter()
            results[:] = run_command(study, Path(tempfile.mkdtemp(dir=folder)), workers)
            return time.perf_counter() - start

        two, one = in_turn(lambda: seconds(2), lambda: seconds(1), rounds=rounds)

    prepared, start = case.prepared("spo+"), time.perf_counter()
    with pyepo("highs") as peer:
        theirs = their_run(peer, prepared, epochs=epochs, learning_rate=PEER_RATES[-1])
    slow = time.perf_counter() - start

    ours = f"{len(METHODS)} methods, {seeds} seeds"
    table(
        f"From start to finish on the {case.name}",
        ["Work", "Time", "Against two workers"],
        [
            [f"dflboard: {ours}, two workers", duration(two), ""],
            [f"dflboard: {ours}, one worker", duration(one), ratio(one, two)],
            [
                f"PyEPO with Pyomo and HiGHS: one `spo+` run of {epochs} epochs",
                duration(slow),
                ratio(slow, two),
            ],
        ],
    )
    reached = [[f"`{name}`", *_means([row for row in results if row["label"] == name])] for name in METHODS]
    reached.append(["PyEPO's `spo+`", f"{theirs['relative_regret']:.4f}", duration(sum(theirs["seconds"]))])
    table("What each reached", ["Method", "Relative test regret", "Training"], reached)


def _means(results: list[dict[str, Any]]) -> list[str]:
    regret, seconds = np.mean([(row["relative_regret"], row["train_seconds"]) for row in results], axis=0)
    return [f"{regret:.4f}", duration(seconds)]


if __name__ == "__main__":
    main()
