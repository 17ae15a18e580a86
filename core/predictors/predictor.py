"""The interface of a predictor: a kind of model, with its options, and the ways in which it can be trained."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from core.arrays import Arrays, Floats
from core.data.task import Task
from core.options import Options
from core.predictors.descent import Gradient, Schedule, keep_best, squared_error
from core.predictors.policy import Fit, Model
from core.predictors.progress import Progress
from core.predictors.scaling import Scaling


class Predictor(Options):
    """A kind of model, with its options, that can be fitted to squared error."""

    name: ClassVar[str]
    title: ClassVar[str]  # completes "a forecast with ...", such as "a neural network"
    summary: ClassVar[str]  # a sentence for the form and the docs
    model: ClassVar[type[Model]]  # what training gives, and what a stored run is restored as
    uses_learning_rate: ClassVar[bool] = True  # in `regress`

    @abstractmethod
    def regress(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        """Fit a model to squared error."""

    def restore(self, arrays: Arrays) -> Model:
        return self.model.restore(arrays)

    def warm_up(self) -> None:
        """Import the libraries that training needs, so that their import does not count as training time."""


class GradientPredictor(Predictor):
    """A predictor that can follow the gradient of any loss in its predictions."""

    descends_by_learning_rate: ClassVar[bool] = True

    @abstractmethod
    def untrained(self, train: Task, rng: np.random.Generator) -> Model:
        """Make a model that has learned nothing yet, shaped for this data."""

    @abstractmethod
    def descend(
        self, start: Model, train: Task, gradient: Gradient, schedule: Schedule, rng: np.random.Generator
    ) -> Iterator[Model]:
        """Follow `gradient` without end, yielding the model at the start and after each epoch."""

    def regress(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        scale = Scaling.for_model(train).scale
        models = self.descend(self.untrained(train, rng), train, squared_error(scale), schedule, rng)
        return keep_best(models, validation_error(validation, scale), schedule, progress, "loss")

    def accurate_start(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        """Fit the model from which decision-focused training starts, by default to squared error."""
        return self.regress(train, validation, schedule, rng, progress)


def validation_error(validation: Task, scale: Floats) -> Callable[[Model], float]:
    """Return a function that gives a model's mean squared error on `validation`, with each output in its `scale`."""

    def error(model: Model) -> float:
        features = validation.features
        errors = features.transform.apply_to_errors(model.predict(features) - validation.targets) / scale
        return float(np.mean(features.weights * errors**2))

    return error
