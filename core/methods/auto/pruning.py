"""Leaving out the categories of a history that only fit its noise.

All the items of a date share its month, so a month is learned from a few weeks, however many rows they have. The ridge
penalty counts rows, and cannot hold such a category back.

The shape of a day's prices moves with the seasons. Recent values follow it, while a weight for each hour keeps the
shape of the months that it was learned in. Cross-validation misses that harm, since it also learns from later months.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.data.instances import Features
from core.data.task import Task
from core.methods.auto.folds import Folds
from core.predictors.linear import Linear

CLEAR_LOSS = 1.05  # a category of hours or items stays only if the squared error is this many times as large without it


def pruned(folds: Folds) -> Folds:
    """Return the folds with a history's unhelpful categorical inputs hidden from training.

    A cross-validated ridge fit judges those that a whole instance shares, such as the month. Unless the problem has
    a safe side, it also judges those that recur in each instance, such as the hour. Other data is unchanged.
    """
    features = folds.whole.features
    if not features.transform.needs_shrinkage:
        return folds
    tolerances = dict.fromkeys(_shared_categories(features)[::-1], 1.0)
    # With a safe side, an hour or an item also needs a margin of its own, which squared error cannot tell.
    if not folds.whole.instances.has_safe_side:
        tolerances |= dict.fromkeys(_recurring_categories(features), CLEAR_LOSS)
    least = _error(folds)
    for column, tolerance in tolerances.items():
        without = replace(folds, trains=[_hiding(train, column) for train in folds.trains])
        if (error := _error(without)) < tolerance * least:
            folds, least = without, error
    return folds


def _shared_categories(features: Features) -> Ints:
    """Return the indices of the categorical inputs that vary between instances but never within one, as a month."""
    codes = features.codes
    firsts = codes[features.offsets[features.owners]]
    return np.flatnonzero((codes == firsts).all(axis=0) & (codes != codes[0]).any(axis=0))


def _recurring_categories(features: Features) -> list[int]:
    """Return the indices of the categorical inputs that show nearly all their levels in each instance, as hours do."""

    def recurs(codes: Ints) -> bool:
        levels = len(np.unique(codes))
        pairs = len(np.unique(features.owners * (features.levels + 1) + codes))
        return levels > 1 and pairs > 0.9 * levels * len(features)

    return [column for column, codes in enumerate(features.codes.T) if recurs(codes)]


def _hiding(task: Task, column: int) -> Task:
    """The task with one categorical input hidden: every row gets the code of an unseen level."""
    codes = task.features.codes.copy()
    codes[:, column] = task.features.levels
    return replace(task, instances=replace(task.instances, features=replace(task.features, codes=codes)))


def _error(folds: Folds) -> float:
    return folds.squared_error(
        folds.cross_fit([Linear().fitted(train) for train in folds.trains]).predictions
    )
