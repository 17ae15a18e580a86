"""Training one policy per fold in step, so that all the folds stop at the same epoch.

If each fold chose its own best epoch, it would fit the noise of its held-out part, and flatter the candidate.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from time import process_time
from typing import Any, TypeAlias

import numpy as np

from core.methods.auto.folds import Folds
from core.predictors.descent import Schedule, keep_best
from core.predictors.policy import Policy
from core.predictors.progress import Progress

Policies: TypeAlias = Sequence[Any]  # one for each fold

PATIENCE, FEWEST_EPOCHS = 10, 3


@dataclass
class Search:
    """What all the candidates train with: the folds, the budget, and the policies that are trained so far."""

    folds: Folds
    work: float  # the items that a candidate may pass to the solver. Unlike time, this is the same on every machine
    rng: np.random.Generator
    progress: Progress
    deadline: float | None = None  # of the candidate in training, in processor seconds
    found: dict[str, Policies] = field(default_factory=dict)  # by candidate

    def best_of(
        self,
        paths: Iterable[Iterator[Policy]],
        score: Callable[[Policies], float],
        epochs: int,
        patience: int = PATIENCE,
    ) -> Policies:
        """Advance every fold's training together, and return the policies of the epoch with the lowest `score`.

        `paths` has, for each fold, its policy after each epoch.
        """
        schedule = Schedule(0.0, epochs=epochs, patience=patience)
        steps: Iterator[Any] = self._in_time(zip(*paths, strict=True))
        return keep_best(steps, score, schedule, self.progress, "regret").policy

    def affordable(self, epochs: int, solves: float) -> int:
        """Return how many epochs to train, if each solves every instance `solves` times.

        It is what `work` allows, from `FEWEST_EPOCHS` up to `epochs`. With a deadline it is three times `epochs`,
        since the clock stops training.
        """
        if self.deadline is not None:
            return 3 * epochs
        return int(np.clip(self.work / (solves * self.folds.whole.truth.offsets[-1]), FEWEST_EPOCHS, epochs))

    def _in_time(self, steps: Iterator[Policies]) -> Iterator[Policies]:
        for step in steps:
            yield step
            if self.deadline is not None and process_time() > self.deadline:
                return
