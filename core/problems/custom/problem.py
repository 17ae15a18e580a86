"""Solves and scores the user's own LP or MILP."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Arrays, Bools, Floats, Ints
from core.errors import InputError, Key, Location, Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.custom.reading import LinearModel
from core.problems.custom.solver import LEAST_WORK, RACES, Choice, ModelSolver
from core.problems.custom.standard_form import Numbers, StandardForm
from core.problems.problem import Problem, PyomoModel
from core.problems.solvers.optimality import TIME_LIMIT, NoOptimumError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CHUNK = 200_000  # costs and bounds that are written out at a time
GIVEN = "objective", "rhs", "penalty"  # the parameters that data can give
SAMPLED = "sampled_"  # before a parameter's name, among what the template has learned
CHOICE = "solver"  # there too, once a run has held the races


@dataclass(eq=False)
class CustomProblem(Problem):
    """Solves and scores the user's own LP or MILP.

    The parameter `objective` gives the costs of the model's first variables, and `rhs` the right-hand sides
    of its first constraints.
    """

    linear: LinearModel
    items: int  # how many variables `objective` covers
    soft_rows: int  # how many rows may be violated at the penalty: those of `rhs` if it is predicted
    learned: Arrays  # see `Custom.learn`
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
        decisions, unsolved = self._solve_where_possible(parameters)
        for instance in np.flatnonzero(unsolved).tolist():
            decisions.put(instance, self._fallback(parameters.take([instance])))
        return decisions

    def _by_highs(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        try:
            return self.highs.solve(scenarios, time_limit)
        except NoOptimumError:
            return self._fallback(scenarios.take([0]))

    def _fallback(self, one: Parameters) -> Decisions:
        """Decide an instance that is infeasible or unbounded for the training part's mean values instead."""
        usual = one.changed(**self.learned)
        decisions, unsolved = self._solve_where_possible(usual)
        if unsolved[0]:
            decisions = self.highs.solve(usual)  # which raises, and says why
        return replace(decisions, fell_back=np.ones(1, dtype=bool))

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        """Refuse a model that has no feasible decision for some instance.

        It is solved with no objective, which is far quicker than finding the optimum, and so needs no race.
        """
        file = self.linear.file
        no_objective = replace(self.linear, costs=np.zeros_like(self.linear.costs))
        feasibility = CustomProblem(no_objective, 0, self.soft_rows, {CHOICE: np.array([LEAST_WORK, True])})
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
        if not len(among):
            return None
        _, unsolved = self._solve_where_possible(parameters.take(among))
        return next(iter(among[unsolved].tolist()), None)

    @cached_property
    def _form(self) -> StandardForm:
        return StandardForm.of(self.linear, self.soft_rows)

    def settled(self) -> Arrays:
        return {CHOICE: np.array(self._choice, dtype=float)}

    @cached_property
    def _samples(self) -> Numbers:
        """The training part's samples. Where there are none, the file's own numbers stand in."""
        moves = np.random.default_rng(0).uniform(0.8, 1.2, (1 + RACES, self.items))
        samples = {"objective": moves * self.linear.costs[: self.items], "penalty": np.ones(1 + RACES)}
        samples |= {name: self.learned[SAMPLED + name] for name in GIVEN if SAMPLED + name in self.learned}
        return self._numbers(Parameters(np.arange(2 + RACES), {}, samples))

    @cached_property
    def _choice(self) -> Choice:
        if CHOICE in self.learned:
            return Choice(*self.learned[CHOICE])
        return Choice.by_racing(self._form, self._samples)

    @cached_property
    def _solver(self) -> ModelSolver:
        return ModelSolver.of(self._form, self._samples, self._choice)

    def _solve_where_possible(self, parameters: Parameters) -> tuple[Decisions, Bools]:
        """Solve a batch, and say which of its instances have no optimum, (instances,)."""
        count, variables = len(parameters), len(self.linear.variables)
        chunks = parameters.split(1 + count * (variables + len(self.linear.rows)) // CHUNK)
        solved = [self._solver.solve(self._numbers(chunk)) for chunk in chunks]
        values, gaps, unsolved = map(np.concatenate, zip(*solved, strict=True))
        offsets = variables * np.arange(count + 1)
        return Decisions(values[:, :variables].ravel(), offsets, gaps, np.zeros_like(unsolved)), unsolved

    def _numbers(self, parameters: Parameters) -> Numbers:
        rhs = _sides(parameters) if "rhs" in parameters else None
        penalty = parameters["penalty"].ravel() if self.soft_rows else None
        return self._form.numbers(self._costs(parameters), rhs, penalty)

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


def samples_of(train: Parameters) -> Arrays:
    """Return each parameter's mean, and below it the values of `RACES` instances from all over the training part."""
    spread = train.take(np.linspace(0, len(train) - 1, RACES).astype(np.int64))
    return {
        SAMPLED + name: np.vstack([train.mean(name), spread[name].reshape(RACES, -1)])
        for name in GIVEN
        if name in train
    }


def _sides(parameters: Parameters) -> Floats:
    """Return the right-hand sides as (instances, rows), whether the data has them by instance or by item."""
    return parameters["rhs"].reshape(len(parameters), -1)
