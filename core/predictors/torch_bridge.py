"""The one bridge between NumPy, in which every method works out its gradient, and torch's autograd.

Importing it imports torch, which is slow. So whatever may run without torch imports it late.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.errors import InputError

_NUMPY_TYPES = {torch.float32: np.float32, torch.float64: np.float64}


def as_array(tensor: torch.Tensor) -> Floats:
    """A tensor's values as float64, from any device and without its graph."""
    if tensor.dtype in _NUMPY_TYPES:  # NumPy converts a small batch several times as fast as torch
        return tensor.numpy(force=True).astype(np.float64, copy=False)
    return tensor.detach().cpu().double().numpy()


def as_tensor(array: np.ndarray, like: torch.Tensor) -> torch.Tensor:
    """An array as a tensor of the type and on the device of another. They share memory if those agree."""
    if like.is_cpu and like.dtype in _NUMPY_TYPES:
        return torch.from_numpy(array.astype(_NUMPY_TYPES[like.dtype], copy=not array.flags.writeable))
    return torch.from_numpy(np.require(array, requirements="W")).to(like)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch to one thread during a `with` block, which fixes the order of its sums."""
    if (threads := torch.get_num_threads()) == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def attach_gradient(outputs: torch.Tensor, gradient: Floats, losses: ArrayLike = 0.0) -> torch.Tensor:
    """A loss tensor with the value `losses`, whose backward pass sends `gradient` into `outputs`.

    `losses` is one number, or one for each of the outputs' rows.
    """
    return _GivenGradient.apply(outputs, gradient, losses)


class _GivenGradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, outputs: torch.Tensor, gradient: Floats, losses: ArrayLike) -> torch.Tensor:
        context.outputs = outputs
        context.gradient = as_tensor(gradient.reshape(outputs.shape), like=outputs)
        return as_tensor(np.array(losses), like=outputs)

    @staticmethod
    def backward(context: Any, outer: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        if outer.dim():  # a loss per row
            outer = outer.reshape(-1, *[1] * (context.gradient.dim() - 1))
        gradient = context.gradient
        if torch.is_grad_enabled():  # as with `create_graph`
            gradient = _NoSecondDerivative.apply(context.outputs, gradient)
        return outer * gradient, None, None


class _NoSecondDerivative(torch.autograd.Function):
    """Ties a gradient to the outputs that it depends on, so that differentiating it is an error and not 0.

    Torch's `once_differentiable` does that only if the loss is itself multiplied by something that needs a gradient.
    """

    @staticmethod
    def forward(context: Any, outputs: torch.Tensor, gradient: torch.Tensor) -> torch.Tensor:
        return gradient.clone()

    @staticmethod
    def backward(context: Any, outer: torch.Tensor) -> None:
        raise InputError(
            "A decision-focused loss has no second derivative. Take its gradient without `create_graph`.",
            code="not_applicable",
        )
