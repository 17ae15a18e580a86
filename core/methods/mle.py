"""Gaussian maximum likelihood: minimise  log σ + (y - μ)² / 2σ²,  and decide on the mean μ.

With a constant σ, the mean is the fit to squared error and σ is its residuals' root mean square.
A contextual σ is log-linear in the inputs, and descends from there together with the mean.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.methods.descent import Epochs, batches, keep_best
from core.methods.forest import Forest
from core.methods.gaussian import Deviation, context, residual_deviation
from core.methods.learner import Learner
from core.methods.method import Fit, Progress, Step
from core.methods.network import Network
from core.methods.pfl import Pfl
from core.methods.predictors import Trees
from core.methods.task import Task

REACH = 5.0  # log σ stays within this of the constant one, however far new inputs lie from those of training


@dataclass(frozen=True)
class Gaussian:
    mean: Network | Forest
    typical: Floats  # (outputs,) the constant deviation
    log_ratio: Network  # of the deviation to `typical`

    def deviation(self, features: Features) -> Floats:
        """(rows, outputs)"""
        contextual = self.log_ratio.weights[0].size > 0 or len(self.log_ratio.table) > 1
        return self.typical * _ratio(self.log_ratio.predict(context(features, contextual)))

    def arrays(self) -> Arrays:
        ratio = {f"ratio_{name}": array for name, array in self.log_ratio.arrays().items()}
        return self.mean.arrays() | ratio | {"typical": self.typical}

    @classmethod
    def restore(cls, mean: Network | Forest, arrays: Arrays) -> Self:
        ratio = {name.removeprefix("ratio_"): arrays[name] for name in arrays if name.startswith("ratio_")}
        return cls(mean, arrays["typical"], Network.restore(ratio))

    def loss(self, task: Task) -> float:
        """The mean negative log-likelihood, up to a constant."""
        deviation = self.deviation(task.features)
        errors = (task.targets - self.mean.predict(task.features)) / deviation
        return float(np.mean(np.log(deviation / self.typical) + errors**2 / 2))


@dataclass(frozen=True)
class Estimate:
    law: Gaussian
    epochs: int = 0
    chosen: dict[str, Any] = field(default_factory=dict)


class Mle(Pfl):
    name = "mle"
    title = "Forecast with error bars"
    summary = (
        "Fits a bell curve to each unknown by Gaussian maximum likelihood, then optimises on its mean. "
        "This is the SFGE paper's baseline for set cover."
    )

    deviation: Deviation = "constant"
    deviation_epochs: Epochs = Field(
        200, title="Most epochs of the deviation", description="For a contextual deviation."
    )

    @property
    def descends(self) -> bool:
        return super().descends or self.deviation == "contextual"

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        estimate = self.estimate(train, validation, np.random.default_rng(seed), progress)
        return Fit(estimate.law.mean, estimate.epochs, estimate.chosen)

    def estimate(
        self, train: Task, validation: Task, rng: np.random.Generator, progress: Progress
    ) -> Estimate:
        contextual = self.deviation == "contextual"

        def without_curve(step: Step) -> None:
            progress(Step("fitting the starting point", step.done))

        mean = self.regress(train, validation, rng, without_curve if contextual else progress)
        log_ratio = Network.constant(context(train.features, contextual), np.zeros(train.instances.outputs))
        start = Gaussian(mean.model, residual_deviation(mean.model, train), log_ratio)
        if not contextual:
            return Estimate(start, mean.epochs, mean.chosen)
        kept = keep_best(
            self._passes(start, train, rng),
            lambda law: law.loss(validation),
            self.deviation_epochs,
            self.patience,
            progress,
            "loss",
        )
        return Estimate(kept.model, mean.epochs + kept.epochs, mean.chosen | {"deviation_epochs": kept.epoch})

    def _passes(self, start: Gaussian, train: Task, rng: np.random.Generator) -> Iterator[Gaussian]:
        assert isinstance(start.mean, Network)
        mean = Learner(start.mean, self.learning_rate, averaging=True)
        log_ratio = Learner(start.log_ratio, self.learning_rate, averaging=True)
        while True:
            yield Gaussian(mean.network, start.typical, log_ratio.network)
            for batch in batches(train, self.batch_size, rng):
                deviation = start.typical * _ratio(log_ratio.predict(batch.features))
                errors = (mean.predict(batch.features) - batch.targets) / deviation
                mean.step(errors / deviation)
                log_ratio.step(1 - errors**2)

    @model_validator(mode="after")
    def _check_deviation(self) -> Self:
        if self.deviation == "contextual" and isinstance(self.predictor, Trees):
            raise ValueError("a contextual deviation needs the predictor 'linear' or 'mlp'")
        return self


def _ratio(logarithm: Floats) -> Floats:
    return np.exp(np.clip(logarithm, -REACH, REACH))
