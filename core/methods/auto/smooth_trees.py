"""Two kinds of trees for noisy targets, such as a trial's scores, on which plain boosting splits by chance.

A random forest (Breiman 2001) averages many small trees with large leaves, and finds subgroups. Boosting with random
thresholds (Geurts et al. 2006) adds up many small steps, and finds gradual trends.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from core.data.task import Task
from core.methods.auto.tails import capped
from core.predictors.forest import Forest
from core.predictors.scaling import Scaling
from core.predictors.trees import Trees

SAMPLED = 0.5  # the share of the rows that each tree sees
FOREST_TREES, LEAF_SHARE = 40, 0.06
TREES_PER_STEP = 8
COARSE_BINS = {"max_bin": 63, "bin_construct_sample_cnt": 20_000}  # the rows that their edges are found from
_SHARED = {"boost_from_average": False, **COARSE_BINS, "bagging_fraction": SAMPLED, "bagging_freq": 1}


def random_forest(train: Task, rng: np.random.Generator) -> Forest:
    """Fit a random forest, each of whose leaves holds at least `LEAF_SHARE` of the rows."""
    trees = Trees(leaves=4, leaf_rows=max(5, int(LEAF_SHARE * SAMPLED * len(train.targets))))
    summed = next(_growing(train, trees, {"boosting": "rf"}, FOREST_TREES, rng))
    return replace(summed, scale=summed.scale / max(summed.offsets[1], 1))


def randomly_boosted(train: Task, rng: np.random.Generator) -> Iterator[Forest]:
    """Yield the forest after every few rounds of boosting with random thresholds, without end."""
    return _growing(train, Trees(leaves=4), {"extra_trees": True}, TREES_PER_STEP, rng)


def _growing(
    train: Task, trees: Trees, options: Mapping[str, Any], rounds: int, rng: np.random.Generator
) -> Iterator[Forest]:
    """Yield a forest of the capped targets, each time with `rounds` more of LightGBM's trees for each output."""
    train = replace(train, targets=capped(train.targets))
    features, scaling = train.features, Scaling.for_model(train)
    targets = scaling.standardise(train)
    forest = replace(Forest.without_trees(features, targets, scaling, None), sums={})
    options = {**_SHARED, **options, "seed": int(rng.integers(2**31))}
    inputs, weights = forest.inputs(features), features.weights[:, 0]
    boosters = [trees.booster(inputs, options, np.ascontiguousarray(own), weights) for own in targets.T]
    while True:
        forest = forest.boosted(boosters, rounds)
        yield forest
