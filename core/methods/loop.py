"""The one training loop. A method gives it only the gradient of a loss in the predictions."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from pydantic import Field

from core.arrays import Arrays
from core.methods.descent import (
    BatchSize,
    Epochs,
    Gradient,
    LearningRate,
    Patience,
    keep_best,
    mean_squared_error,
    passes,
    squared_error,
)
from core.methods.learner import Learner
from core.methods.least_squares import least_squares
from core.methods.method import Fit, Method, Policy, Progress, Step
from core.methods.network import Network
from core.methods.predictors import Differentiable, Linear, Mlp
from core.methods.scaling import Scaling
from core.methods.task import Task

__all__ = ["BatchSize", "Epochs", "Gradient", "GradientMethod", "LearningRate", "Patience", "Training"]

START_RATE, START_PATIENCE = 0.005, 10  # of a network's first fit to squared error


@dataclass(frozen=True)
class Training:
    """What a method may use to set up its loss."""

    train: Task
    scaling: Scaling
    start: Network  # where the descent begins
    rng: np.random.Generator
    progress: Progress
    figures: dict[str, float] = field(default_factory=dict)  # a method's own diagnostics go here

    @property
    def unit(self) -> float:
        """The deviation of all the training targets, above 0, where one parameter is predicted."""
        return float(self.scaling.spread[0])


class GradientMethod(Method):
    """Adam on standardised targets, which keeps the epoch of least validation regret."""

    approach = "decision-focused"

    predictor: Differentiable = Field(
        Linear(), title="Predictor", description="The model that turns inputs into predictions."
    )
    learning_rate: LearningRate = 0.02
    epochs: Epochs = 100
    patience: Patience = 10
    batch_size: BatchSize = 32
    start: Literal["accurate", "random"] = Field(
        "accurate",
        title="Start from",
        description="accurate: a fit to squared error. random: random weights.",
    )
    start_epochs: Epochs = Field(
        100, title="Most epochs of the start", description="For a neural network's fit to squared error."
    )
    averaging: bool = Field(
        True,
        title="Average the weights",
        description="Use their mean over recent steps, which is less noisy.",
    )

    @abstractmethod
    def gradient(self, training: Training) -> Gradient:
        """Set up the loss for one run. The function that this returns is called once per batch."""

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        rng, scaling = np.random.default_rng(seed), Scaling.of(train)
        start, chosen = self._start(train, validation, scaling, rng, progress)
        training = Training(train, scaling, start, rng, progress)
        learner = Learner(start, self.learning_rate, self.averaging)
        kept = keep_best(
            passes(learner, train, self.gradient(training), self.batch_size, rng),
            lambda network: float(validation.regret(network.predict(validation.features)).mean()),
            self.epochs,
            self.patience,
            progress,
            "regret",
        )
        return Fit(kept.model, kept.epochs, chosen | {"epochs": kept.epoch}, training.figures)

    def restore(self, arrays: Arrays) -> Policy:
        return Network.restore(arrays)

    def warm_up(self) -> None:
        import scipy.linalg
        import scipy.sparse  # noqa: F401

        if isinstance(self.predictor, Mlp):
            import torch  # noqa: F401

    def _start(
        self, train: Task, validation: Task, scaling: Scaling, rng: np.random.Generator, progress: Progress
    ) -> tuple[Network, dict[str, Any]]:
        hidden = self.predictor.hidden if isinstance(self.predictor, Mlp) else ()
        if self.start == "accurate" and not hidden:
            return least_squares(train.features, train.targets, scaling), {}
        network = Network.random(train.features, hidden, scaling, rng)
        if self.start == "random":
            return network, {}
        learner = Learner(network, START_RATE, averaging=True)
        kept = keep_best(
            passes(learner, train, squared_error(scaling.scale), self.batch_size, rng),
            lambda network: mean_squared_error(
                network.predict(validation.features), validation, scaling.scale
            ),
            self.start_epochs,
            START_PATIENCE,
            lambda step: progress(Step("fitting the starting point", step.done)),
            "loss",
        )
        return kept.model, {"start_epochs": kept.epoch}
