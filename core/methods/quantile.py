"""A rule for a history: predict a quantile of the item's recent values on the same weekday or in the same season."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.data.task import Task
from core.history.inputs.timeline import SEASONS
from core.methods.last import HistoryMethod, cold_start_value
from core.predictors.policy import Fit
from core.predictors.progress import Progress, Step

# From the middle outwards, so that a tie goes to the least extreme level.
LEVELS = tuple(twentieths / 20 for twentieths in sorted(range(21), key=lambda step: abs(step - 10)))


@dataclass(frozen=True)
class QuantilePolicy:
    """A policy that predicts a quantile of each item's last `window` values of the same weekday or season."""

    level: float
    window: int
    fallback: float  # for a row with no past

    def predict(self, features: Features) -> Floats:
        # np.nanquantile loops over the rows in Python. Sorting puts the blanks last, which does as well.
        recent = np.sort(features.source.seasons(features.rows)[:, : self.window], axis=1)
        known = np.count_nonzero(~np.isnan(recent), axis=1, keepdims=True)
        position = self.level * np.maximum(known - 1, 0)
        below = np.take_along_axis(recent, np.floor(position).astype(int), axis=1)
        above = np.take_along_axis(recent, np.ceil(position).astype(int), axis=1)
        return np.where(known > 0, below + (position % 1) * (above - below), self.fallback)

    def arrays(self) -> Arrays:
        return {"level": np.array(self.level), "fallback": np.array(self.fallback)}


class Quantile(HistoryMethod):
    name = "quantile"
    title = "A safe level from recent history"
    does = "plans for a level among the recent comparable values, as high or low as has worked best"
    summary = (
        "No training: sorts the item's recent values on the same weekday or in the same season, and takes a low, "
        "middle or high one, whichever decides best on data set aside for choosing."
    )
    keeps_margin: ClassVar[bool] = True

    level: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Level",
        description="0 is the smallest value, 0.5 the median, 1 the largest. By default, what decides best.",
    )
    window: int = Field(
        8,
        ge=1,
        le=SEASONS,
        title="Recent values",
        description="How many of the same weekday or season to look back on.",
    )

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        fallback = cold_start_value(train)
        if self.level is not None:
            return Fit(QuantilePolicy(self.level, self.window, fallback))
        regrets: dict[QuantilePolicy, float] = {}
        for level in LEVELS:
            policy = QuantilePolicy(level, self.window, fallback)
            regrets[policy] = float(validation.regret(policy.predict(validation.features)).mean())
            progress(Step("choosing the level", len(regrets) / len(LEVELS)))
        best = min(regrets, key=regrets.__getitem__)
        return Fit(best, chosen={"level": best.level})

    def restore(self, arrays: Arrays) -> QuantilePolicy:
        return QuantilePolicy(float(arrays["level"]), self.window, float(arrays["fallback"]))
