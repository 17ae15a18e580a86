"""Today's practice for goods that keep: order up to so many periods of recent sales (a base-stock rule)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.data.task import Task
from core.methods.method import Method, Situation
from core.predictors.policy import Fit
from core.predictors.progress import Progress

# The covers to try, as multiples of the longest lead time and the ordering interval together.
REACHES = np.geomspace(0.2, 8, 100)


@dataclass(frozen=True)
class CoverPolicy:
    multiple: float  # of the recent mean, for each period from one order to the next

    def predict(self, features: Features) -> Floats:
        """Predict no demand until the order arrives, and a multiple of the item's recent mean after that, (rows, 2).

        With none before the arrival, all the stock on hand and on order is taken off the order.
        """
        return features.source.timeline(features.rows).levels[:, None] * [0.0, self.multiple]

    def arrays(self) -> Arrays:
        return {"multiple": np.array(self.multiple)}


class Cover(Method):
    name = "cover"
    title = "A fixed cover of recent sales"
    does = "tops the stock up to a fixed number of periods of recent sales"
    summary = (
        "No training: orders up to so many periods of the recent mean, less the stock on hand and on order. It keeps "
        "the number of periods that costs least on data set aside for choosing."
    )
    approach = "practice"
    keeps_margin: ClassVar[bool] = True

    periods: float | None = Field(
        None,
        gt=0,
        title="Periods of cover",
        description="With the lead time included. By default, what costs least on validation.",
    )

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        return None if situation.template.carries_over else "it needs stock that carries over"

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        known, timeline = (
            validation.instances.known,
            validation.features.source.timeline(validation.features.rows),
        )
        every, one_period = known["every"][0], CoverPolicy(1.0).predict(validation.features)
        reach = known["lead_time"].max() + every
        tried = [self.periods] if self.periods else np.unique(np.ceil(4 * reach * REACHES) / 4).tolist()
        periods = min(tried, key=lambda periods: validation.regret(periods / every * one_period).mean())
        title = f"A cover of {periods:g} {timeline.clock.noun}{'s' * (periods != 1)} of recent sales"
        return Fit(CoverPolicy(periods / every), chosen={"periods": periods}, title=title)

    def restore(self, arrays: Arrays) -> CoverPolicy:
        return CoverPolicy(float(arrays["multiple"]))
