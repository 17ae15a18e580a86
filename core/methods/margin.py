"""The forecast of `pfl` plus one safety margin, in residual deviations, chosen on validation."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import ClassVar

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.task import Task
from core.methods.gaussian import residual_deviation
from core.methods.method import Situation
from core.methods.pfl import Pfl
from core.predictors.policy import Fit, Policy
from core.predictors.progress import Progress, Step

# In hundredths of a deviation. A negative margin suits a problem where too much is dearer than too little.
COARSE, FINE = range(-300, 501, 25), range(-20, 21, 5)


class Margin(Pfl):
    name = "margin"
    title = "Forecast plus a safety margin"
    does = "forecasts as accurately as it can, then errs on the safe side by a margin"
    summary = (
        "Shifts the most accurate forecast to the safe side, by the one margin that gives the best "
        "decisions on data set aside for choosing. It is the cheap rival to training for the decision."
    )
    keeps_margin: ClassVar[bool] = True

    margin: float | None = Field(
        None,
        title="Margin",
        description="In deviations of the forecast's error. By default, chosen on validation.",
    )

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        if situation.has_safe_side:
            return None
        return "it needs an unknown that has a safe side, such as a weight, a capacity or a demand"

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        mean = self.regress(train, validation, np.random.default_rng(seed), progress)
        shift = unit_margin(mean.policy, train)
        margin = self.margin
        if margin is None:
            forecast = mean.policy.predict(validation.features)
            margin = _search(
                lambda size: float(
                    validation.regret(forecast + size * shift * validation.features.transform.size).mean()
                ),
                progress,
            )
        policy = replace(mean.policy, centre=mean.policy.centre + margin * shift)
        return Fit(policy, mean.epochs, {**mean.chosen, "margin": margin})


def unit_margin(forecast: Policy, train: Task) -> Floats:
    """(outputs,) A margin of one deviation of the forecast's errors, in the direction that is safe."""
    shift = residual_deviation(forecast, train)
    for unknown in train.instances.unknowns:
        shift[unknown.outputs] *= unknown.parameter.cautious
    return shift


def _search(regret: Callable[[float], float], progress: Progress) -> float:
    """Return the safety margin of least `regret`, from a coarse grid and then a fine one. Ties go to that nearest 0."""
    tried: list[int] = []

    @cache
    def rank(hundredths: int) -> tuple[float, int]:
        progress(Step("choosing the margin", len(tried) / (len(COARSE) + len(FINE))))
        tried.append(hundredths)
        return regret(hundredths / 100), abs(hundredths)

    near = min(COARSE, key=rank)
    return min((near + step for step in FINE), key=rank) / 100
