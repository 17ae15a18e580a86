"""Stating a problem from arrays, solving it and measuring regret, for a training loop of your own."""

from typing import Any

from numpy.typing import ArrayLike

from core.arrays import Floats
from core.library.array_problem import ArrayProblem, require_problem
from core.library.array_shape import as_rows
from core.library.optima import batch_with_predictions
from core.library.user_input import finite_numbers

__all__ = ["ArrayProblem", "problem", "regret", "solve"]


def problem(template: str | None = None, *, past: ArrayLike | None = None, **keys: Any) -> ArrayProblem:
    """A template with its known parameters as numbers or arrays, or your own solver.

        problem("knapsack", weights=weights, capacity=20)
        problem(solve=best_tour, sense="minimise")

    `solve` takes one instance's coefficients and returns its decision. The objective is their dot product, unless
    `outcome(decision, true)` gives it. `past` has true values, for a template that estimates something from them.
    """
    return ArrayProblem.of(template, keys, past)


def solve(problem: ArrayProblem, predicted: ArrayLike, **known: Any) -> Floats:
    """(instances, items) The best decisions if `predicted` came true. Keywords replace known parameters."""
    values = finite_numbers(predicted, "'predicted'")
    built, instances = require_problem(problem).batch(values, known)
    parameters = built.admit(instances.assume(as_rows(values)))
    problem.check(built, parameters, list(instances.features.names))
    return built.solve(parameters).values.reshape(len(values), -1)


def regret(problem: ArrayProblem, predicted: ArrayLike, true: ArrayLike, **known: Any) -> Floats:
    """(instances,) How far deciding on `predicted` falls short of the best in hindsight."""
    batch, predictions = batch_with_predictions(require_problem(problem), predicted, true, known, {})
    _ = batch.optimum  # which checks the instances
    return batch.regret(predictions)
