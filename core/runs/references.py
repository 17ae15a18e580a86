"""The two reference points of a test part: the best in hindsight, and deciding at random."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.activity import counting
from core.arrays import Floats
from core.data.task import Task
from core.evaluation.results import GroupOutcomes
from core.evaluation.scoring.scoring import Judgement, Scoring, deciding_on
from core.problems.batch import Decisions
from core.runs.grouping import Grouping

DRAWS = 10


@dataclass(frozen=True)
class References:
    best: Floats  # (instances,)
    gap: Floats  # (instances,) of the solves that gave `best`
    random: Floats  # (instances,)
    grouping: Grouping | None = None
    random_parts: Floats | None = None  # (groups,)

    @classmethod
    def of(
        cls,
        scoring: Scoring,
        test: Task,
        train_targets: Floats,
        random_range: tuple[float, float] | None,
        grouping: Grouping | None,
    ) -> Self:
        low, high = np.empty((2, test.instances.outputs))
        for unknown in test.instances.unknowns:
            seen = train_targets[:, unknown.outputs]
            low[unknown.outputs], high[unknown.outputs] = random_range or (seen.min(), seen.max())
        found = cls(test.best, test.optimum.gap, random_objective(scoring, test, low, high))
        if grouping is None:
            return found
        # One draw stands for them all, which can only overstate how much the groups differ.
        drawn = next(_at_random(scoring, test, low, high)).decisions
        return replace(found, grouping=grouping, random_parts=grouping.parts(test, drawn))

    def by_group(self, test: Task, decisions: Decisions) -> GroupOutcomes | None:
        if self.grouping is None or self.random_parts is None:
            return None
        return GroupOutcomes(self.grouping.sizes, self.grouping.parts(test, decisions), self.random_parts)


def random_objective(scoring: Scoring, task: Task, low: Floats, high: Floats) -> Floats:
    """Return the objective of deciding on random predictions, (instances,), as a mean over DRAWS draws.

    They are uniform between `low` and `high`, which are (outputs,).
    """
    draws = counting(_at_random(scoring, task, low, high), "random draw", DRAWS)
    return np.mean([drawn.outcome.objective for drawn in draws], axis=0)


def _at_random(scoring: Scoring, task: Task, low: Floats, high: Floats) -> Iterator[Judgement]:
    from scipy.special import ndtr

    rng = np.random.default_rng(0)
    # Through `noise`, so that a number that a whole instance shares is drawn once and not averaged to the middle.
    draws = (low + (high - low) * ndtr(task.instances.noise(rng, 1)[0]) for _ in range(DRAWS))
    return (scoring.judge(task, deciding_on(draw)) for draw in draws)
