"""A rule for a history: predict a quantile of the item's recent values on the same weekday or in the same season."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats, Ints
from core.data.instances import Features
from core.data.task import Task
from core.history.inputs.timeline import SEASONS
from core.methods.last import HistoryMethod, cold_start_value
from core.predictors.policy import Fit
from core.predictors.progress import Progress, Step

# From the middle outwards, so that a tie goes to the least extreme level.
LEVELS = tuple(twentieths / 20 for twentieths in sorted(range(21), key=lambda step: abs(step - 10)))
WINDOW = 8


@dataclass(frozen=True)
class SortedSeasons:
    """Each row's recent values of the same weekday or season, in order, so that any quantile of them is quick.

    np.nanquantile loops over the rows in Python. Sorting puts the blanks last, which does as well.
    """

    values: Floats  # (rows, window)
    known: Ints  # (rows, 1) how many are not blank

    @classmethod
    def of(cls, features: Features, window: int) -> Self:
        values = np.sort(features.source.seasons(features.rows)[:, :window], axis=1)
        return cls(values, np.count_nonzero(~np.isnan(values), axis=1, keepdims=True))

    def quantile(self, level: float, fallback: float) -> Floats:
        """Return each row's quantile, (rows, 1), or `fallback` for a row with no past."""
        position = level * np.maximum(self.known - 1, 0)
        below = np.take_along_axis(self.values, np.floor(position).astype(int), axis=1)
        above = np.take_along_axis(self.values, np.ceil(position).astype(int), axis=1)
        return np.where(self.known > 0, below + (position % 1) * (above - below), fallback)


@dataclass(frozen=True)
class QuantilePolicy:
    """A policy that predicts a quantile of each item's last `window` values of the same weekday or season."""

    level: float
    window: int
    fallback: float  # for a row with no past

    def predict(self, features: Features) -> Floats:
        return SortedSeasons.of(features, self.window).quantile(self.level, self.fallback)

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
        WINDOW,
        ge=1,
        le=SEASONS,
        title="Recent values",
        description="How many of the same weekday or season to look back on.",
    )

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        fallback = cold_start_value(train)
        if self.level is not None:
            return Fit(QuantilePolicy(self.level, self.window, fallback))
        recent = SortedSeasons.of(validation.features, self.window)
        regrets: dict[QuantilePolicy, float] = {}
        for level in LEVELS:
            policy = QuantilePolicy(level, self.window, fallback)
            regrets[policy] = float(validation.regret(recent.quantile(level, fallback)).mean())
            progress(Step("choosing the level", len(regrets) / len(LEVELS)))
        best = min(regrets, key=regrets.__getitem__)
        return Fit(best, chosen={"level": best.level})

    def restore(self, arrays: Arrays) -> QuantilePolicy:
        return QuantilePolicy(float(arrays["level"]), self.window, float(arrays["fallback"]))
