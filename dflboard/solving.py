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
    """State an optimisation problem: a template with its known parameters, or your own solver.

    Args:
        template: A template's name, such as "knapsack". Leave it out to give your own solver.
        past: (instances, items) True values, for a template that estimates something from them, as "portfolio" does.
        **keys: The template's keys, with numbers and arrays in place of columns. For your own solver: `solve`, which
            takes one instance's coefficients and returns its decision, and `sense`, "minimise" or "maximise". The
            objective is the dot product of the two, unless a function `outcome(decision, true)` gives it.

    Returns:
        The problem, to pass to `solve`, `regret`, `torch.Loss` or `run_study`.

    Example:
        >>> import dflboard
        >>> knapsack = dflboard.problem("knapsack", weights=[2, 3, 4], capacity=5)
        >>> dflboard.solve(knapsack, [[3, 4, 6]]).tolist()
        [[1.0, 1.0, 0.0]]
        >>> cheapest = dflboard.problem(solve=lambda costs: costs == costs.min(), sense="minimise")
        >>> dflboard.solve(cheapest, [[3, 1, 2]]).tolist()
        [[0.0, 1.0, 0.0]]
    """
    return ArrayProblem.of(template, keys, past)


def solve(problem: ArrayProblem, predicted: ArrayLike, **known: Any) -> Floats:
    """Find the best decisions if the predictions came true.

    Args:
        problem: What `dflboard.problem` returned.
        predicted: (instances, items) The predictions, as an array or a tensor.
        **known: Other values of known parameters, for this call alone.

    Returns:
        (instances, variables) The decisions. Most templates have one variable per item.

    Example:
        >>> import dflboard
        >>> best_one = dflboard.problem("top_k", k=1)
        >>> dflboard.solve(best_one, [[1, 5, 3]]).tolist(), dflboard.solve(best_one, [[1, 5, 3]], k=2).tolist()
        ([[0.0, 1.0, 0.0]], [[0.0, 1.0, 1.0]])
    """
    values = finite_numbers(predicted, "'predicted'")
    built, instances = require_problem(problem).batch(values, known)
    parameters = built.admit(instances.assume(as_rows(values)))
    problem.check(built, parameters, list(instances.features.names))
    return built.solve(parameters).values.reshape(len(values), -1)


def regret(problem: ArrayProblem, predicted: ArrayLike, true: ArrayLike, **known: Any) -> Floats:
    """Measure how far deciding on the predictions falls short of the best decision in hindsight.

    Args:
        problem: What `dflboard.problem` returned.
        predicted: (instances, items) The predictions, as an array or a tensor.
        true: The true values, in the same shape.
        **known: Other values of known parameters, for this call alone.

    Returns:
        (instances,) The regret, in the objective's units. It is never below 0.

    Example:
        >>> import dflboard
        >>> dflboard.regret(dflboard.problem("top_k", k=1), predicted=[[1, 5, 3]], true=[[9, 2, 3]]).tolist()
        [7.0]
    """
    batch, predictions = batch_with_predictions(require_problem(problem), predicted, true, known, {})
    _ = batch.optimum  # which checks the instances
    return batch.regret(predictions)
