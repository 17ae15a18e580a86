"""A method's loss in NumPy, for the user's own training loop. `dflboard.torch.Loss` wraps it for torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.data.instances import Features
from core.data.task import Task
from core.errors import InputError, listing, suggestion
from core.library.array_problem import ArrayProblem, require_problem
from core.library.optima import OptimumCache, batch_with_predictions
from core.methods.loop import Evaluator, GradientMethod, Training
from core.methods.method import Situation
from core.methods.registry import METHODS
from core.options.validation import explained
from core.predictors.policy import Model
from core.predictors.scaling import Scaling


class BatchLoss:
    """Computes a method's loss and gradient, one batch at a time.

    It never sees the whole training set, so the first batch sets the unit of options such as `noise`. A `seed` that
    is a function is called at that batch.
    """

    def __init__(
        self, name: str, problem: ArrayProblem, options: Mapping[str, Any], seed: int | Callable[[], int]
    ) -> None:
        self.problem = require_problem(problem)
        self.method = batchwise_method(name, options, Situation(problem.template))
        if not callable(seed) and (type(seed) is not int or seed < 0):
            raise InputError(f"'seed' must be a whole number of at least 0, not {seed!r}.", code="bad_option")
        self._seed = seed
        self._optima: OptimumCache = {}
        self._evaluators: dict[tuple[bool, int, int], Evaluator] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the loss without its evaluators, which are closures. A copy makes them again."""
        return vars(self) | {"_evaluators": {}}

    def __call__(
        self, predicted: Any, true: Any, known: Mapping[str, Any], trains: bool
    ) -> tuple[Floats, Floats]:
        """Return each instance's loss, (instances,), and the gradient in the predictions, shaped as by `as_rows`.

        Calls with `trains` false keep their own state, so that no validation data reaches training's cache of
        solutions.
        """
        if callable(self._seed):
            self._seed = self._seed()
        batch, predictions = batch_with_predictions(self.problem, predicted, true, known, self._optima)
        _ = batch.optimum  # which checks new instances before any solve
        if (key := (trains, batch.instances.known.sizes[0], predictions.shape[1])) not in self._evaluators:
            self.method.check(batch.instances)
            method = self.method.model_copy(update={"batch_size": len(batch)})
            self._evaluators[key] = method.evaluator(first_training(batch, predictions, self._seed))
        gradient, value = self._evaluators[key](batch, predictions)
        return value(), gradient


def first_training(batch: Task, predictions: Floats, seed: int) -> Training:
    """Make the `Training` from which a method sets up its loss, with one batch as the training part."""
    scaling = Scaling.of(batch)
    start = _FirstPredictions(scaling.centre, scaling.scale, predictions)
    return Training(batch, scaling, start, np.random.default_rng(seed), lambda step: None)


@dataclass(frozen=True)
class _FirstPredictions(Model):
    """A stand-in for the user's network, which returns its predictions for the first batch."""

    predictions: Floats

    def standardised(self, features: Features) -> Floats:
        return (self.predictions - self.centre) / self.scale


def batchwise_method(name: str, options: Mapping[str, Any], situation: Situation) -> GradientMethod:
    """Return the method of this name with these options, for use as a loss on one batch at a time.

    Refuses a method that does not fit the problem, is no loss, or needs the inputs or a pass over the data
    first.
    """

    def fitting() -> list[str]:
        kinds = (kind for kind in METHODS.values() if issubclass(kind, GradientMethod))
        return [kind.name for kind in kinds if not kind.objection(situation) and _is_batchwise(kind)]

    def refusal(reason: str) -> InputError:
        return InputError(
            f"The method '{name}' {reason}. These are losses for it: {listing(fitting(), most=24)}.",
            code="not_applicable",
        )

    if not isinstance(name, str):
        raise InputError('Give the method\'s name first, as in Loss("spo+", problem).', code="missing_option")
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. {suggestion(name, fitting())}", code="unknown_name")
    kind = METHODS[name]
    if objection := kind.objection(situation):
        raise refusal(f"does not fit this problem: {objection}")
    if not issubclass(kind, GradientMethod):
        raise refusal("is a whole way to fit and not a loss, so use run_study to try it on this problem")
    for key in options.keys() & GradientMethod.model_fields.keys():
        raise InputError(
            f"'{key}' belongs to run_study's training loop, and not to a loss. Leave it out.",
            code="bad_option",
        )
    own = [key for key in kind.model_fields if key not in GradientMethod.model_fields]
    for key in options.keys() - set(own):
        advice = suggestion(key, [*own, "reduction", "seed"])
        raise InputError(f"The loss '{name}' has no option '{key}'. {advice}", code="unknown_name")
    with explained():
        method = kind.model_validate(dict(options)).resolved(situation)
    if not method.batchwise:
        cause = "with these options needs" if _is_batchwise(kind) else "needs"
        raise refusal(
            f"{cause} the inputs or a pass over the data first, so use run_study to try it on this problem"
        )
    return method


def _is_batchwise(kind: type[GradientMethod]) -> bool:
    return kind.model_construct().batchwise
