"""Solves a problem's exact model with HiGHS: an LP, a MILP or a convex QP."""

from collections.abc import Hashable, Mapping
from threading import Lock
from typing import Any, Protocol

import highspy
import numpy as np
from highspy import HighsModelStatus as Status

from core.arrays import Floats, Ints
from core.errors import InputError
from core.problems.batch import Decisions, Parameters
from core.problems.solvers.optimality import TIME_LIMIT, NoOptimumError, relative_gap
from core.problems.solvers.program import TOLERANCE, CompiledModel, Program

STRUCTURES_KEPT = 64
PATIENCE = 10 * TIME_LIMIT  # seconds to wait for a first feasible decision, even past the time limit
OPTIONS: dict[str, float | str] = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 0.0,
    "mip_feasibility_tolerance": TOLERANCE,
    "primal_feasibility_tolerance": TOLERANCE,
    "small_matrix_value": 1e-12,
    "mip_heuristic_run_feasibility_jump": False,  # it doubles the time of a small model
}
# With numbers in the millions, presolve can mistake a rounding error for a proof that there is no optimum.
SECOND_OPINION: dict[str, float | str] = {"presolve": "off", "mip_max_nodes": 10_000}
WITHOUT_OPTIMUM = {
    Status.kInfeasible: "infeasible",
    Status.kUnbounded: "unbounded",
    Status.kUnboundedOrInfeasible: "infeasible or unbounded",
}
_COMPILING = Lock()  # Pyomo is not safe for threads


class ModelSource(Protocol):
    """The part of a `Problem` that HiGHS needs."""

    def model(self, scenarios: Parameters) -> Any: ...
    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]: ...
    def structure(self, scenarios: Parameters) -> Hashable: ...


class Solver:
    """Solves a problem's model with HiGHS.

    Caches compiled models. Each solve gets a new `Highs`, so earlier solves cannot change how ties are broken.
    """

    def __init__(self, problem: ModelSource) -> None:
        self._problem = problem
        self._compiled: dict[Hashable, CompiledModel] = {}

    def solve(
        self,
        scenarios: Parameters,
        time_limit: float = TIME_LIMIT,
        start: Mapping[str, np.ndarray] | None = None,
    ) -> Decisions:
        """Find one instance's decision. `start` is a feasible solution, or part of one, by the variables' names."""
        with _COMPILING:
            compiled = self.compiled(scenarios)
        program, units = compiled.program(self._problem.coefficients(scenarios)).scaled()
        known = np.full(len(units), np.nan)
        for name, values in (start or {}).items():
            known[compiled.variables[name]] = np.ravel(values)
        solution, gap = solve_program(program, time_limit, known / units)
        decision = (solution * units)[compiled.variables["decision"]]
        return Decisions(decision, np.array([0, len(decision)]), np.array([gap]), np.zeros(1, dtype=bool))

    def compiled(self, scenarios: Parameters) -> CompiledModel:
        structure = self._problem.structure(scenarios)
        compiled = self._compiled.pop(structure, None)
        if compiled is None:
            from core.problems.solvers.compiler import compile_model

            compiled = compile_model(self._problem.model(scenarios))
        self._compiled[structure] = compiled  # the most recently used comes last
        if len(self._compiled) > STRUCTURES_KEPT:
            del self._compiled[next(iter(self._compiled))]
        return compiled


def solve_program(
    program: Program, time_limit: float, start: Floats, options: Mapping[str, float | str] = OPTIONS
) -> tuple[Floats, float]:
    """Solve a program with HiGHS. Returns the solution, (variables,), and its relative gap, which is 0 if optimal.

    `start` is a feasible solution, with NaN for the values that are not known. Large integer variables need a
    wider tolerance, which a big-M constraint could exploit. If one did, it is solved again with the usual
    tolerance.
    """
    tolerance = program.tolerance()
    if tolerance > TOLERANCE:
        wider: dict[str, float | str] = {
            **options,
            "mip_feasibility_tolerance": tolerance,
            "primal_feasibility_tolerance": tolerance,
        }
        try:
            solution, gap = _solve_once(program, time_limit, start, wider)
        except NoOptimumError as verdict:
            try:
                solution, gap = _solve_once(program, time_limit, start, wider | SECOND_OPINION)
            except InputError:
                raise verdict from None
        if program.is_feasible(solution):
            return solution, gap
    return _solve_once(program, time_limit, start, options)


