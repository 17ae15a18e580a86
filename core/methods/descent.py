"""Minibatch descent and early stopping, for any loss."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Annotated, Generic, Literal, TypeAlias, TypeVar

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.methods.learner import Learner
from core.methods.method import Progress, Range, Step
from core.methods.network import Network
from core.methods.task import DivergenceError, Task

BATCH_ROWS = 16_384  # a batch of large instances holds fewer of them, so that its memory is bounded

Gradient: TypeAlias = Callable[[Task, Floats], Floats]
"""A batch and its predictions (rows, outputs) -> the gradient in them of its instances' summed losses."""

LearningRate = Annotated[
    float,
    Range(1e-3, 0.2),
    Field(gt=0, title="Learning rate", description="The size of a training step, on standardised targets."),
]
Epochs = Annotated[
    int, Field(ge=0, le=100_000, title="Most epochs", description="The most passes over the training data.")
]
Patience = Annotated[
    int, Field(ge=1, title="Patience", description="Stop after this many passes with no gain on validation.")
]
BatchSize = Annotated[
    int, Field(ge=1, title="Batch size", description="The most instances that one training step looks at.")
]

Model = TypeVar("Model")


def batches(task: Task, size: int, rng: np.random.Generator) -> Iterator[Task]:
    """One shuffled pass in batches of about equal size, since a small last batch would give a noisy step."""
    count = max(-(-len(task) // size), -(-len(task.targets) // BATCH_ROWS))
    order = rng.permutation(len(task))
    bounds = np.unique(np.arange(count + 1) * len(task) // count)
    return (task.take(order[start:stop]) for start, stop in pairwise(bounds))


def passes(
    learner: Learner, task: Task, gradient: Gradient, batch_size: int, rng: np.random.Generator
) -> Iterator[Network]:
    """The network at the start and then after each epoch, without end."""
    while True:
        yield learner.network
        for batch in batches(task, batch_size, rng):
            learner.step(gradient(batch, learner.predict(batch.features)))


@dataclass(frozen=True)
class Kept(Generic[Model]):
    model: Model
    epoch: int  # that of `model`: 0 is the start
    epochs: int  # how many were run


def keep_best(
    models: Iterator[Model],
    score: Callable[[Model], float],
    epochs: int,
    patience: int,
    progress: Progress,
    measure: Literal["regret", "loss"],
) -> Kept[Model]:
    """Follow a descent until its validation score has not fallen for `patience` epochs."""
    least, best_epoch = np.inf, 0
    with np.errstate(over="ignore", invalid="ignore"):  # divergence is reported once, as an error
        for epoch, model in enumerate(islice(models, epochs + 1)):
            value = score(model)
            if not np.isfinite(value):
                raise DivergenceError
            progress(Step("training", epoch / max(epochs, 1), epoch, value, measure))
            if value < least:
                best, least, best_epoch = model, value, epoch
            if epoch - best_epoch >= patience:
                break
    return Kept(best, best_epoch, epoch)


def squared_error(scale: Floats) -> Gradient:
    """The gradient of half the squared error, with each output measured in its `scale`."""
    return lambda batch, predictions: (predictions - batch.targets) / scale**2


def mean_squared_error(predictions: Floats, task: Task, scale: Floats) -> float:
    return float(np.mean(((predictions - task.targets) / scale) ** 2))
