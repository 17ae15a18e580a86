"""A multilayer perceptron, trained by torch's backpropagation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.instances import Features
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
        return TorchLearner(start, schedule).epochs(train, gradient, rng)

    def warm_up(self) -> None:
        import torch  # noqa: F401


class TorchLearner(Learner):
    """Runs the network's forward pass on tensors that share their memory with its weights and gradients."""

    def __init__(self, start: Network, schedule: Schedule) -> None:
        import torch

        super().__init__(start, schedule)
        tensors: list[Any] = [torch.from_numpy(array).requires_grad_() for array in self.current.trainable]
        for tensor, gradient in zip(tensors, self.gradients, strict=True):
            tensor.grad = torch.from_numpy(gradient)
        self._traced = self.current.with_weights(tensors)

    def forward(self, features: Features) -> Floats:
        import torch

        from core.predictors.torch_bridge import one_thread

        numbers = torch.from_numpy(np.require(features.numbers, np.float64, "W"))
        codes = torch.from_numpy(np.require(features.codes, np.int64, "W"))
        with one_thread(), torch.enable_grad():
            self._outputs = self._traced.forward(numbers, codes)
        return self._outputs.detach().numpy()

    def backward(self, gradient: Floats) -> None:
        from core.predictors.torch_bridge import as_tensor, one_thread

        for array in self.gradients:
            array.fill(0.0)
        with one_thread():
            self._outputs.backward(as_tensor(gradient.reshape(self._outputs.shape), like=self._outputs))
