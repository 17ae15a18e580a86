"""Prediction-focused learning: minimise squared error, then optimise on the prediction."""

from typing import Annotated

import numpy as np
from pydantic import Field

from core.arrays import Arrays
from core.data.task import Task
from core.methods.method import Method
from core.options.one_of import OneOf
from core.predictors.descent import BatchSize, Epochs, LearningRate, Patience, Schedule
from core.predictors.linear import Linear
from core.predictors.policy import Fit, Model, Policy
from core.predictors.predictor import Predictor
from core.predictors.progress import Progress
from core.predictors.registry import PREDICTORS


class Pfl(Method):
    name = "pfl"
    title = "Most accurate forecast"
    does = "forecasts as accurately as it can, and decides as if the forecast were certain"
    summary = (
        "Predicts as accurately as it can, then optimises as if the prediction were true: prediction-focused "
        "or two-stage learning."
    )
    approach = "prediction-focused"

    predictor: Annotated[Predictor, OneOf("predictor", PREDICTORS)] = Field(
        Linear(), title="Predictor", description="The model that turns inputs into predictions."
    )
    learning_rate: LearningRate = 0.005
    epochs: Epochs = 200
    patience: Patience = 10
    batch_size: BatchSize = 32

    @property
    def uses_learning_rate(self) -> bool:
        return self.predictor.uses_learning_rate

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.learning_rate, self.batch_size, self.epochs, self.patience)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        return self.regress(train, validation, np.random.default_rng(seed), progress)

    def regress(
        self, train: Task, validation: Task, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        return self.predictor.regress(train, validation, self.schedule, rng, progress)

    def restore(self, arrays: Arrays) -> Policy:
        return self.predictor.restore(arrays)

    def warm_up(self) -> None:
        self.predictor.warm_up()
