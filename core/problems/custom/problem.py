"""Solves and scores the user's own LP or MILP."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Arrays, Bools, Floats, Ints
from core.errors import InputError, Key, Location, Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.custom.dense import DenseModel
from core.problems.custom.reading import LinearModel
from core.problems.problem import Problem, PyomoModel
from core.problems.solvers.optimality import TIME_LIMIT, NoOptimumError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CHUNK = 1_024  # instances whose costs and bounds are written out at a time


@dataclass(eq=False)
class CustomProblem(Problem):
    """Solves and scores the user's own LP or MILP.

    The parameter `objective` gives the costs of the model's first variables, and `rhs` the right-hand sides
    of its first constraints.
    """

    linear: LinearModel
    items: int  # how many variables `objective` covers
    soft_rows: int  # how many rows may be violated at the penalty: those of `rhs` if it is predicted
    means: Arrays  # of the predicted parameters in the training part
    thread_safe = True

    def __post_init__(self) -> None:
        self.maximise = bool(self.linear.maximise)

    def variables(self) -> tuple[str, ...] | None:
        return None if self.items == len(self.linear.variables) else self.linear.variables

    def slope(self, decisions: Decisions) -> Floats:
        return decisions.values.reshape(len(decisions.gap), -1)[:, : self.items].ravel()

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        values = decisions.values.reshape(len(truth), -1)
        objective = (values * self._costs(truth)).sum(axis=1) + self.linear.constant
        if not self.soft_rows:
            return Outcome(objective, decisions.fell_back)
        violation = self._violation(values, _sides(truth))
        objective -= (1.0 if self.maximise else -1.0) * truth["penalty"] * violation
        return Outcome(objective, decisions.fell_back | (violation > 0))

    def model(self, scenarios: Parameters) -> PyomoModel:
        from core.problems.custom.model import penalised_model

        given_rows = _sides(scenarios).shape[1] if "rhs" in scenarios else 0
        return penalised_model(self.linear, given_rows, self.soft_rows, len(scenarios))

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {**super().coefficients(scenarios), "costs": self._costs(scenarios).mean(axis=0)}

    def solve(self, parameters: Parameters) -> Decisions:
        if self._dense is None:
            return self.solve_with_highs(parameters)
        decisions = self._by_kernel(parameters)
        return self._finish_with_highs(parameters, decisions, decisions.gap == 0)

    def _by_highs(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """Solve one instance with HiGHS.

        If it is infeasible or unbounded, solve it for the training part's mean values instead, and set
        `fell_back`.
        """
        try:
            return self.highs.solve(scenarios, time_limit)
        except NoOptimumError:
            usual = scenarios.take([0]).changed(**self.means)
            return replace(self.highs.solve(usual, time_limit), fell_back=np.ones(1, dtype=bool))

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        """Refuse a model that has no feasible decision for some instance.

        It is solved with no objective, which is far quicker than finding the optimum.
        """
        file = self.linear.file
        feasibility = CustomProblem(
            replace(self.linear, costs=np.zeros_like(self.linear.costs)), 0, self.soft_rows, {}
        )
        varies = "rhs" in parameters and not self.soft_rows
        distinct = np.sort(np.unique(_sides(parameters), axis=0, return_index=True)[1]) if varies else [0]
        if (instance := feasibility._without_optimum(parameters, distinct)) is not None:
            where = f" with the right-hand sides of instance '{instances[instance]}'" if varies else ""
            raise InputError(
                Location(file),
                f" is infeasible{where}: no decision meets all its rows and bounds. Loosen one of them.",
                code="no_optimum",
            )
        return []

    def check_truth(self, truth: Parameters, instances: Sequence[str]) -> None:
        """Refuse true values that make the model unbounded.

        A feasible MILP is unbounded exactly if its LP relaxation is. That needs an infinite bound on a variable.
        """
        gains = self._costs(truth) * (1.0 if self.maximise else -1.0)
        open_ended = ((gains > 0) & np.isinf(self.linear.upper)) | ((gains < 0) & np.isinf(self.linear.lower))
        relaxed = replace(self, linear=replace(self.linear, whole=np.zeros_like(self.linear.whole)))
        if (instance := relaxed._without_optimum(truth, np.flatnonzero(open_ended.any(axis=1)))) is not None:
            cure = ("Raise ", Key("penalty"), ", bound") if self.soft_rows else ("Bound",)
            raise InputError(
                Location(self.linear.file),
                f" is unbounded for instance '{instances[instance]}': its objective can "
                f"{'rise' if self.maximise else 'fall'} without end. ",
                *cure,
                " the variables, or check ",
                Key("sense"),
                ".",
                code="no_optimum",
            )

    def _without_optimum(self, parameters: Parameters, among: Ints | list[int]) -> int | None:
        """Return the first of these instances that is infeasible or unbounded, if any is."""
        among = np.asarray(among, dtype=np.int64)
        if self._dense is not None and len(among):
            among = among[self._by_kernel(parameters.take(among)).gap > 0]
        for instance in among:
            try:
                self.highs.solve(parameters.take([instance]))
            except NoOptimumError:
                return int(instance)
        return None

    @cached_property
    def _dense(self) -> DenseModel | None:
        return DenseModel.of(self.linear, self.soft_rows)

    def _by_kernel(self, parameters: Parameters) -> Decisions:
        """Solve a batch with our own dense branch and bound.

        The gap is 1 for an instance that is not proven optimal.
        """
        assert self._dense is not None
        count, variables = len(parameters), len(self.linear.variables)
        values, proven = np.empty((count, variables)), np.empty(count, dtype=bool)
        costs, given = self._costs(parameters), dict(parameters.per_instance)
        if "rhs" in parameters:
            given["rhs"] = _sides(parameters)
        for start in range(0, count, CHUNK):
            chunk = slice(start, start + CHUNK)
            sides = {name: given[name][chunk] for name in ("rhs", "penalty") if name in given}
            values[chunk], proven[chunk] = self._dense.solve(costs[chunk], **sides)
        return Decisions(
            values.ravel(), variables * np.arange(count + 1), 1.0 - proven, np.zeros_like(proven)
        )

    def _costs(self, parameters: Parameters) -> Floats:
        """Return the objective's coefficients, (instances, variables).

        Those of the first `items` variables come from the data, and the rest from the model file.
        """
        costs = np.tile(self.linear.costs, (len(parameters), 1))
        if self.items:
            costs[:, : self.items] = parameters["objective"].reshape(len(parameters), -1)
        return costs

    def _violation(self, values: Floats, sides: Floats) -> Floats:
        """Return each instance's total violation of the constraints that may fail at a penalty, (instances,).

        `values` are the decisions, and `sides` the true right-hand sides. Rounding errors count as 0.
        """
        matrix, floored, capped = self._soft
        excess = (matrix @ values.T).T - sides
        violation = np.maximum(excess * capped, -excess * floored)
        size = (abs(matrix) @ np.abs(values).T).T + np.abs(sides)
        return np.where(violation > 1e-9 * size, violation, 0.0).sum(axis=1)

    @cached_property
    def _soft(self) -> tuple["csr_array", Bools, Bools]:
        soft = self.linear.with_rows(np.arange(self.soft_rows))
        return soft.matrix, np.isfinite(soft.floors), np.isfinite(soft.ceilings)


def _sides(parameters: Parameters) -> Floats:
    """Return the right-hand sides as (instances, rows), whether the data has them by instance or by item."""
    return parameters["rhs"].reshape(len(parameters), -1)
