"""The lasting effect by a model of one step: what a treatment does next period, and how long that stays."""

from typing import ClassVar, Literal

import numpy as np

from core.arrays import Arrays
from core.data.task import Task
from core.methods.method import Method, Situation, needs_log
from core.predictors.dynamics import Dynamics, LastingEffect, StepModel
from core.predictors.policy import Fit
from core.predictors.progress import Progress


class Lasting(Method):
    name = "lasting"
    title = "Lasting effect"
    does = "estimates who would respond to a treatment, and for how long that would last"
    summary = (
        "Fits each person's next outcome, with and without a treatment, and carries the difference forward for as long "
        "as it is counted. For a log with any kind of outcome."
    )
    approach: ClassVar[Literal["prediction-focused", "decision-focused"]] = "prediction-focused"

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        return needs_log(situation)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        """Fit the step to both parts, since there is nothing to choose on validation."""
        rng = np.random.default_rng(seed)
        held_out = self.fitted(train, rng).predict(validation.features)
        return Fit(self.fitted(train.joined(validation), rng), held_out=held_out)

    def fitted(self, train: Task, rng: np.random.Generator) -> StepModel:
        features = train.features.joined(train.later) if train.later else train.features
        return self.policy(Dynamics.fitted(features, train.instances.outputs + 1, rng))

    def policy(self, dynamics: Dynamics) -> StepModel:
        return LastingEffect.of(dynamics)

    def restore(self, arrays: Arrays) -> StepModel:
        return self.policy(Dynamics.restore(arrays))

    def warm_up(self) -> None:
        import scipy.linalg
        import scipy.special  # noqa: F401
