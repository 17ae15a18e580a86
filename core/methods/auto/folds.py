"""Cross-validation: every instance takes a turn at judging models that did not learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.predictors.policy import Policy

FOLDS = 4
ROWS = 200_000


@dataclass(frozen=True)
class Folds:
    """The data split for cross-validation. Each fold holds out consecutive instances, since nearby dates are alike."""

    whole: Task
    trains: Sequence[Task]
    held_outs: Sequence[Task]

    @classmethod
    def of(cls, pooled: Task, rows: int = ROWS) -> Self:
        """Split the pooled training and validation parts into folds.

        Of a large study, only the last instances judge, with about `rows` rows. No fold then learns from more than
        it would in a study of that size, but each has a different sample of all the instances.
        """
        everything = np.arange(len(pooled))
        first = int(np.searchsorted(pooled.features.offsets, len(pooled.targets) - rows))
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
