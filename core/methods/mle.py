"""Gaussian maximum likelihood: minimise  log σ + (y - μ)² / 2σ²,  and decide on the mean μ.

With a constant σ, the mean is the fit to squared error and σ is its residuals' root mean square.
A contextual σ is log-linear in the inputs, and descends from there together with the mean.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from core.arrays import Arrays, Floats, prefixed, unprefixed
from core.data.instances import Features
from core.data.task import Task
from core.errors import OptionError
from core.methods.gaussian import Deviation, deviation_inputs, residual_deviation
from core.methods.pfl import Pfl
from core.predictors.descent import Epochs, keep_best
from core.predictors.learner import Learner
from core.predictors.network import Network
from core.predictors.policy import Fit, Model
from core.predictors.predictor import GradientPredictor
from core.predictors.progress import Progress, without_curve

REACH = 5.0  # log σ stays within this of the constant one, however far new inputs lie from those of training


@dataclass(frozen=True)
class Gaussian:
    """A normal distribution for each unknown: a model of its mean, and one of its deviation."""

    mean: Model
    typical: Floats  # (outputs,) the constant deviation
    log_ratio: Network  # of the deviation to `typical`

    def predict(self, features: Features) -> Floats:
        return self.mean.predict(features)

    def contributions(self, features: Features) -> Floats:
        return self.mean.contributions(features)

    def deviation(self, features: Features) -> Floats:
        """(rows, outputs) The standard deviation, in the targets' units."""
        return features.transform.size * self._relative_deviation(features)

    def _relative_deviation(self, features: Features) -> Floats:
        contextual = self.log_ratio.weights[0].size > 0 or len(self.log_ratio.table) > 1
        return self.typical * _ratio(self.log_ratio.predict(deviation_inputs(features, contextual)))

    def arrays(self) -> Arrays:
        return self.mean.arrays() | prefixed("ratio_", self.log_ratio.arrays()) | {"typical": self.typical}

    @classmethod
    def restore(cls, mean: Model, arrays: Arrays) -> Self:
        return cls(mean, arrays["typical"], Network.restore(unprefixed("ratio_", arrays)))

    def loss(self, task: Task) -> float:
        """The mean negative log-likelihood, up to a constant."""
        deviation = self._relative_deviation(task.features)
        errors = (
            task.features.transform.apply_to_errors(task.targets - self.mean.predict(task.features))
            / deviation
        )
        return float(np.mean(np.log(deviation / self.typical) + errors**2 / 2))


class Mle(Pfl):
    name = "mle"
    title = "Forecast with error bars"
    does = "forecasts a likely range, and decides on its middle"
    summary = (
        "Fits a bell curve to each unknown (maximum likelihood), then decides on its middle. "
        "This is the SFGE paper's baseline for set cover."
    )

    deviation: Deviation = "constant"
    deviation_epochs: Epochs = Field(
        200, title="Most epochs of the deviation", description="For a contextual deviation."
    )

    @property
    def uses_learning_rate(self) -> bool:
        return super().uses_learning_rate or self.deviation == "contextual"

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        fit = self.estimate(train, validation, np.random.default_rng(seed), progress)
        return Fit(fit.policy.mean, fit.epochs, fit.chosen)

    def estimate(
        self, train: Task, validation: Task, rng: np.random.Generator, progress: Progress
    ) -> Fit[Gaussian]:
        """Fit a Gaussian to the targets: first its mean, to squared error, and then its standard deviation.

        A constant deviation is that of the residuals. A contextual one is trained by likelihood, together with the
        mean.
        """
        contextual = self.deviation == "contextual"
        mean = self.regress(train, validation, rng, without_curve(progress) if contextual else progress)
        typical = residual_deviation(mean.policy, train)
        unchanged = Network.constant(deviation_inputs(train.features, contextual), np.zeros(len(typical)))
        if not contextual:
            return Fit(Gaussian(mean.policy, typical, unchanged), mean.epochs, mean.chosen)
        log_ratio = Learner(unchanged, self.schedule)

        def gradient(batch: Task, predictions: Floats) -> Floats:
            deviation = typical * _ratio(log_ratio.predict(deviation_inputs(batch.features, contextual)))
            errors = batch.features.transform.apply_to_errors(predictions - batch.targets) / deviation
            log_ratio.step(1 - errors**2)
            return errors / deviation

        assert isinstance(self.predictor, GradientPredictor)
        schedule = replace(self.schedule, epochs=self.deviation_epochs)
        means = self.predictor.descend(mean.policy, train, gradient, schedule, rng)
        gaussians = (Gaussian(model, typical, log_ratio.network) for model in means)
        fit = keep_best(gaussians, lambda one: one.loss(validation), schedule, progress, "loss")
        return Fit(
            fit.policy, mean.epochs + fit.epochs, {**mean.chosen, "deviation_epochs": fit.chosen["epochs"]}
        )

    @model_validator(mode="after")
    def _check_deviation(self) -> Self:
        if self.deviation == "contextual" and not isinstance(self.predictor, GradientPredictor):
            raise OptionError(
                "a contextual deviation needs a predictor that can follow a gradient", code="not_applicable"
            )
        return self


def _ratio(logarithm: Floats) -> Floats:
    return np.exp(np.clip(logarithm, -REACH, REACH))
