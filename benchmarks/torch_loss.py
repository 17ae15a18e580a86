"""An epoch of one torch loop, with `dflboard.torch.Loss` and with PyEPO's loss, and the lines that each takes."""

import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch

import dflboard
from benchmarks import cases
from benchmarks.measure import duration, in_turn, ratio, table
from benchmarks.peer import BACK_ENDS, PYTHON, Peer, pyepo
from benchmarks.torch_loop import epoch_seconds
from core.runs.prepare import PreparedStudy
from dflboard.torch import Loss

GUIDE = Path(__file__).resolve().parents[1] / "docs" / "guides" / "research.md"
MEAN_COST = """
chosen = np.array([match(row) for row in network(x[200:]).detach().numpy()])
print(f"{(chosen * costs[200:].numpy()).sum(axis=1).mean():.3f}")
"""
INSTANCES = 320  # ten batches
OPTIONS = {
    "spo+": ({}, {}),
    "pfy": ({"samples": 10, "noise": 1}, {"n_samples": 10, "sigma": 1}),
}  # PyEPO's defaults


def as_arrays(prepared: PreparedStudy) -> dflboard.ArrayProblem:
    first = prepared.tasks()[0].instances.known.take([0])
    known = {name: values[None] for name, values in first.per_item.items()} | dict(first.per_instance)
    return dflboard.problem(prepared.study.problem.name, **known)


def rows(case: cases.Case, peers: dict[str, Peer], methods: Iterable[str] = OPTIONS) -> Iterator[list[str]]:
    prepared = case.prepared()
    arrays = cases.peer_arrays(prepared) | {"formulation": "DFJ"}  # the fastest for a round trip
    arrays |= {name: arrays[name][:INSTANCES] for name in ("train_inputs", "train_targets")}
    inputs, true = (
        torch.tensor(arrays[name], dtype=torch.float32) for name in ("train_inputs", "train_targets")
    )

    def theirs(back_end: str, method: str, loader: bool) -> float:
        return peers[back_end]("epoch", arrays, method=method, options=OPTIONS[method][1], loader=loader)[
            "seconds"
        ]

    def measure(method: str, loader: bool) -> np.ndarray:
        loss = Loss(method, as_arrays(prepared), **OPTIONS[method][0])
        return in_turn(
            lambda: theirs(fastest, method, loader),
            lambda: epoch_seconds(loss, inputs, [true], loader),
            lambda: epoch_seconds(torch.nn.functional.mse_loss, inputs, [true], loader),
            rounds=3,
        )

    fastest = min(peers, key=lambda back_end: theirs(back_end, "spo+", False))
    for method in methods:
        slow, fast, alone = measure(method, loader=False)
        times = map(duration, (slow, fast, alone))
        yield [
            case.name,
            method,
            BACK_ENDS[fastest],
            *times,
            ratio(slow, fast),
            ratio(*measure(method, True)[:2]),
        ]


def scripts() -> Iterator[list[object]]:
    """The guide's two scripts, each run after the block that they share."""
    blocks = re.findall(r"(?ms)^```py(?:thon)?\n(.*?)^```$", GUIDE.read_text("utf-8"))
    shared, ours, theirs = blocks[:3]
    for name, python, script in (("dflboard", sys.executable, ours), ("PyEPO", PYTHON, theirs)):
        command = [python, "-P", "-c", shared + script + MEAN_COST]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        yield [name, sum(map(bool, script.splitlines())), printed.split()[-1]]


def main() -> None:
    torch.set_num_threads(1)
    columns = ["Problem", "Loss", "PyEPO's fastest", "PyEPO", "dflboard", "Squared error", "Faster by"]
    with ExitStack() as stack:
        both = {back_end: stack.enter_context(pyepo(back_end)) for back_end in ("gurobi", "ortools")}
        # PyEPO has no round trip for OR-Tools, and its pfy would take minutes on one.
        problems = (
            (cases.grid(), both),
            (cases.knapsack(), both),
            (cases.tour(), {"gurobi": both["gurobi"]}, ["spo+"]),
        )
        measured = (row for problem in problems for row in rows(*problem))
        table(f"One epoch of {INSTANCES} instances", [*columns, "With a DataLoader"], measured)
    table("Training an own network on an own solver", ["Library", "Lines", "Mean test cost"], scripts())


if __name__ == "__main__":
    main()
