"""The paper's experiments as studies, one per generated data set."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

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
SAMPLED_KNAPSACK = "knapsack 50, fewer test instances"
COVER_SCENARIOS, KNAPSACK_SCENARIOS = (1, 5, 10, 25, 50, 100), (1, 2, 5, 10)

# On one core, for a data set of 1,000 instances at all three penalties.
SECONDS = {KNAPSACK_50.table: 35, KNAPSACK_75.table: 50, COVER_5.table: 25, COVER_10.table: 35}


@dataclass(frozen=True)
class Size:
    name: str
    data_sets: int
    instances: int
    sampled: int  # how many test instances SAA decides on the knapsack, where a solve takes seconds
    time_limit: float


FULL, QUICK = Size("SFGE paper", 5, 1_000, 30, 2.0), Size("SFGE paper, quick", 2, 500, 10, 0.5)


def experiments(quick: bool) -> list[Experiment]:
    size = QUICK if quick else FULL
    tables = [_table(published, seed, size) for seed in range(size.data_sets) for published in PUBLISHED]
    return [*tables, *_sampled_knapsack(size)]


def _table(published: Published, seed: int, size: Size) -> Experiment:
    methods: list[dict[str, Any]] = [
        {"name": published.baseline},
        {"name": "sfge"},
        {"name": "sfge", "preset": "paper", "label": RECIPE},
    ]
    example = set_cover if published in (COVER_5, COVER_10) else knapsack
    if example is set_cover:
        methods.append({"name": "saa", "scenarios": list(COVER_SCENARIOS)})
    contents = {
        "name": f"{size.name}: {published.problem}, data set {seed + 1}",
        "seeds": [seed],
        "data": example.DATA,
        "problem": example.PROBLEM,
        "sweep": {"penalty": list(PENALTIES)},
        "methods": methods,
    }
    data = partial(example.generate, *published.size, seed=seed, instances=size.instances)
    return Experiment(published.problem, contents, data, SECONDS[published.table] * size.instances / 1_000)


def _sampled_knapsack(size: Size) -> Iterator[Experiment]:
    """Two studies with the same training and test instances.

    SFGE needs the whole validation part. SAA learns nothing from it but would solve it all, so its slow counts get
    a study with a single validation instance.
    """
    fast, slow = list(KNAPSACK_SCENARIOS[:1]), list(KNAPSACK_SCENARIOS[1:])
    saa = {"name": "saa", "time_limit": size.time_limit}
    solving = len(PENALTIES) * (size.sampled + 4) * 2 * size.time_limit
    for name, validation, methods, seconds in (
        ("one scenario", size.instances // 10, ["pfl", "sfge", saa | {"scenarios": fast}], 20.0),
        ("more scenarios", 1, [saa | {"scenarios": slow}], solving),
    ):
        contents = {
            "name": f"{size.name}: SAA on knapsack 50, {name}",
            "seeds": [0],
            "data": knapsack.DATA,
            "split": {"kind": "column", "column": "part"},
            "problem": knapsack.PROBLEM,
            "sweep": {"penalty": list(PENALTIES)},
            "methods": methods,
        }
        yield Experiment(SAMPLED_KNAPSACK, contents, partial(_parted_knapsack, size, validation), seconds)


def _parted_knapsack(size: Size, validation: int) -> dict[str, pd.DataFrame]:
    data = knapsack.generate(*KNAPSACK_50.size, seed=0, instances=size.instances)
    counts = {"train": size.instances * 8 // 10, "test": size.sampled, "validation": validation}
    parts = np.repeat(list(counts), list(counts.values()))
    features, weights = (data[name].head(len(parts)) for name in ("features.csv", "weights.csv"))
    return data | {"features.csv": features.assign(part=parts), "weights.csv": weights}
