"""Boosted trees for a quantile of a history's demand, as a multiple of its item's recent level.

The other candidates count in deviations from that level, which suits steady sales. A promotion or a sunny day
multiplies sales, and these trees learn that. A quantile of the ratio's logarithm is the same quantile of the demand.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.data.task import Task
from core.methods.auto.smooth_trees import COARSE_BINS
from core.predictors.forest import Forest
from core.predictors.policy import Model
from core.predictors.scaling import Scaling
from core.predictors.trees import Trees

LEAVES = 15
# Small steps only guard against noise, so from this many rows they grow with the root of the rows.
SHRINKAGE, MOST_SHRINKAGE, NOISY_ROWS = 0.08, 0.2, 15_000
TREES_PER_STEP = 10
CUSHION = 0.05  # of the mean level. It is added to both sides of a ratio, so that 0 has a logarithm
QUANTILE_LOSS = {
    "objective": "quantile",
    **COARSE_BINS,
    # Each tree sees some of the rows, and each split some of the inputs, so that they do not all fit the same noise.
    "bagging_fraction": 0.6,
    "bagging_freq": 1,
    "feature_fraction_bynode": 0.3,
}


@dataclass(frozen=True)
class RatioForest(Model):
    """Boosted trees that predict a target as a multiple of its item's recent level."""

    forest: Forest  # predicts the ratio's logarithm
    cushion: float

    @classmethod
    def of(cls, forest: Forest, cushion: float) -> Self:
        return cls(np.zeros(1), np.ones(1), forest, cushion)

    def standardised(self, features: Features) -> Floats:
        return features.transform.apply(self._unbounded(with_scale_as_inputs(features)))

    def amounts(self, features: Features) -> Floats:
        """Return what `predict` does, given features that are already `with_scale_as_inputs`."""
        return features.transform.undo(features.transform.apply(self._unbounded(features)))

    def _unbounded(self, features: Features) -> Floats:
        return np.exp(self.forest.standardised(features)) * _usual(features, self.cushion) - self.cushion

    def arrays(self) -> Arrays:
        return self.forest.arrays() | {"cushion": np.array(self.cushion)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls.of(Forest.restore(arrays), float(arrays["cushion"]))


def has_ratios(task: Task) -> bool:
    """Tell whether the targets can be learned as multiples of their item's recent level.

    There must be one target per row, none below 0, and some level above 0.
    """
    level, targets = task.features.transform.level, task.targets
    return bool(targets.shape[1] == 1 and np.max(level) > 0 and targets.min() >= 0)


def critical_ratio(task: Task) -> float:
    """Estimate the newsvendor's critical ratio, which is the quantile of demand to plan for, from 0.02 to 0.98.

    It is under / (under + over), where those are the regrets of predicting nothing and twice the demand. Smaller
    errors would vanish where orders are rounded to whole units or shifts.
    """
    short, over = task.regret(np.array([0 * task.targets, 2 * task.targets])).sum(axis=1)
    return float(np.clip(short / (short + over), 0.02, 0.98)) if short + over else 0.5


def boosted(train: Task, quantile: float, rng: np.random.Generator) -> Iterator[RatioForest]:
    """Yield the forest after every few trees of quantile boosting, without end."""
    features = with_scale_as_inputs(train.features)
    cushion = CUSHION * float(np.abs(features.transform.level).mean()) or 1.0
    logarithms = np.log((train.targets + cushion) / _usual(features, cushion))
    forest = Forest.without_trees(features, logarithms - logarithms.mean(), Scaling.for_model(train), None)
    forest = replace(forest, sums={})
    options = QUANTILE_LOSS | {"alpha": quantile, "seed": int(rng.integers(2**31))}
    shrinkage = np.clip(SHRINKAGE * np.sqrt(len(logarithms) / NOISY_ROWS), SHRINKAGE, MOST_SHRINKAGE)
    booster = Trees(leaves=LEAVES, shrinkage=shrinkage).booster(
        forest.inputs(features), options, logarithms[:, 0]
    )
    while True:
        forest = forest.boosted([booster], TREES_PER_STEP)
        yield RatioForest.of(forest, cushion)


def _usual(features: Features, cushion: float) -> Floats:
    """Return the denominator of each row's ratio, (rows, 1): its item's recent level, at least 0, plus `cushion`."""
    return np.maximum(features.transform.level, 0) + cushion


def with_scale_as_inputs(features: Features) -> Features:
    """Return the features with two more inputs: the `level` and `size` by which each row's target is scaled.

    A small item's ratios vary more than a large one's.
    """
    return replace(
        features,
        numbers=np.column_stack([features.numbers, features.transform.level, features.transform.size]),
    )
