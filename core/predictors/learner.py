"""A network while it trains, by minibatch descent with Adam."""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from core.arrays import Floats, all_finite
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
        from core.predictors import adam_kernel  # imported late, since the pages need no Numba

        self.values, self.learning_rate = values, learning_rate
        self.steps = 0
        self._kernel, self._flat = adam_kernel, values.reshape(-1, copy=False)
        self._state = np.array([np.zeros_like(self._flat), np.zeros_like(self._flat), self._flat])
        self._largest = 0.0

    @property
    def average(self) -> Floats:
        """The mean of the values over the recent steps, which is less noisy than they are."""
        return self._state[2].reshape(self.values.shape)

    def step(self, gradient: Floats) -> None:
        self.steps += 1
        kernel, share = self._kernel, (RECENCY + 1) / (RECENCY + self.steps)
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
    """Trains a network: call `predict` on a batch, then `step` with a loss's gradient in those predictions.

    Its backward pass is that of a linear network. `TorchLearner` has the one for hidden layers.
    """

    def __init__(self, start: Network, schedule: Schedule) -> None:
        self._start, self._batch_size = start, schedule.batch_size
        # The layers and their gradients are views of two flat arrays, so that Adam takes one pass.
        values = np.concatenate([array.ravel() for array in start.trainable])
        self._gradient = np.zeros_like(values)
        self._adam = Adam(values, schedule.learning_rate)
        self._kept = self._adam.average if schedule.averaging else values
        self.current, self.gradients = start.with_weights(self._views(values)), self._views(self._gradient)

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
        predictions = self._start.in_units(self.forward(features), features)
        self._unit = self._start.scale * features.transform.size
        if not all_finite(predictions):
            raise DivergenceError
        return predictions

    def step(self, gradient: Floats) -> None:
        """Update the weights, given the loss's gradient (rows, outputs) in the last predictions."""
        self.backward(gradient * self._unit)
        self.gradients[0][-1] = 0.0  # the weights of an unseen category stay at 0
        self._adam.step(self._gradient)

    def forward(self, features: Features) -> Floats:
        self._features = features
        return self.current.forward(features.numbers, features.codes)

    def backward(self, gradient: Floats) -> None:
        """Backpropagate the gradient in the last `forward`'s outputs, and store that of the weights in `gradients`."""
        table, weights, biases = self.gradients
        weights[:], biases[:] = self._features.numbers.T @ gradient, gradient.sum(axis=0)
        table.fill(0.0)
        for codes in self._features.codes.T:
            np.add.at(table, codes, gradient)

    def _views(self, flat: Floats) -> list[Floats]:
        arrays = self._start.trainable
        ends = accumulate(array.size for array in arrays)
        return [flat[end - one.size : end].reshape(one.shape) for end, one in zip(ends, arrays, strict=True)]
