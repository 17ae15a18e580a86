"""Prediction-focused learning: minimise squared error, then optimise on the prediction."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import Field

from core.arrays import Arrays
from core.methods import forest
from core.methods.descent import (
    BatchSize,
    Epochs,
    LearningRate,
    Patience,
    keep_best,
    mean_squared_error,
    passes,
    squared_error,
)
from core.methods.forest import Forest
from core.methods.learner import Learner
from core.methods.least_squares import least_squares
from core.methods.method import Fit, Method, Policy, Progress
from core.methods.network import Network
from core.methods.predictors import Linear, Mlp, Predictor, Trees
from core.methods.scaling import Scaling
from core.methods.task import Task


@dataclass(frozen=True)
class Regression:
    """A fit of the mean."""

    model: Network | Forest
    epochs: int = 0
    chosen: dict[str, Any] = field(default_factory=dict)


class Pfl(Method):
    name = "pfl"
    title = "Most accurate forecast"
    summary = (
        "Predicts as accurately as it can, then optimises as if the prediction were true: prediction-focused "
        "or two-stage learning. With the linear predictor it is ordinary least squares."
    )
    approach = "prediction-focused"

    predictor: Predictor = Field(
        Linear(), title="Predictor", description="The model that turns inputs into predictions."
    )
    learning_rate: LearningRate = 0.005
    epochs: Epochs = 200
    patience: Patience = 10
    batch_size: BatchSize = 32

    @property
    def descends(self) -> bool:
        """Whether fitting takes gradient steps. If not, the learning rate has no effect."""
        return isinstance(self.predictor, Mlp)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        mean = self.regress(train, validation, np.random.default_rng(seed), progress)
        return Fit(mean.model, mean.epochs, mean.chosen)

    def regress(
        self, train: Task, validation: Task, rng: np.random.Generator, progress: Progress
    ) -> Regression:
        scaling = Scaling.of(train)
        if isinstance(self.predictor, Linear):
            return Regression(least_squares(train.features, train.targets, scaling))
        if isinstance(self.predictor, Trees):
            trees, rounds = forest.grow(self.predictor, train, validation, scaling, self.patience, progress)
            return Regression(trees, chosen={"predictor": self.predictor.model_dump() | {"rounds": rounds}})
        start = Network.random(train.features, self.predictor.hidden, scaling, rng)
        learner = Learner(start, self.learning_rate, averaging=True)
        kept = keep_best(
            passes(learner, train, squared_error(scaling.scale), self.batch_size, rng),
            lambda network: mean_squared_error(
                network.predict(validation.features), validation, scaling.scale
            ),
            self.epochs,
            self.patience,
            progress,
            "loss",
        )
        return Regression(kept.model, kept.epochs, {"epochs": kept.epoch})

    def restore(self, arrays: Arrays) -> Policy:
        return self.restore_mean(arrays)

    def restore_mean(self, arrays: Arrays) -> Network | Forest:
        return (Forest if isinstance(self.predictor, Trees) else Network).restore(arrays)

    def warm_up(self) -> None:
        import scipy.linalg
        import scipy.sparse  # noqa: F401

        if isinstance(self.predictor, Trees):
            forest.warm_up()
        if isinstance(self.predictor, Mlp):
            import torch  # noqa: F401
