"""The one bridge between NumPy, in which every method works out its gradient, and torch's autograd.

Importing it imports torch, which is slow. So whatever may run without torch imports it late.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.autograd.function import once_differentiable

from core.arrays import Floats


def as_array(tensor: torch.Tensor) -> Floats:
    """A tensor's values as float64, from any device and without its graph."""
    return tensor.detach().cpu().double().numpy()


def as_tensor(array: np.ndarray, like: torch.Tensor) -> torch.Tensor:
    """An array as a tensor of the type and on the device of another. They share memory if those agree."""
    return torch.from_numpy(np.require(array, requirements="W")).to(like)


def attach_gradient(outputs: torch.Tensor, gradient: Floats, losses: ArrayLike = 0.0) -> torch.Tensor:
    """A loss tensor with the value `losses`, whose backward pass sends `gradient` into `outputs`.

    `losses` is one number, or one for each of the outputs' rows.
    """
    return _GivenGradient.apply(outputs, gradient, losses)


class _GivenGradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, outputs: torch.Tensor, gradient: Floats, losses: ArrayLike) -> torch.Tensor:
        context.gradient = as_tensor(gradient.reshape(outputs.shape), like=outputs)
        return outputs.new_tensor(losses)

    @staticmethod
    @once_differentiable
    def backward(context: Any, outer: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        if outer.dim():  # a loss per row
            outer = outer.reshape(-1, *[1] * (context.gradient.dim() - 1))
        return outer * context.gradient, None, None
