"""A history's default baseline: the rule of thumb that decides best on the validation part.

Each rule expects the mean of an item's last `count` values that lie `every` periods apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.data.task import Task
from core.history.inputs.timeline import Timeline
from core.methods.last import HistoryMethod, cold_start_value, rule_title
from core.predictors.policy import Fit
from core.predictors.progress import Progress, Step

SEASON_COUNTS = (1, 4, 13)


@dataclass(frozen=True)
class MeanPolicy:
    """A policy that predicts the mean of each item's last `count` values that lie `every` periods apart."""

    every: int
    count: int
    fallback: float  # for a row with no past

    def predict(self, features: Features) -> Floats:
        timeline = features.source.timeline(features.rows).recent(self.every * self.count)
        means = timeline.recurring_mean(self.every, self.count)[:, None]
        return np.where(np.isnan(means), self.fallback, means)

    def arrays(self) -> Arrays:
        return {name: np.array(value) for name, value in vars(self).items()}


class Simple(HistoryMethod):
    name = "simple"
    title = "The best simple rule"
    does = "is the rule of thumb that decided best on data set aside for choosing"
    summary = (
        "No training: tries the last value, the same time last week or last year, and means of recent values, and "
        "keeps the rule that decides best on data set aside for choosing."
    )

    count: int | None = Field(
        None,
        ge=1,
        le=10_000,
        title="Values",
        description="How many earlier values to average. By default, what decides best.",
    )
    every: int | None = Field(
        None,
        ge=1,
        le=10_000,
        title="Periods apart",
        description="1 takes the newest periods, and 7 days the same weekday. By default, what decides best.",
    )

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        timeline, fallback = (
            validation.features.source.timeline(validation.features.rows),
            cold_start_value(train),
        )
        rules = dict.fromkeys(
            (self.every or every, self.count or count) for every, count in simple_rules(timeline)
        )
        regrets: dict[MeanPolicy, float] = {}
        for every, count in rules:
            policy = MeanPolicy(every, count, fallback)
            regrets[policy] = float(validation.regret(policy.predict(validation.features)).mean())
            progress(Step("choosing the rule", len(regrets) / len(rules)))
        best = min(regrets, key=regrets.__getitem__)
        chosen = {"every": best.every, "count": best.count}
        return Fit(best, chosen=chosen, title=rule_title(timeline, best.every, best.count))

    def restore(self, arrays: Arrays) -> MeanPolicy:
        return MeanPolicy(int(arrays["every"]), int(arrays["count"]), float(arrays["fallback"]))


def simple_rules(timeline: Timeline) -> Iterator[tuple[int, int]]:
    """Yield (every, count) for each rule that averages an item's last `count` values, `every` periods apart.

    The last value alone, (1, 1), comes first. Another rule comes only if the past is long enough for it.
    """
    history, day = timeline.history, timeline.clock.per_day
    held, windows = timeline.periods.min() - timeline.known.periods.min(), history.windows or (1,)
    rules = [(1, count) for count in (*windows, 4 * max(windows))]
    rules += [(every, count) for every in (day, 7 * day, history.season) if every for count in SEASON_COUNTS]
    yield 1, 1
    yield from sorted((every, count) for every, count in rules if every * count <= held)
