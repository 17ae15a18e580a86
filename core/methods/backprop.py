"""A network's forward and backward pass on a batch. This is the only module that uses torch.

Both kinds read `values` and write `gradients` in place, which are laid out like `Network.trainable`.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.data.instances import Features


class OneLayer:
    """A linear predictor's gradient is one product. Importing torch for it would take longer than most runs."""

    def __init__(self, values: Sequence[Floats], gradients: Sequence[Floats]) -> None:
        self._values, self._gradients = values, gradients

    def forward(self, features: Features) -> Floats:
        table, weights, biases = self._values
        self._features = features
        outputs = features.numbers @ weights + biases
        for codes in features.codes.T:
            outputs += table[codes]
        return outputs

    def backward(self, gradient: Floats) -> None:
        table, weights, biases = self._gradients
        weights[:], biases[:] = self._features.numbers.T @ gradient, gradient.sum(axis=0)
        if self._features.codes.size:
            table.fill(0.0)
            for codes in self._features.codes.T:
                np.add.at(table, codes, gradient)
            table[-1] = 0.0


class Layers:
    def __init__(self, values: Sequence[Floats], gradients: Sequence[Floats]) -> None:
        import torch

        torch.set_num_threads(1)
        self._gradients = gradients
        self._tensors = [torch.from_numpy(array).requires_grad_() for array in values]
        for tensor, gradient in zip(self._tensors, gradients, strict=True):
            tensor.grad = torch.from_numpy(gradient)

    def forward(self, features: Features) -> Floats:
        import torch

        layers = len(self._tensors) // 2
        table, weights, biases = self._tensors[0], self._tensors[1 : 1 + layers], self._tensors[1 + layers :]
        numbers = torch.from_numpy(np.require(features.numbers, np.float64, "W"))
        values = torch.addmm(biases[0], numbers, weights[0])
        if features.codes.size:
            codes = torch.from_numpy(np.require(features.codes, np.int64, "W"))
            values = values + torch.nn.functional.embedding(codes, table, features.levels).sum(dim=1)
        for layer in range(1, layers):
            values = torch.addmm(biases[layer], values.relu(), weights[layer])
        self._outputs = values
        return values.detach().numpy()

    def backward(self, gradient: Floats) -> None:
        import torch

        for array in self._gradients:
            array.fill(0.0)
        # Handing `backward` the gradient itself would import SymPy.
        (self._outputs * torch.from_numpy(gradient)).sum().backward()
