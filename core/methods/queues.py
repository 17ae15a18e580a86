"""Today's practice for a log, with no column to prepare: the least engaged first, or everyone in turn."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.data.task import Task
from core.history.log.log import LogRows
from core.methods.method import Method, Situation, needs_log
from core.predictors.policy import Fit
from core.predictors.progress import Progress

PERIODS = (1, 2, 4)
LEAST_WORTH = 0.05
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, and serve as lots that are the same on every call


@dataclass(frozen=True)
class QueuePolicy:
    """A policy that puts those with the worst recent outcomes first, and among equals those who waited longest."""

    periods: int  # how many of the newest outcomes count. With none, the wait alone decides
    worths: Floats  # (outputs,) how much each kind of treatment does for anyone

    def predict(self, features: Features) -> Floats:
        """Return a priority above 0 for each row, so that the whole budget is spent, (rows, outputs)."""
        rows = features.source.log(features.rows)
        priority = _turn(rows)
        if self.periods:
            log = rows.log
            recent = log.sign * log.recent_states(self.periods)
            need = (recent.max() - recent[rows.entries]) / (np.ptp(recent) or 1.0)
            priority = need + priority / 1_000
        return np.outer(priority, self.worths)

    def arrays(self) -> Arrays:
        return {name: np.array(value) for name, value in vars(self).items()}


def _turn(rows: LogRows) -> Floats:
    """(rows,) A number up to 1 that rises with the wait since the last treatment. Lots break its ties."""
    longest = rows.periods - rows.log.periods.min() + 1
    lots = (rows.people + 1) * (rows.periods + 1.0) * GOLDEN % 1
    return (np.minimum(rows.waited, longest) + lots) / (longest + 1)


def _worths(task: Task) -> Floats:
    """(outputs,) Each treatment's mean benefit as a share of the best one's, lest the cheapest always win."""
    means = task.targets.mean(axis=0)
    return (means / means.max()).clip(LEAST_WORTH) if means.max() > 0 else np.ones(len(means))


class QueueMethod(Method):
    """A rule for a log that puts people in an order, and learns nothing."""

    approach = "practice"

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        return needs_log(situation)

    def restore(self, arrays: Arrays) -> QueuePolicy:
        return QueuePolicy(int(arrays["periods"]), arrays["worths"])


class InTurn(QueueMethod):
    name = "in_turn"
    title = "Everyone in turn"
    does = "lists those who have waited longest since their last treatment"
    summary = "No training: lists those who were never treated, and then those who have waited longest."

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        return Fit(QueuePolicy(0, _worths(train.joined(validation))))


class LeastEngaged(QueueMethod):
    name = "least_engaged"
    title = "The least engaged"
    does = "lists those with the worst recent outcomes"
    summary = "No training: lists those with the worst recent outcomes, and among equals those who have waited longest."
    preferred_baseline = True

    periods: int | None = Field(
        None,
        ge=1,
        le=100,
        title="Periods",
        description="How many of the newest outcomes to average. By default 1, 2 or 4, whichever decides best.",
    )

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        """Choose on both parts, since nothing is learned from either."""
        whole, tried = train.joined(validation), (self.periods,) if self.periods else PERIODS
        policies = [QueuePolicy(count, _worths(whole)) for count in tried]
        best = min(policies, key=lambda policy: whole.regret(policy.predict(whole.features)).mean())
        return Fit(best, chosen={"periods": best.periods})
