"""Solving a model's instances with HiGHS, and counting its work in the built-in solver's units.

The counts rest on simplex iterations and not on time, so that they are the same on every machine.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.problems.custom.standard_form import Numbers, StandardForm, is_tiny
from core.problems.solvers.highs import PATIENCE, load, run, set_options, solve_program
from core.problems.solvers.optimality import TIME_LIMIT, NoOptimumError
from core.problems.solvers.program import cost_unit

# These look for good solutions early, which pays only in a solve that may be stopped before its proof.
WITHOUT_HEURISTICS = {
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_restart": False,
    "mip_pscost_minreliable": 2,
}
# What HiGHS takes to start and for an iteration, as the tableau entries that the built-in solver updates meanwhile.
MILP_START, MILP_ITERATION, MILP_NODE = 1e7, 2.5e5, 1e7
LP_START, LP_ITERATION, LP_ENTRY = 3e5, 2e4, 3
FEWEST_NODES = 10


@dataclass(frozen=True)
class ColdStart:
    """Solves each instance from the start."""

    form: StandardForm
    options: Mapping[str, float]

    def solve(self, one: Numbers) -> tuple[Floats, float] | None:
        """Return an instance's solution and its gap, or None if it has no optimum."""
        program, units = self.form.program(one).scaled()
        try:
            solution, gap = solve_program(program, TIME_LIMIT, np.full(len(units), np.nan), self.options)
        except NoOptimumError:
            return None
        return solution * units, gap

    def work(self, one: Numbers, limit: float) -> float:
        """Return the work that proves a MILP's optimum, or infinity if a search of about `limit` does not."""
        if limit < MILP_START:
            return np.inf
        highs = load(self.form.program(one).scaled()[0])
        nodes = FEWEST_NODES + int(limit / MILP_NODE)
        set_options(highs, {**self.options, "time_limit": TIME_LIMIT, "mip_max_nodes": nodes})
        return MILP_START + MILP_ITERATION * _iterations(highs)


class WarmStart:
    """Solves each instance of an LP from the optimal basis of one typical instance.

    That is closer than the last instance's basis, and earlier solves cannot change how a tie is broken.
    """

    def __init__(self, form: StandardForm, typical: Numbers) -> None:
        self.form, self._typical = form, typical
        self._units = np.concatenate(form.program(typical).units())
        self._idle: list[tuple[highspy.Highs, highspy.HighsBasis]] = []  # threads each take their own

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": []}

    def solve(self, one: Numbers) -> tuple[Floats, float] | None:
        """Return an instance's solution and its gap, or None if it has no optimum."""
        with self._holding(one) as highs:
            if is_tiny(np.array([one.lower, one.upper]) / self._units).any() or not _solved(highs):
                if highs.getModelStatus() == highspy.HighsModelStatus.kUnbounded:
                    return None
                return ColdStart(self.form, {}).solve(one)
            variables = slice(len(one.costs))
            solution = highs.getSolution().col_value * self._units[variables]
        return solution.clip(one.lower[variables], one.upper[variables]) + 0.0, 0.0

    def work(self, one: Numbers, limit: float) -> float:
        """Return the work that finds an instance's optimum, or infinity if `limit` is too little to start."""
        if limit < LP_START:
            return np.inf
        with self._holding(one) as highs:
            iterations = _iterations(highs)
        entries = LP_ENTRY * self.form.matrix.nnz
        return LP_START + (LP_ITERATION + entries) * iterations + 10 * entries

    @contextmanager
    def _holding(self, one: Numbers) -> Iterator[highspy.Highs]:
        """Lend a `Highs` that holds an instance and the typical basis, and remembers nothing else."""
        try:
            highs, basis = self._idle.pop()
        except IndexError:
            highs = load(self.form.program(self._typical).scaled()[0])
            _solved(highs)
            basis = highs.getBasis()
        count, rows = len(one.costs), len(one.lower) - len(one.costs)
        costs, places = one.costs * self._units[:count], np.arange(max(count, rows), dtype=np.int32)
        floors, ceilings = (side[count:] / self._units[count:] for side in (one.lower, one.upper))
        highs.clearSolver()
        highs.changeColsCost(count, places[:count], costs / cost_unit(np.abs(costs), np.zeros(0)))
        highs.changeRowsBounds(rows, places[:rows], floors, ceilings)  # type: ignore[attr-defined]
        if basis.valid:
            highs.setBasis(basis)
        set_options(highs, {"time_limit": highs.getRunTime() + PATIENCE})
        yield highs
        self._idle.append((highs, basis))


def _iterations(highs: highspy.Highs) -> float:
    """Run HiGHS, and count the iterations in which it proved an optimum. They are infinite if it did not."""
    return highs.getInfo().simplex_iteration_count if _solved(highs) else np.inf


def _solved(highs: highspy.Highs) -> bool:
    """Run HiGHS, and say whether it proved an optimum."""
    try:
        run(highs)
    except InputError:
        return False
    return highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
