"""A multilayer perceptron, trained by backpropagation in NumPy, since importing torch takes longer than most runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from core.data.task import Task
from core.predictors.descent import Gradient, Schedule
from core.predictors.learner import Learner
from core.predictors.network import Network
from core.predictors.policy import Model
from core.predictors.predictor import GradientPredictor
from core.predictors.scaling import Scaling


class Mlp(GradientPredictor):
    name = "mlp"
    title = "a neural network"
    summary = "A small neural network, which can learn curves and interactions."
    model = Network

    hidden: tuple[Annotated[int, Field(ge=1, le=4_096)], ...] = Field(
        (64,), min_length=1, max_length=8, title="Hidden units", description="The width of each hidden layer."
    )
    rectified: bool = Field(
        False,
        title="End in a ReLU",
        description="Predict the values as they are, not standardised, and never below 0. This is the network of "
        "LODL's authors. It trains badly on small values, so use it only to reproduce their results.",
    )

    def untrained(self, train: Task, rng: np.random.Generator) -> Network:
        network = Network.random(train.features, self.hidden, Scaling.for_model(train), rng)
        if not self.rectified:
            return network
        train.features.transform.require_units("A 'rectified' network")
        zeros = np.zeros_like(network.centre)
        return replace(network, centre=zeros, scale=zeros + 1, rectified=True)

    def descend(
        self, start: Model, train: Task, gradient: Gradient, schedule: Schedule, rng: np.random.Generator
    ) -> Iterator[Model]:
        assert isinstance(start, Network)
        return Learner(start, schedule).epochs(train, gradient, rng)

    def warm_up(self) -> None:
        Learner.warm_up()