def load(program: Program) -> highspy.Highs:
    highs = highspy.Highs()
    set_options(highs, OPTIONS)
    variables, constraints = len(program.costs), len(program.floors)
    arrays: tuple[np.ndarray, ...] = (
        program.costs,
        program.lower,
        program.upper,
        program.floors,
        program.ceilings,
        _starts(program.rows, constraints),
        program.columns,
        program.entries,
        _starts(program.pairs[:, 0], variables),
        np.ascontiguousarray(program.pairs[:, 1]),
        program.curvature,
        program.whole.astype(np.int32),
    )
    status = highs.passModel(
        variables,
        constraints,
        len(program.entries),
        len(program.curvature),
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.HessianFormat.kTriangular),
        int(highspy.ObjSense.kMinimize),
        float(program.constant),
        *arrays,
    )
    _checked(status)
    return highs


def run(highs: highspy.Highs) -> None:
    """Run HiGHS, and raise if it fails.

    It refuses to run on one thread if other code, as in a notebook, has already started it on several, so it then gets
    a second try.
    """
    status = highs.run()
    if status == highspy.HighsStatus.kError and highs.getModelStatus() == Status.kNotset:
        set_options(highs, {"threads": 0})  # 0 uses the threads that are there
        status = highs.run()
    if status == highspy.HighsStatus.kError:
        raise _no_decision(highs)


def _solve_once(
    program: Program, time_limit: float, start: Floats, options: Mapping[str, float | str]
) -> tuple[Floats, float]:
    """Run HiGHS on a program with these options. Returns the solution and its relative gap, or raises if none.

    `time_limit` stops only a MILP that has a solution. An LP, a QP or a MILP without one gets `PATIENCE`
    seconds at least.
    """
    highs, branches = load(program), program.whole.any()
    set_options(highs, options)
    if branches and len(columns := np.flatnonzero(~np.isnan(start))):
        _checked(highs.setSolution(len(columns), columns.astype(np.int32), start[columns].tolist()))
    set_options(highs, {"time_limit": float(time_limit if branches else max(time_limit, PATIENCE))})
    run(highs)
    if highs.getModelStatus() == Status.kTimeLimit and branches and not _has_solution(highs):
        set_options(highs, {"time_limit": time_limit + PATIENCE, "mip_max_improving_sols": 1})
        run(highs)
    status = highs.getModelStatus()
    if status in WITHOUT_OPTIMUM:
        raise NoOptimumError(f"The model is {WITHOUT_OPTIMUM[status]}.")
    if status != Status.kOptimal and not (branches and _has_solution(highs)):
        raise _no_decision(highs)
    solution = np.clip(highs.getSolution().col_value, program.lower, program.upper)
    solution = np.where(program.whole, np.round(solution), solution) + 0.0  # adding 0 turns -0 into 0
    if status == Status.kOptimal:
        return solution, 0.0
    info = highs.getInfo()
    return solution, relative_gap(info.objective_function_value, info.mip_dual_bound)


def _no_decision(highs: highspy.Highs) -> InputError:
    return InputError(
        f"HiGHS found no decision ({highs.modelStatusToString(highs.getModelStatus()).lower()}). "
        "Try a smaller problem, or one whose numbers are closer in size.",
        code="solver_failed",
    )


def _has_solution(highs: highspy.Highs) -> bool:
    return highs.getInfo().primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible


def _starts(sorted_lines: Ints, lines: int) -> Ints:
    return np.searchsorted(sorted_lines, np.arange(lines + 1)).astype(np.int32)


def set_options(highs: highspy.Highs, options: Mapping[str, float | str]) -> None:
    for name, value in options.items():
        _checked(highs.setOptionValue(name, value))


def _checked(status: highspy.HighsStatus) -> None:
    if status == highspy.HighsStatus.kError:
        raise InputError(
            "HiGHS refused the model. Look for numbers in it that are far too large.", code="solver_failed"
        )
