"""A network while it trains, by minibatch descent with Adam."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

import numpy as np

from core.arrays import Floats
from core.data.instances import Features
from core.data.task import DivergenceError, Task
from core.predictors.descent import Gradient, Schedule, batches
from core.predictors.network import Network

RECENCY = 3  # the average weighs step t by about t to this power


class Adam:
    """The Adam optimiser (Kingma and Ba 2015), working in place on one contiguous array.

    `torch.optim` imports torch's compiler, which is slower than many a whole run. Here ε is relative to
    the largest gradient so far, so that the loss's units do not matter.
    """

    def __init__(self, values: Floats, learning_rate: float) -> None:
        from core.predictors import learner_kernel  # imported late, since the pages need no Numba

        self.values, self.learning_rate = values, learning_rate
        self.steps = 0
        self.kernel, self._flat = learner_kernel, values.reshape(-1, copy=False)
        self._state = np.array([np.zeros_like(self._flat), np.zeros_like(self._flat), self._flat])
        self._largest = 0.0

    @property
    def average(self) -> Floats:
        """The mean of the values over the recent steps, which is less noisy than they are."""
        return self._state[2].reshape(self.values.shape)

    def step(self, gradient: Floats) -> None:
        self.steps += 1
        kernel, share = self.kernel, (RECENCY + 1) / (RECENCY + self.steps)
        rate, correction = (
            self.learning_rate / (1 - kernel.MOMENTUM**self.steps),
            1 - kernel.MEMORY**self.steps,
        )
        self._largest = kernel.update(
            self._flat, self._state, gradient.ravel(), rate, correction, share, self._largest
        )
        if math.isnan(self._largest):
            raise DivergenceError


class Learner:
    """Trains a network: call `predict` on a batch, then `step` with a loss's gradient in those predictions."""

    def __init__(self, start: Network, schedule: Schedule) -> None:
        self._start, self._batch_size = start, schedule.batch_size
        self._scale, self._centre = np.array([start.scale, start.centre], np.float64)
        # The layers and their gradients are views of two flat arrays, so that Adam takes one pass.
        values = np.concatenate([array.ravel() for array in start.trainable])
        self._gradient = np.zeros_like(values)
        self._adam = Adam(values, schedule.learning_rate)
        self._kept = self._adam.average if schedule.averaging else values
        self.current = start.with_weights(self._views(values))
        self._gradients = start.with_weights(self._views(self._gradient))

    @staticmethod
    def warm_up() -> None:
        """Compile or load the kernels that training needs."""
        adam = Adam(np.zeros(1), 1.0)
        adam.step(np.zeros(1))
        adam.kernel.sum_by_level(np.zeros((1, 1)), np.zeros((0, 1), np.intp), np.zeros((0, 1)))
        adam.kernel.unstandardise(np.zeros((0, 1)), np.ones(1), np.zeros(1), np.zeros((0, 1)))

    @property
    def network(self) -> Network:
        """A copy of the network as it is now or, with averaging, of its mean over the recent steps."""
        return self._start.with_weights(self._views(self._kept.copy()))

    def epochs(self, task: Task, gradient: Gradient, rng: np.random.Generator) -> Iterator[Network]:
        """Train without end, yielding the network at the start and after each epoch."""
        while True:
            yield self.network
            for batch in batches(task, self._batch_size, rng):
                self.step(gradient(batch, self.predict(batch.features)))

    def predict(self, features: Features) -> Floats:
        """Predict a batch in the targets' units, (rows, outputs), and remember it for `step`."""
        self._features, self._layers = features, self.current.layers(features.numbers, features.codes)
        predictions = np.empty(self._layers[-1].shape)
        if not self._adam.kernel.unstandardise(self._layers[-1], self._scale, self._centre, predictions):
            raise DivergenceError
        return features.transform.undo(predictions)

    def step(self, gradient: Floats) -> None:
        """Update the weights, given the loss's gradient (rows, outputs) in the last predictions."""
        self._backpropagate(gradient * (self._scale * self._features.transform.size))
        self._adam.step(self._gradient)

    def _backpropagate(self, gradient: Floats) -> None:
        """Turn the gradient in the last standardised predictions into that in the weights, in `_gradients`."""
        network, into, inputs = self.current, self._gradients, [self._features.numbers, *self._layers]
        if network.rectified:
            gradient *= inputs[-1] > 0
        for layer in reversed(range(len(network.weights))):
            inputs[layer].T.dot(gradient, out=into.weights[layer])
            _ones(len(gradient)).dot(gradient, out=into.biases[layer])  # several times as fast as `sum`
            if layer:
                gradient = np.dot(gradient, network.weights[layer].T)
                gradient *= inputs[layer] > 0
        if self._features.codes.size:
            codes = self._features.codes.astype(np.intp, order="C")
            self._adam.kernel.sum_by_level(into.table, codes, np.ascontiguousarray(gradient))

    def _views(self, flat: Floats) -> list[Floats]:
        arrays = self._start.trainable
        ends = accumulate(array.size for array in arrays)
        return [flat[end - one.size : end].reshape(one.shape) for end, one in zip(ends, arrays, strict=True)]


@lru_cache(maxsize=8)
def _ones(count: int) -> Floats:
    return np.ones(count)
