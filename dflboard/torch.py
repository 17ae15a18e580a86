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
    """A method's loss on a `dflboard.problem`, with the method's options as keywords.

        loss = Loss("pfy", problem, samples=8)
        loss(network(x), true).backward()

    The value is the method's loss where it has one, and otherwise the regret. It has the type and the device of the
    predictions. Without a `seed`, the method's noise follows `torch.manual_seed`.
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
            raise InputError(f"'reduction' must be 'mean', 'sum' or 'none', not {reduction!r}.")
        self.reduction = reduction
        seed = torch.initial_seed() if seed is None else seed
        self._loss = BatchLoss(method, problem, as_builtin(options), as_builtin(seed))

    def forward(self, predicted: torch.Tensor, true: Any, **known: Any) -> torch.Tensor:
        """Both are (instances, items). Keywords give the batch's own values of known parameters."""
        if not (isinstance(predicted, torch.Tensor) and predicted.is_floating_point()):
            kind = predicted.dtype if isinstance(predicted, torch.Tensor) else type(predicted).__name__
            raise InputError(f"'predicted' must be a torch tensor of floats, not {kind}.")
        trains = predicted.requires_grad and torch.is_grad_enabled()
        if getattr(true, "requires_grad", False) and not predicted.requires_grad:
            raise InputError(
                "'true' needs a gradient and 'predicted' does not. The order is loss(predicted, true), and only the "
                "predictions get a gradient."
            )
        losses, gradient = self._loss(predicted, true, known, trains)
        if self.reduction != "none":
            share = 1 / len(losses) if self.reduction == "mean" else 1.0
            losses, gradient = share * losses.sum(), share * gradient
        return attach_gradient(predicted, gradient, losses)

    def extra_repr(self) -> str:
        return f"{self._loss.method.name!r}, {self._loss.problem!r}"
