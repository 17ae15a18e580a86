"""One `sfge` run on one core and on two, in wall time. The machine should be idle."""

import time
from collections.abc import Iterator
from functools import partial

from benchmarks import cases
from benchmarks.measure import duration, in_turn, ratio, table
from core.problems.cores import CORES
from core.runs.prepare import PreparedStudy
from core.runs.train import execute
from core.study.schema import RunKey

EPOCHS = {
    cases.custom: 3,
    partial(cases.example, "tour", "tour, 20 nodes"): 3,
    cases.unknown_weights: 30,
    cases.energy: 30,
    partial(cases.history, 300): 10,
}


def seconds_on(cores: int, prepared: PreparedStudy, regrets: set[bytes]) -> float:
    CORES.available = lambda: cores
    start = time.perf_counter()
    (result,) = execute(prepared, RunKey("sfge", 0, {})).results
    regrets.add(result.outcomes.regret.tobytes())
    return time.perf_counter() - start


def rows() -> Iterator[list[str]]:
    for make, epochs in EPOCHS.items():
        case, regrets = make(), set[bytes]()
        prepared = case.prepared({"name": "sfge", "epochs": epochs, "patience": epochs})
        seconds_on(1, prepared, regrets)  # loads the kernels
        one, two = in_turn(*(partial(seconds_on, cores, prepared, regrets) for cores in (1, 2)), rounds=3)
        yield [case.name, duration(one), duration(two), ratio(one, two), "yes" if len(regrets) == 1 else "NO"]


def main() -> None:
    table("One `sfge` run", ["Problem", "One core", "Two", "Faster by", "The same regrets"], rows())


if __name__ == "__main__":
    main()
