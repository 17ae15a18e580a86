"""The paper's experiments as studies, one per generated data set."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from core.examples import knapsack, set_cover
from core.papers.paper import Experiment
from core.papers.sfge.published import (
    COVER_5,
    COVER_10,
    KNAPSACK_50,
    KNAPSACK_75,
    PENALTIES,
    PUBLISHED,
    Published,
)

RECIPE = "sfge, paper's recipe"
COVER_SCENARIOS, KNAPSACK_SCENARIOS = (1, 5, 10, 25, 50, 100), (1, 5, 10, 25)

# On one core, for a data set of 1,000 instances at all three penalties.
SECONDS = {KNAPSACK_50.table: 35, KNAPSACK_75.table: 50, COVER_5.table: 25, COVER_10.table: 35}
KNAPSACK_SAA_SECONDS = 240


@dataclass(frozen=True)
class Size:
    name: str
    data_sets: int
    instances: int
    time_limit: float  # of SAA on the knapsack


FULL, QUICK = Size("SFGE paper", 5, 1_000, 2.0), Size("SFGE paper, quick", 2, 500, 0.3)


def experiments(quick: bool) -> list[Experiment]:
    size = QUICK if quick else FULL
    return [_experiment(published, seed, size) for seed in range(size.data_sets) for published in PUBLISHED]


def _experiment(published: Published, seed: int, size: Size) -> Experiment:
    methods: list[dict[str, Any]] = [
        {"name": published.baseline},
        {"name": "sfge"},
        {"name": "sfge", "preset": "paper", "label": RECIPE},
    ]
    example = set_cover if published in (COVER_5, COVER_10) else knapsack
    seconds = SECONDS[published.table]
    if example is set_cover:
        methods.append({"name": "saa", "scenarios": list(COVER_SCENARIOS)})
    elif published is KNAPSACK_50 and seed == 0:  # it costs more than all the other methods on all data sets
        methods.append({"name": "saa", "scenarios": list(KNAPSACK_SCENARIOS), "time_limit": size.time_limit})
        seconds += KNAPSACK_SAA_SECONDS
    contents = {
        "name": f"{size.name}: {published.problem}, data set {seed + 1}",
        "seeds": [seed],
        "data": example.DATA,
        "problem": example.PROBLEM,
        "sweep": {"penalty": list(PENALTIES)},
        "methods": methods,
    }
    data = partial(example.generate, *published.size, seed, size.instances)
    return Experiment(published.problem, contents, data, seconds * size.instances / 1_000)
