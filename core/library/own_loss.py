"""The user's own torch function as a method: `{"name": "loss", "loss": f}`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.task import DivergenceError, Task
from core.errors import InputError
from core.library.user_input import finite_numbers, user_code
from core.methods.loop import Gradient, GradientMethod, Training


class OwnLoss(GradientMethod):
    name = "loss"
    title = "Your own loss"
    summary = "Follows the gradient of a torch function of the predicted and the true values."

    loss: Callable[[Any, Any], Any] = Field(
        title="Loss",
        description="(instances, items) tensors in the targets' units -> the mean over the instances.",
    )

    def gradient(self, training: Training) -> Gradient:
        def of(batch: Task, predictions: Floats) -> Floats:
            sizes, gradient = np.diff(batch.features.offsets), np.empty_like(predictions)
            for size in np.unique(sizes):  # a tensor holds instances of one size
                rows = sizes[batch.features.owners] == size
                flat = batch.instances.wide or predictions.shape[1] == 1
                shape = ((sizes == size).sum(), -1) if flat else (-1, size, predictions.shape[1])
                found = self._differentiate(
                    predictions[rows].reshape(shape), batch.targets[rows].reshape(shape)
                )
                gradient[rows] = found.reshape(-1, predictions.shape[1])
            return gradient

        return of

    def warm_up(self) -> None:
        super().warm_up()
        import torch  # noqa: F401

    def _differentiate(self, predictions: Floats, targets: Floats) -> Floats:
        """Return the gradient in the predictions of the user's loss, summed over the instances.

        The user's function gives the mean, so it is multiplied by their number. The result is shaped like
        `predictions`.
        """
        import torch

        predicted, true = (
            torch.tensor(one, dtype=torch.get_default_dtype()) for one in (predictions, targets)
        )
        if not predicted.isfinite().all():
            raise DivergenceError
        with torch.enable_grad(), user_code("Your loss"):
            loss = self.loss(predicted.requires_grad_(), true)
            if not isinstance(loss, torch.Tensor) or not loss.requires_grad:
                raise InputError(
                    "Your loss must return a tensor that torch can differentiate in the predictions.",
                    code="own_code",
                )
            (gradient,) = torch.autograd.grad(len(predicted) * loss.mean(), predicted)
        checked = finite_numbers(gradient, "The gradient of your loss")
        # The loss can be NaN where its gradient is not, as the log of a negative number is.
        finite_numbers(loss, "Your loss")
        return checked
