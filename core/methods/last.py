"""Today's practice for a history: expect what the same weekday or season brought last time."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Arrays, Floats
from core.data.instances import Features, Instances
from core.data.task import Task
from core.history.inputs.timeline import Timeline
from core.methods.method import Method, Situation, needs_no_stock
from core.predictors.policy import Fit
from core.predictors.progress import Progress


class HistoryMethod(Method):
    """A method that reads an item's past targets, and no inputs."""

    approach = "practice"

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        if not situation.history:
            return "it reads past values, so it needs 'history' in [data]"
        if situation.is_log:
            return "it repeats past values, but a log has no past benefits. Take 'least_engaged' or 'in_turn'"
        return needs_no_stock(situation)

    def check(self, instances: Instances) -> None:
        instances.features.source.timeline(instances.features.rows[:1])


def cold_start_value(train: Task) -> float:
    """The prediction for an item that has no past: 0 for a demand, and else the training mean.

    One item's sales say nothing about another's.
    """
    return 0.0 if train.instances.unknowns[0].parameter.counts else float(train.targets.mean())


def rule_title(timeline: Timeline, every: int, count: int) -> str:
    """The name of a rule that expects the mean of the last `count` values, `every` periods apart."""
    noun, day = timeline.clock.noun, timeline.clock.per_day
    if every == 1:
        return f"The same as the last {noun}" if count == 1 else f"The mean of the last {count} {noun}s"
    year = {"day": 364, "week": 52, "month": 12}.get(noun)
    if (cycle := {day: "day", 7 * day: "week", year: "year"}.get(every)) is None:
        earlier = f"The same as {every} {noun}s before"
        return earlier if count == 1 else f"The mean of the last {count} values, {every} {noun}s apart"
    if count == 1:
        return f"The same {noun} a {cycle} before"
    return f"The mean of the same {noun} in the last {count} {cycle}s"


@dataclass(frozen=True)
class LastPolicy:
    """A policy that predicts each item's newest known value of the same weekday or season."""

    fallback: float  # for a row with no past

    def predict(self, features: Features) -> Floats:
        newest = features.source.seasons(features.rows)[:, :1]
        return np.where(np.isnan(newest), self.fallback, newest)

    def arrays(self) -> Arrays:
        return {"fallback": np.array(self.fallback)}


class Last(HistoryMethod):
    name = "last"
    title = "The same as last time"
    does = "expects the latest comparable value to repeat, such as that of the same weekday"
    summary = "No training: the newest known value of the same weekday or season."

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        timeline = train.features.source.timeline(train.features.rows[:1])
        return Fit(
            LastPolicy(cold_start_value(train)), title=rule_title(timeline, timeline.history.season or 1, 1)
        )

    def restore(self, arrays: Arrays) -> LastPolicy:
        return LastPolicy(float(arrays["fallback"]))
