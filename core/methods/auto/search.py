"""Training one policy per fold in step, so that all the folds stop at the same epoch.

If each fold chose its own best epoch, it would fit the noise of its held-out part, and flatter the candidate.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from time import process_time
from typing import Any

import numpy as np

from core.arrays import Floats
from core.methods.auto.folds import CrossFit, Folds
from core.predictors.descent import Schedule, keep_best
from core.predictors.policy import Policy
from core.predictors.progress import Progress

PATIENCE, FEWEST_EPOCHS = 10, 3


@dataclass
class Search:
    """What all the candidates train with: the folds, the budget, and the policies that are trained so far."""

    folds: Folds
    work: float  # the items that a candidate may pass to the solver. Unlike time, this is the same on every machine
    rng: np.random.Generator
    progress: Progress
    deadline: float | None = None  # of the candidate in training, in processor seconds
    found: dict[str, CrossFit] = field(default_factory=dict)  # by candidate

    def best_of(
        self,
        paths: Iterable[Iterator[Policy]],
        score: Callable[[Floats], float],
        epochs: int,
        patience: int = PATIENCE,
    ) -> CrossFit:
        """Advance every fold's training together, and return the epoch whose predictions have the lowest `score`.

        `paths` has, for each fold, its policy after each epoch.
        """
        return self.best_step(map(self.folds.cross_fit, zip(*paths, strict=True)), score, epochs, patience)

    def best_step(
        self, steps: Iterator[CrossFit], score: Callable[[Floats], float], epochs: int, patience: int
    ) -> CrossFit:
        """Return the step whose predictions have the lowest `score`. It stops early as training does."""
        schedule = Schedule(0.0, epochs=epochs, patience=patience)
        timed: Iterator[Any] = self._in_time(steps)
        return keep_best(
            timed, lambda step: score(step.predictions), schedule, self.progress, "regret"
        ).policy

    def affordable(self, epochs: int, solves: float) -> int:
        """Return how many epochs to train, if each solves every instance `solves` times.

        It is what `work` allows, from `FEWEST_EPOCHS` up to `epochs`. With a deadline it is three times `epochs`,
        since the clock stops training.
        """
        if self.deadline is not None:
            return 3 * epochs
        return int(np.clip(self.epochs_within_work(solves), FEWEST_EPOCHS, epochs))

    def epochs_within_work(self, solves: float) -> float:
        """Return how many epochs `work` pays for, if each solves every instance `solves` times."""
        return self.work / (solves * self.folds.whole.truth.offsets[-1])

    def _in_time(self, steps: Iterator[CrossFit]) -> Iterator[CrossFit]:
        for step in steps:
            yield step
            if self.deadline is not None and process_time() > self.deadline:
                return
