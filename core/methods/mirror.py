"""The mirror image of an accurate fit, as a start for when that fit slopes the wrong way for the decision.

A smoothed regret can then have a local minimum on the wrong side: the way to the right slope leads through flat
predictions, which decide worse. No small step finds it, so the mirror image is tried directly.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.predictors.policy import Model

CLEARLY = 3  # standard errors of the mean gain, so that inputs with no signal do not flip the start by chance
MOST_ROWS, FEWEST_INSTANCES = 100_000, 50  # a larger study is judged on instances that are spread over it
NOTE = (
    "The most accurate fit decided clearly worse than its mirror image, which predicts high where it predicts "
    "low. So training began from the mirror image, and the predictions are not forecasts."
)


def decides_better(model: Model, train: Task) -> bool:
    """Whether the model's predictions have clearly less regret on `train` once reflected about the targets' mean."""
    if (stride := min(len(train.targets) // MOST_ROWS, len(train) // FEWEST_INSTANCES)) > 1:
        train = replace(
            train.take(np.linspace(0, len(train) - 1, len(train) // stride).astype(int)), origin=None
        )
    predictions = model.predict(train.features)
    gains = train.regret(predictions) - train.regret(_reflected(predictions, model, train))
    return bool(gains.mean() * np.sqrt(len(gains) - 1) > CLEARLY * gains.std())


def mirrored(task: Task, model: Model) -> Task:
    """Return the task with its targets reflected about their mean, so that a fit to them slopes the other way.

    The mean is the one that `model` standardises by.
    """
    return replace(task, targets=_reflected(task.targets, model, task), origin=None)


def _reflected(values: Floats, model: Model, task: Task) -> Floats:
    """(rows, outputs) The values, reflected about the targets' mean."""
    return 2 * model.in_units(np.zeros_like(values), task.features) - values
