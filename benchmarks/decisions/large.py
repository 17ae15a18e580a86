"""What `auto` loses by learning from samples of a large study, against all its rows. The data is simulated."""

from collections.abc import Iterator

import numpy as np

from benchmarks.decisions.catalogues import catalogue
from benchmarks.decisions.comparison import in_batches, ratio
from benchmarks.decisions.ours import run
from benchmarks.decisions.splits import Split
from benchmarks.decisions.trials import simulated
from benchmarks.measure import table


def studies() -> Iterator[tuple[str, Split]]:
    case, effects = simulated("peak", np.random.default_rng(0), 800_000)
    yield "a trial of 800,000 people", Split(case.prepared(), effects)
    yield "700 products on 1,000 days", Split(catalogue(700, 1_000, 200, "own", season=0.5).prepared())


def rows() -> Iterator[list[str]]:
    for name, split in studies():
        results = [run(split, "auto", options) for options in ({"rows": 200_000}, {"rows": 10**9})]
        sampled, everything = (in_batches([own["test"]], 20) for own in results)
        regrets = f"{sampled.mean():.5g}", f"{everything.mean():.5g}", ratio(sampled, everything).written()
        yield [name, *regrets, *(f"{own['seconds']:.0f}" for own in results)]


if __name__ == "__main__":
    table(
        "Mean test regret",
        ["Study", "200,000 rows", "All rows", "Ratio", "CPU seconds", "With all rows"],
        rows(),
    )
