"""The user's own torch function as a method: `{"name": "loss", "loss": f}`."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field, create_model

from core.arrays import Floats
from core.data.task import DivergenceError, Task
from core.errors import InputError
from core.library.user_input import finite_numbers, user_code
from core.methods.loop import Gradient, GradientMethod, Training
from core.options import Range


class OwnLoss(GradientMethod):
    name = "loss"
    title = "Your own loss"
    summary = "Follows the gradient of a torch function of the predicted and the true values."

    loss: Callable[..., Any] = Field(
        title="Loss",
        description="(instances, items) tensors in the targets' units -> the mean over the instances.",
    )

    @classmethod
    def with_options_of(cls, loss: Callable[..., Any]) -> type["OwnLoss"]:
        """Return this method with an option for each further parameter of `loss`. A `Range` on one has it tuned."""
        fields: dict[str, Any] = {}
        for one in _further_parameters(loss):
            marks = [mark for mark in getattr(one.annotation, "__metadata__", ()) if isinstance(mark, Range)]
            is_free = not (one.name in cls.model_fields or hasattr(cls, one.name) or one.name.startswith("_"))
            if marks and not is_free:
                raise InputError(
                    f"Your loss has the option '{one.name}', which the training loop uses. Rename it.",
                    code="own_code",
                )
            if is_free:
                fields[one.name] = (
                    one.annotation if marks else Any,
                    ... if one.default is one.empty else one.default,
                )
        return create_model(cls.__name__, __base__=cls, **fields)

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
        options = {key: value for key, value in self if key not in OwnLoss.model_fields}
        with torch.enable_grad(), user_code("Your loss"):
            loss = self.loss(predicted.requires_grad_(), true, **options)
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


def _further_parameters(loss: Callable[..., Any]) -> list[inspect.Parameter]:
    """Return the parameters that a function, or a torch module, takes by name after the two tensors."""
    try:
        signature = inspect.signature(getattr(loss, "forward", loss), eval_str=True)
    except (
        NameError,
        TypeError,
        ValueError,
    ):  # a built-in, or annotations that exist only for a type checker
        return []
    further = list(signature.parameters.values())[2:]
    return [one for one in further if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]
