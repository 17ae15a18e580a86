"""Cross-validation: every instance takes a turn at judging models that did not learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.predictors.policy import Policy

FOLDS = 4


@dataclass(frozen=True)
class CrossFit:
    """A candidate's policy for each fold, and what they predict for the rows that they did not learn from."""

    policies: Sequence[Any]
    predictions: Floats  # (rows, outputs) of `Folds.whole`


@dataclass(frozen=True)
class Folds:
    """The data split for cross-validation. Each fold holds out consecutive instances, since nearby dates are alike."""

    whole: Task
    trains: Sequence[Task]
    held_outs: Sequence[Task]

    @classmethod
    def of(cls, pooled: Task, rows: int | None = None) -> Self:
        """Split the pooled training and validation parts into folds.

        Given `rows`, only the last instances judge, with about that many. No fold then learns from more than
        it would in a study of that size, but each has a different sample of all the instances.
        """
        everything = np.arange(len(pooled))
        first = int(np.searchsorted(pooled.features.offsets, len(pooled.targets) - rows)) if rows else 0
        judges = everything[min(first, max(len(pooled) - 10 * FOLDS, 0)) :]
        blocks, shuffled = (
            np.array_split(judges, min(FOLDS, len(judges))),
            np.random.default_rng(0).permutation(everything),
        )
        trains = []
        for number, block in enumerate(blocks):
            others = np.roll(shuffled, number * len(pooled) // FOLDS)
            trains.append(pooled.take(np.sort(others[~np.isin(others, block)][: len(judges) - len(block)])))
        whole = pooled.take(judges) if judges[0] else pooled
        return cls(whole, trains, list(map(pooled.take, blocks)))

    def cross_fit(self, policies: Sequence[Policy]) -> CrossFit:
        """Let each fold's policy predict the rows that were held out from it."""
        parts = zip(policies, self.held_outs, strict=True)
        return CrossFit(policies, np.vstack([one.predict(part.features) for one, part in parts]))

    def for_validation(self, predictions: Floats, policy: Policy, validation: Task) -> Floats:
        """The validation rows' out-of-fold `predictions`. A row that was in no fold is predicted by `policy`."""
        if (missing := len(validation.targets) - len(predictions)) <= 0:
            return predictions[-len(validation.targets) :]
        return np.vstack([policy.predict(validation.features)[:missing], predictions])

    def regret(self, predictions: Floats) -> float:
        return float(self.whole.regret(predictions).mean())

    def squared_error(self, predictions: Floats) -> float:
        features = self.whole.features
        errors = features.transform.apply_to_errors(predictions - self.whole.targets)
        return float(np.mean(features.weights * errors**2))
