"""The decision-focused methods as torch losses, for your own network and your own training loop."""

from typing import Any, Literal

import torch

from dflboard.shadowing import require_own

require_own("core")

from core.errors import InputError  # noqa: E402
from core.library.array_problem import ArrayProblem  # noqa: E402
from core.library.batch_loss import BatchLoss  # noqa: E402
from core.library.user_input import as_builtin  # noqa: E402
from core.predictors.torch_bridge import attach_gradient  # noqa: E402

__all__ = ["Loss"]


class Loss(torch.nn.Module):
    """A decision-focused method as a torch loss. Call it as `loss(predicted, true)`.

    Its value is the method's loss where it has one, and otherwise the regret. It has the type and the device of the
    predictions, or at least float32 under autocast. Only they get a gradient, and there is no second derivative.

    Args:
        method: The method's name, such as "spo+" or "pfy".
        problem: What `dflboard.problem` returned.
        reduction: Whether to return the "mean" or the "sum" over the instances, or with "none" a value for each.
        seed: For the method's noise. By default it is that of the last `torch.manual_seed` before the first call.
        **options: The method's own options, such as `samples=8`.

    Example:
        >>> import torch
        >>> import dflboard
        >>> from dflboard.torch import Loss
        >>> loss = Loss("spo+", dflboard.problem("top_k", k=1))
        >>> predicted = torch.tensor([[1.0, 5.0, 3.0]], requires_grad=True)
        >>> loss(predicted, torch.tensor([[9.0, 2.0, 3.0]])).backward()
        >>> predicted.grad.tolist()
        [[-2.0, 2.0, 0.0]]
    """

    def __init__(
        self,
        method: str,
        problem: ArrayProblem,
        *,
        reduction: Literal["mean", "sum", "none"] = "mean",
        seed: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        if reduction not in ("mean", "sum", "none"):
            raise InputError(
                f"'reduction' must be 'mean', 'sum' or 'none', not {reduction!r}.", code="bad_option"
            )
        self.reduction = reduction
        given = torch.initial_seed if seed is None else as_builtin(seed)
        self._loss = BatchLoss(method, problem, as_builtin(options), given)

    def forward(self, predicted: torch.Tensor, true: Any, **known: Any) -> torch.Tensor:
        """Return the loss of `predicted` against `true`, both (instances, items). Keywords replace known parameters."""
        if not (isinstance(predicted, torch.Tensor) and predicted.is_floating_point()):
            kind = predicted.dtype if isinstance(predicted, torch.Tensor) else type(predicted).__name__
            raise InputError(f"'predicted' must be a torch tensor of floats, not {kind}.", code="bad_option")
        if torch.is_autocast_enabled(predicted.device.type):  # as torch's own losses do
            predicted = predicted.to(torch.promote_types(predicted.dtype, torch.float32))
        trains = predicted.requires_grad and torch.is_grad_enabled()
        if getattr(true, "requires_grad", False) and not predicted.requires_grad:
            raise InputError(
                "'true' needs a gradient and 'predicted' does not. The order is loss(predicted, true), and only the "
                "predictions get a gradient.",
                code="bad_option",
            )
        losses, gradient = self._loss(predicted, true, known, trains)
        if self.reduction != "none":
            share = 1 / len(losses) if self.reduction == "mean" else 1.0
            losses, gradient = share * losses.sum(), share * gradient
        return attach_gradient(predicted, gradient, losses)

    def extra_repr(self) -> str:
        return f"{self._loss.method.name!r}, {self._loss.problem!r}"
