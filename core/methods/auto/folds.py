"""Cross-validation: every instance takes a turn at judging models that did not learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.predictors.policy import Policy

FOLDS = 4
MOST_ROWS = 200_000  # of a larger study, only the last instances are used


@dataclass(frozen=True)
class Folds:
    """The data split for cross-validation. Each fold holds out consecutive instances, since nearby dates are alike."""

    whole: Task
    trains: Sequence[Task]
    held_outs: Sequence[Task]

    @classmethod
    def of(cls, whole: Task) -> Self:
        """Split the pooled training and validation parts into folds.

        Of a large study, only the last instances are used, with about `MOST_ROWS` rows.
        """
        first = int(np.searchsorted(whole.features.offsets, len(whole.targets) - MOST_ROWS))
        if first := min(first, max(len(whole) - 10 * FOLDS, 0)):
            whole = whole.take(np.arange(first, len(whole)))
        everything = np.arange(len(whole))
        blocks = np.array_split(everything, min(FOLDS, len(whole)))
        trains = [whole.take(np.setdiff1d(everything, block)) for block in blocks]
        return cls(whole, trains, list(map(whole.take, blocks)))

    def predictions(self, policies: Sequence[Policy]) -> Floats:
        """(rows, outputs) Out-of-fold predictions: each row's comes from the policy that was trained without it."""
        return np.vstack(
            [one.predict(part.features) for one, part in zip(policies, self.held_outs, strict=True)]
        )

    def for_validation(self, predictions: Floats, policy: Policy, validation: Task) -> Floats:
        """The validation rows' out-of-fold `predictions`. A row that was in no fold is predicted by `policy`."""
        own = policy.predict(validation.features)
        shared = min(len(own), len(predictions))
        own[-shared:] = predictions[-shared:]
        return own

    def regret(self, policies: Sequence[Policy]) -> float:
        return float(self.whole.regret(self.predictions(policies)).mean())

    def squared_error(self, policies: Sequence[Policy]) -> float:
        features = self.whole.features
        errors = features.transform.apply_to_errors(self.predictions(policies) - self.whole.targets)
        return float(np.mean(features.weights * errors**2))
