"""A forecast that is fitted for accuracy alone: a ridge regression, with boosted trees for what that leaves.

A run's own predictions may hold a safety margin, or be mere scores. So this model is no part of any run. It is learned
when a range is asked for, from the newest rows that have their true values.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from core.arrays import Floats, select
from core.data.instances import Features
from core.data.task import Task
from core.decisions.ranges.errors import Domain, Errors
from core.methods.error_spread import Spread
from core.predictors.descent import Schedule, squared_error
from core.predictors.policy import Model
from core.predictors.ridge import Ridge
from core.predictors.scaling import Scaling
from core.predictors.trees import Trees

FOLDS = 4
TREES, TREES_PER_STEP, STEPS = Trees(leaves=8, shrinkage=0.15), 10, 3
FEWEST_TREE_ROWS, MOST_TREE_OUTPUTS = 300, 4
FEWEST_ERRORS = 600  # of a history, the older half of the errors is dropped as far as this many remain


@dataclass(frozen=True)
class Forecast:
    """A forecast and the ends of its range, each (rows, outputs)."""

    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Forecaster:
    model: Model
    spread: Spread
    errors: list[tuple[slice, Errors]]  # for the outputs of each predicted parameter

    @classmethod
    def fitted(cls, task: Task, in_date_order: bool) -> Self:
        """Fit a forecaster to all of a task's rows, and measure its errors by cross-validation over blocks."""
        held_out = _cross_validated(task)
        features, truth = task.features, task.targets
        losses = [
            np.sum(features.weights * features.transform.apply_to_errors(truth - one) ** 2)
            for one in held_out
        ]
        steps = int(np.argmin(losses))
        forecast = held_out[steps]
        domains = [
            (one.outputs, Domain.of(one.parameter, truth[:, one.outputs])) for one in task.instances.unknowns
        ]
        for outputs, domain in domains:
            forecast[:, outputs] = domain.clip(forecast[:, outputs])
        spread = Spread.fitted(features, forecast, truth - forecast)
        recent = slice(-max(len(truth) // 2, FEWEST_ERRORS) if in_date_order else 0, None)
        seen = forecast[recent], spread.of(features, forecast)[recent], truth[recent]
        errors = [(own, Errors.of(domain, *(one[:, own] for one in seen))) for own, domain in domains]
        return cls(next(islice(_models(task), steps, None)), spread, errors)

    def forecast(self, features: Features) -> Forecast:
        mean, spread = self._centre_and_spread(features)
        ends = [errors.range(mean[:, own], spread[:, own]) for own, errors in self.errors]
        return Forecast(mean, *(np.hstack(side) for side in zip(*ends, strict=True)))

    def draws(self, features: Features, count: int) -> Floats:
        """(count, rows, outputs) Return equally likely values of each number, from its lowest to its highest."""
        mean, spread = self._centre_and_spread(features)
        return np.dstack([errors.draws(mean[:, own], spread[:, own], count) for own, errors in self.errors])

    def _centre_and_spread(self, features: Features) -> tuple[Floats, Floats]:
        predicted = self.model.predict(features)
        mean = np.hstack([errors.domain.clip(predicted[:, own]) for own, errors in self.errors])
        return mean, self.spread.of(features, mean)


def _models(train: Task, with_trees: bool = True) -> Iterator[Model]:
    """Yield the ridge regression, and then that with more and more trees on top."""
    ridge = Ridge.of(train)
    yield (linear := ridge.fitted(ridge.best_penalty()))
    if with_trees:
        gradient, rng = squared_error(Scaling.for_model(train).scale), np.random.default_rng(0)
        forests = TREES.descend(TREES.on_top_of(linear, train), train, gradient, Schedule(0.01), rng)
        yield from islice(forests, TREES_PER_STEP, STEPS * TREES_PER_STEP + 1, TREES_PER_STEP)


def _cross_validated(task: Task) -> Floats:
    """Return out-of-fold predictions of every row, (models, rows, outputs), with folds of consecutive instances.

    The models are a ridge regression and, if the data suits trees, that with more and more trees on top.
    """
    rows, outputs = task.targets.shape
    with_trees = rows >= FEWEST_TREE_ROWS and outputs <= MOST_TREE_OUTPUTS
    predictions, instances = np.empty((1 + STEPS * with_trees, rows, outputs)), np.arange(len(task))
    for block in np.array_split(instances, min(FOLDS, len(task))):
        own, features = select(task.features.offsets, block)[0], task.features.take(block)
        for step, model in enumerate(_models(task.take(np.delete(instances, block)), with_trees)):
            predictions[step, own] = model.predict(features)
    return predictions
