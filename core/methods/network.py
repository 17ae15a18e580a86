"""A linear or multilayer predictor as plain arrays. It predicts in NumPy, so deciding needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.methods.scaling import Scaling

CHUNK = 2**21  # the most activations held at once


@dataclass(frozen=True)
class Network:
    """Layers with ReLU between them. The last gives standardised targets."""

    table: (
        Floats  # (levels + 1, width) the first layer's weights for one-hot inputs, then zeros for the unseen
    )
    weights: tuple[Floats, ...]  # (inputs, width) per layer
    biases: tuple[Floats, ...]  # (width,) per layer
    centre: Floats  # (outputs,)
    scale: Floats  # (outputs,)

    @classmethod
    def random(
        cls, features: Features, hidden: Sequence[int], scaling: Scaling, rng: np.random.Generator
    ) -> Self:
        """Weights uniform within 1/√inputs of 0, where a category counts as one input."""
        numbers, categories = features.numbers.shape[1], features.codes.shape[1]
        shapes = list(pairwise([numbers, *hidden, len(scaling.centre)]))
        bounds = [max(numbers + categories, 1) ** -0.5, *(width**-0.5 for width in hidden)]
        layers = list(zip(bounds, shapes, strict=True))
        return cls(
            np.zeros((features.levels + 1, shapes[0][1])),  # a rare level stays near an unseen one
            tuple(rng.uniform(-bound, bound, shape) for bound, shape in layers),
            tuple(rng.uniform(-bound, bound, shape[1]) for bound, shape in layers),
            scaling.centre,
            scaling.scale,
        )

    @classmethod
    def constant(cls, features: Features, values: Floats) -> Self:
        """A linear predictor that gives `values` (outputs,) for every row, until it is trained."""
        outputs = len(values)
        weights = np.zeros((features.numbers.shape[1], outputs))
        table = np.zeros((features.levels + 1, outputs))
        return cls(table, (weights,), (np.zeros(outputs),), values, np.ones(outputs))

    @property
    def trainable(self) -> tuple[Floats, ...]:
        return self.table, *self.weights, *self.biases

    def holding(self, trainable: Sequence[Floats]) -> Self:
        """The same network with other values for `trainable`."""
        split = 1 + len(self.weights)
        return replace(
            self, table=trainable[0], weights=tuple(trainable[1:split]), biases=tuple(trainable[split:])
        )

    def predict(self, features: Features) -> Floats:
        predictions = np.empty((len(features.numbers), len(self.centre)))
        step = max(1, CHUNK // max(max(weights.shape) for weights in self.weights))
        for start in range(0, len(predictions), step):
            rows = slice(start, start + step)
            values = features.numbers[rows] @ self.weights[0] + self.biases[0]
            for codes in features.codes[rows].T:
                values += self.table[codes]
            for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
                values = np.maximum(values, 0.0) @ weights + biases
            predictions[rows] = self.centre + self.scale * values
        return predictions

    def arrays(self) -> Arrays:
        return (
            {"table": self.table, "centre": self.centre, "scale": self.scale}
            | {f"weights_{layer}": weights for layer, weights in enumerate(self.weights)}
            | {f"biases_{layer}": biases for layer, biases in enumerate(self.biases)}
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        layers = range(sum(name.startswith("weights_") for name in arrays))
        weights = tuple(arrays[f"weights_{layer}"] for layer in layers)
        biases = tuple(arrays[f"biases_{layer}"] for layer in layers)
        return cls(arrays["table"], weights, biases, arrays["centre"], arrays["scale"])
