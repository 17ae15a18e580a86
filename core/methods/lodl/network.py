"""A small neural network as the loss, softplus(v·ramp(W'e + b) + c). It is the one family that is not convex.

The ramp is a ReLU with a rounded corner, and the learning rate falls to 0. With a sharp corner and a constant rate,
the last digit of one product could change a fitted loss by several per cent.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, owners, sums
from core.methods.lodl.family import Coefficients
from core.predictors.learner import Adam

HIDDEN = 32
BATCH = 100  # samples per step
RATE = 0.03  # at the first step
CORNER = 0.1  # the width over which the ramp bends


@dataclass(frozen=True)
class NetworkLoss:
    steps: int

    def fit(self, errors: Floats, regrets: Floats, rng: np.random.Generator) -> Coefficients:
        count, samples, numbers = errors.shape
        # With inputs of a length near 1, one learning rate serves every size and sampler.
        length = np.sqrt(np.vecdot(errors, errors).mean(axis=1))[:, None, None] + 1e-30
        inputs = errors / length
        starts = [((numbers, HIDDEN), 0.3), ((1, HIDDEN), 0.01), ((HIDDEN, 1), HIDDEN**-0.5), ((1, 1), 0.01)]
        layers = [size * rng.standard_normal((count, *shape), dtype=np.float32) for shape, size in starts]
        optimisers = [Adam(layer, RATE) for layer in layers]
        for step in range(self.steps):
            batch = slice(start := step * BATCH % samples, start + BATCH)
            gradients = _gradients(layers, inputs[:, batch], regrets[:, batch, None])
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.learning_rate = RATE * (1 - step / self.steps)
                optimiser.step(gradient)
        per_instance = np.hstack([layer.reshape(count, -1) for layer in layers[1:]])
        return Coefficients((layers[0] / length).reshape(-1, HIDDEN), per_instance)

    def evaluate(self, coefficients: Coefficients, errors: Floats, offsets: Ints) -> tuple[Floats, Floats]:
        w = coefficients.per_number
        b, v, c = np.split(coefficients.per_instance, [HIDDEN, 2 * HIDDEN], axis=1)
        hidden, steepness = _ramp(sums(w * errors[:, None], offsets) + b)
        output = np.vecdot(hidden, v) + c[:, 0]
        losses = np.logaddexp(0, output)
        slopes = np.exp(output - losses)[:, None] * v * steepness
        return losses, np.vecdot(w, slopes[owners(offsets)])


def _ramp(values: Floats) -> tuple[Floats, Floats]:
    """Return a ReLU with a rounded corner, (x + √(x² + CORNER²)) / 2, and its derivative."""
    root = np.sqrt(values * values + CORNER**2)
    ramp = (values + root) / 2
    return ramp, ramp / root


def _gradients(layers: list[Floats], inputs: Floats, regrets: Floats) -> list[Floats]:
    """Return the gradient of half the squared error between the network's losses and `regrets`, for each of `layers`.

    Each instance has a network of its own. `inputs` is (instances, samples, numbers).
    """
    w, b, v, c = layers
    hidden, steepness = _ramp(inputs @ w + b)
    output = hidden @ v + c
    losses = np.logaddexp(0, output)
    outer = (losses - regrets) * np.exp(output - losses)
    inner = outer * v.mT * steepness
    return [
        inputs.mT @ inner,
        inner.sum(axis=1, keepdims=True),
        hidden.mT @ outer,
        outer.sum(axis=1, keepdims=True),
    ]
