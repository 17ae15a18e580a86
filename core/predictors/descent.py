"""Minibatch descent and early stopping, for any loss."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Literal, Protocol

import numpy as np
from pydantic import Field

from core.activity import Count
from core.arrays import Floats
from core.data.task import DivergenceError, Task
from core.options import Range
from core.predictors.policy import Fit, Fitted
from core.predictors.progress import Progress, Step

BATCH_ROWS = 16_384  # a batch of large instances holds fewer of them, so that its memory is bounded
GATHERED = 65_536  # small batches are copied together, up to about this many targets, since each copy takes many calls


class Gradient(Protocol):
    """A function that gives a loss's gradient for one batch. `GradientMethod.gradient` returns one.

    Args:
        batch: The instances, with their targets.
        predictions: (rows, outputs) in the targets' units.

    Returns:
        (rows, outputs) The gradient, in the predictions, of the sum of the instances' losses.

    Example:
        >>> from dflboard import Gradient
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> squared_error: Gradient = lambda batch, predictions: predictions - batch.targets
        >>> float(squared_error(train, train.targets + 2).mean().round(6))
        2.0
    """

    def __call__(self, batch: Task, predictions: Floats, /) -> Floats: ...


LearningRate = Annotated[
    float,
    Range(1e-3, 0.2),
    Field(gt=0, title="Learning rate", description="The size of a training step, on standardised values."),
]
Epochs = Annotated[
    int, Field(ge=0, le=100_000, title="Most epochs", description="The most passes over the training data.")
]
Patience = Annotated[
    int, Field(ge=1, title="Patience", description="Stop after this many passes with no gain on validation.")
]
BatchSize = Annotated[
    int,
    Field(ge=1, title="Batch size", description="The most past decisions that one training step looks at."),
]


@dataclass(frozen=True)
class Schedule:
    """How a descent steps, and when it stops."""

    learning_rate: float
    batch_size: int = 32
    epochs: int = 0
    patience: int = 1
    averaging: bool = True  # keep the weights' mean over recent steps


def batch_count(task: Task, size: int) -> int:
    """Count the batches of one epoch: enough that none has more than `size` instances.

    Large instances get more batches, to keep each to about `BATCH_ROWS` rows. A batch has at least one instance.
    """
    return min(max(-(-len(task) // size), -(-len(task.targets) // BATCH_ROWS)), len(task))


def batches(task: Task, size: int, rng: np.random.Generator) -> Iterator[Task]:
    """Yield the shuffled batches of one epoch. They are of about equal size, since a small last one would be noisy."""
    count, order = batch_count(task, size), rng.permutation(len(task))
    bounds = np.arange(count + 1) * len(task) // count
    together = max(1, count * GATHERED // task.targets.size)
    with Count("batch", count) as counted:
        for first in range(0, count, together):
            own = bounds[first : first + together + 1]
            for batch in task.in_batches(order[own[0] : own[-1]], (own - own[0]).tolist()):
                yield batch
                counted.advance()


def keep_best(
    models: Iterator[Fitted],
    score: Callable[[Fitted], float],
    schedule: Schedule,
    progress: Progress,
    measure: Literal["regret", "loss"],
) -> Fit[Fitted]:
    """Go through `models`, one per epoch, and return a `Fit` of the one with the least validation `score`.

    Epoch 0 is the start. It stops after `schedule.epochs`, or once the score has not fallen for `schedule.patience`
    epochs.
    """
    least, best_epoch = np.inf, 0
    with np.errstate(over="ignore", invalid="ignore"):  # divergence is reported once, as an error
        for epoch, model in enumerate(islice(models, schedule.epochs + 1)):
            value = score(model)
            if not np.isfinite(value):
                raise DivergenceError
            progress(Step("training", epoch / max(schedule.epochs, 1), epoch, value, measure))
            if value < least:
                best, least, best_epoch = model, value, epoch
            if epoch - best_epoch >= schedule.patience:
                break
    return Fit(best, epoch, {"epochs": best_epoch})


def squared_error(scale: Floats) -> Gradient:
    """Return the gradient function of half the squared error, with each output measured in its `scale`."""
    variance = scale**2

    def gradient(batch: Task, predictions: Floats) -> Floats:
        errors = batch.features.transform.apply_to_errors(predictions - batch.targets)
        return np.divide(errors, variance, out=errors)

    return gradient
