"""A linear or multilayer predictor as plain arrays. It predicts in NumPy, so deciding needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from core.arrays import Arrays, Floats, Ints
from core.data.instances import Features
from core.predictors.policy import Model
from core.predictors.scaling import Scaling

CHUNK = 2**19  # the most activations held at once
PATH_STEPS = 16  # for the integrated gradients of a network with several hidden layers


@dataclass(frozen=True)
class Network(Model):
    """Layers with ReLU between them. With one layer it is the linear predictor."""

    table: Floats  # (levels + 1, width) the first layer's weights for each category, and 0 for an unseen one
    weights: tuple[Floats, ...]  # (inputs, width) per layer
    biases: tuple[Floats, ...]  # (width,) per layer
    rectified: bool = False  # the last layer ends in a ReLU too

    @classmethod
    def random(
        cls, features: Features, hidden: Sequence[int], scaling: Scaling, rng: np.random.Generator
    ) -> Self:
        """Make an untrained network, with weights uniform within 1/√inputs of 0. A category counts as one input.

        The weights of the categories' levels start at 0.
        """
        numbers, categories = features.numbers.shape[1], features.codes.shape[1]
        shapes = list(pairwise([numbers, *hidden, len(scaling.centre)]))
        bounds = [max(numbers + categories, 1) ** -0.5, *(width**-0.5 for width in hidden)]
        layers = list(zip(bounds, shapes, strict=True))
        return cls(
            scaling.centre,
            scaling.scale,
            np.zeros((features.levels + 1, shapes[0][1])),  # a rare level stays near an unseen one
            tuple(rng.uniform(-bound, bound, shape) for bound, shape in layers),
            tuple(rng.uniform(-bound, bound, shape[1]) for bound, shape in layers),
        )

    @classmethod
    def constant(cls, features: Features, values: Floats) -> Self:
        """A linear predictor that gives `values` (outputs,) for every row, until it is trained."""
        outputs = len(values)
        weights = np.zeros((features.numbers.shape[1], outputs))
        table = np.zeros((features.levels + 1, outputs))
        return cls(values, np.ones(outputs), table, (weights,), (np.zeros(outputs),))

    @property
    def trainable(self) -> tuple[Floats, ...]:
        return self.table, *self.weights, *self.biases

    def with_weights(self, trainable: Sequence[Floats]) -> Self:
        """Return this network with other arrays in place of its `trainable` ones."""
        split = 1 + len(self.weights)
        return replace(
            self, table=trainable[0], weights=tuple(trainable[1:split]), biases=tuple(trainable[split:])
        )

    def layers(self, numbers: Floats, codes: Ints) -> list[Floats]:
        """Return each layer's values, (rows, width), after its ReLU. The last are the standardised predictions."""
        layers: list[Floats] = [values := numbers.dot(self.weights[0])]
        values += self.biases[0]
        for column in range(codes.shape[1]):
            values += self.table.take(codes[:, column], axis=0)
        for layer in range(1, len(self.weights)):
            layers.append(
                values := np.maximum(values, 0.0, out=values) @ self.weights[layer] + self.biases[layer]
            )
        if self.rectified:
            np.maximum(values, 0.0, out=values)
        return layers

    def standardised(self, features: Features) -> Floats:
        outputs = np.empty((len(features.numbers), len(self.centre)))
        step = max(1, CHUNK // max(max(weights.shape) for weights in self.weights))
        for start in range(0, len(outputs), step):
            rows = slice(start, start + step)
            outputs[rows] = self.layers(features.numbers[rows], features.codes[rows])[-1]
        return outputs

    def standardised_contributions(self, features: Features) -> Floats:
        """Integrated gradients (Sundararajan et al. 2017). For a linear model they are weight times input."""
        if self.rectified:  # its last ReLU is then one more hidden layer, before a layer that changes nothing
            same, none = np.eye(len(self.centre)), np.zeros(len(self.centre))
            deeper = replace(
                self, weights=(*self.weights, same), biases=(*self.biases, none), rectified=False
            )
            return deeper.standardised_contributions(features)
        added = np.empty((len(features.numbers), features.columns, len(self.centre)))
        step = max(1, CHUNK // (max(map(len, self.biases)) * len(self.centre)))
        for start in range(0, len(added), step):
            rows = slice(start, start + step)
            numbers, levels = features.numbers[rows], self.table[features.codes[rows]]
            slopes = self._mean_slopes(numbers @ self.weights[0] + levels.sum(axis=1))
            added[rows] = np.hstack([numbers[:, :, None] * (self.weights[0] @ slopes), levels @ slopes])
        return added

    def _mean_slopes(self, moves: Floats) -> Floats:
        """Average the outputs' gradient in the first layer, (rows, width, outputs), along a straight path.

        The path leads from the layer's biases by `moves` (rows, width). Over each step, a ReLU's slope is its rise
        over its run. So the contributions add up exactly, and one step is exact for one hidden layer.
        """
        steps = PATH_STEPS if len(self.weights) > 2 else 1
        path = (self._before_relus(self.biases[0] + share * moves) for share in np.linspace(0, 1, steps + 1))
        total: Any = 0.0
        for starts, ends in pairwise(path):
            slopes = np.eye(len(self.centre))
            for start, end, weights in reversed(list(zip(starts, ends, self.weights[1:], strict=True))):
                rise, run = end.clip(min=0.0) - start.clip(min=0.0), end - start
                active = np.divide(rise, run, out=(start > 0).astype(float), where=run != 0)
                slopes = active[:, :, None] * (weights @ slopes)
            total += slopes / steps
        return total

    def _before_relus(self, first: Floats) -> list[Floats]:
        layers = [first]
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            layers.append(layers[-1].clip(min=0.0) @ weights + biases)
        return layers[:-1]

    def arrays(self) -> Arrays:
        return (
            {"table": self.table, "centre": self.centre, "scale": self.scale}
            | {f"weights_{layer}": weights for layer, weights in enumerate(self.weights)}
            | {f"biases_{layer}": biases for layer, biases in enumerate(self.biases)}
            | ({"rectified": np.array(True)} if self.rectified else {})
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        layers = range(sum(name.startswith("weights_") for name in arrays))
        weights = tuple(arrays[f"weights_{layer}"] for layer in layers)
        biases = tuple(arrays[f"biases_{layer}"] for layer in layers)
        return cls(arrays["centre"], arrays["scale"], arrays["table"], weights, biases, "rectified" in arrays)
