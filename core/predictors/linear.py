"""The linear predictor. It trains in NumPy, since importing torch would take longer than most of its runs."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from core.data.task import Task
from core.predictors.descent import Gradient, Schedule
from core.predictors.learner import Learner
from core.predictors.least_squares import least_squares
from core.predictors.network import Network
from core.predictors.policy import Fit, Model
from core.predictors.predictor import GradientPredictor
from core.predictors.progress import Progress
from core.predictors.ridge import Ridge
from core.predictors.scaling import Scaling


class Linear(GradientPredictor):
    name = "linear"
    title = "a weighted sum"
    summary = "A weighted sum of the inputs."
    model = Network
    uses_learning_rate = False

    ridge: float | None = Field(
        None,
        ge=0,
        title="Ridge penalty",
        description="Pulls the weights towards 0, as this many rows with no effect would. By default it is "
        "chosen from the training rows for a history on its items' own scales, and is 0 otherwise.",
    )

    def fitted(self, train: Task) -> Network:
        if self.ridge == 0 or (self.ridge is None and not train.features.transform.needs_shrinkage):
            return least_squares(train.features, train.targets, Scaling.for_model(train))
        ridge = Ridge.of(train)
        return ridge.fitted(self.ridge or ridge.best_penalty())

    def regress(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        return Fit(self.fitted(train))

    def untrained(self, train: Task, rng: np.random.Generator) -> Network:
        return Network.random(train.features, (), Scaling.for_model(train), rng)

    def descend(
        self, start: Model, train: Task, gradient: Gradient, schedule: Schedule, rng: np.random.Generator
    ) -> Iterator[Model]:
        assert isinstance(start, Network)
        return Learner(start, schedule).epochs(train, gradient, rng)

    def warm_up(self) -> None:
        import scipy.linalg
        import scipy.sparse  # noqa: F401

        Learner.warm_up()
