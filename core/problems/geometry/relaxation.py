"""One instance's linear relaxation: maximise gains·x where floors <= rows x <= ceilings."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from core.arrays import Bools, Floats
from core.errors import InputError
from core.options import limits
from core.problems.batch import Parameters
from core.problems.problem import Problem
from core.problems.solvers.highs import solve_program
from core.problems.solvers.optimality import TIME_LIMIT
from core.problems.solvers.program import Program

CLOSE = 1e-7  # a constraint binds if it has less room than this share of the size of its terms
ROUNDING = 1e-11  # or than this share of the greatest variable, since its own terms may all be 0


@dataclass(frozen=True)
class Relaxation:
    program: Program  # without whole variables
    rows: Floats  # (constraints, variables) of length 1 or 0. The variables' bounds are the last rows
    floors: Floats  # (constraints,)
    ceilings: Floats
    decision: Bools  # (variables,) those that are the problem's decision. The others are the model's helpers
    # For any coefficients c of the objective, the gains are `known + slopes @ c`.
    slopes: csr_array  # (variables, coefficients)
    known: Floats  # (variables,)

    @classmethod
    def of(cls, problem: Problem, instance: Parameters, objective: str) -> Self:
        """Build the LP relaxation of one instance's model. `objective` names the parameter with its coefficients.

        If the model has integer variables, and no auxiliary variable has a cost, the auxiliary ones and their
        constraints are dropped. They only state a rule such as that a tour has no subtours, and would
        multiply the vertices.
        """
        program, known, slopes = _with_gains(problem, instance, objective)
        decision = np.zeros(len(known), dtype=bool)
        decision[problem.highs.compiled(instance).variables["decision"]] = True
        if program.whole.any() and not (known[~decision].any() or slopes[~decision].nnz):
            program, known, slopes = _restricted(program, decision), known[decision], slopes[decision]
            decision = decision[decision]
        limits.SOLVER_FREE.check(len(known), f"The problem's model, with {len(known):,} variables,")

        rows = np.vstack([np.zeros((len(program.floors), len(known))), np.eye(len(known))])
        rows[program.rows, program.columns] = program.entries
        lengths = np.linalg.norm(rows, axis=1)
        lengths[lengths == 0] = 1.0
        floors = np.append(program.floors, program.lower) / lengths
        ceilings = np.append(program.ceilings, program.upper) / lengths
        program = replace(program, whole=np.zeros_like(decision))
        return cls(program, rows / lengths[:, None], floors, ceilings, decision, slopes, known)

    def optimum(self) -> Floats:
        """Return an optimal vertex, (variables,)."""
        scaled, units = self.program.scaled()
        return solve_program(scaled, TIME_LIMIT, np.full(len(units), np.nan))[0] * units

    def binding(self, point: Floats) -> tuple[Bools, Bools]:
        """Find the rows that are at their floor at a point, and those at their ceiling, as two masks (constraints,)."""
        levels, sizes = self.rows @ point, np.abs(point)
        close = CLOSE * (np.abs(self.rows) @ sizes) + ROUNDING * sizes.max()
        return levels - self.floors <= close, self.ceilings - levels <= close

    def fingerprint(self, vertex: Floats) -> bytes:
        """Return a key for a cache, which is equal for the same vertex of the same constraints."""
        program = self.program
        arrays = (
            program.rows,
            program.columns,
            program.entries,
            self.floors,
            self.ceilings,
            *self.binding(vertex),
        )
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).digest()

    def normals(self, point: Floats) -> tuple[Floats, Floats]:
        """Return the normals of the inequalities that bind at a point, pointing outwards, and those of the equalities.

        Each array is (normals, variables).
        """
        at_floor, at_ceiling = self.binding(point)
        outwards = np.vstack([-self.rows[at_floor & ~at_ceiling], self.rows[at_ceiling & ~at_floor]])
        return outwards[outwards.any(axis=1)], self.rows[at_floor & at_ceiling & self.rows.any(axis=1)]


def _with_gains(problem: Problem, instance: Parameters, objective: str) -> tuple[Program, Floats, csr_array]:
    """Express the objective, as gains to maximise, as `known + slopes @ c` in the parameter c named `objective`.

    Returns the instance's program, `known` (variables,) and `slopes` (variables, coefficients), which are
    found by trying out some c. The program's constraints are those for a positive c, since a model may rule
    out what it knows to be useless.
    """
    compiled, true = problem.highs.compiled(instance), instance[objective]

    def program(coefficients: Floats) -> Program:
        changed = instance.changed(**{objective: coefficients.reshape(true.shape)})
        return compiled.program(problem.coefficients(changed))

    ones = np.full(true.size, np.abs(true).max() or 1.0)
    known, positive, real = -program(0 * ones).costs, program(ones), program(true)
    rise = -positive.costs - known
    variables = np.flatnonzero(rise)
    numbered = -program(ones * np.arange(1, true.size + 1)).costs - known
    columns = (numbered[variables] / rise[variables]).round().astype(int).clip(1, true.size) - 1
    slopes = csr_array((rise[variables] / ones[0], (variables, columns)), shape=(len(known), true.size))
    gains = known + slopes @ true.ravel()
    if (np.abs(gains + real.costs) > CLOSE * np.abs(gains).max())[real.lower < real.upper].any():
        raise InputError(
            f"A variable's cost in the problem's model must depend on at most one of the {objective}.",
            code="bad_model",
        )
    return replace(positive, costs=-gains), known, slopes


def _restricted(program: Program, variables: Bools) -> Program:
    """Return a program with only the marked variables, and only the constraints that hold no other variable."""
    rows = np.bincount(program.rows, ~variables[program.columns], len(program.floors)) == 0
    entries = rows[program.rows]
    return replace(
        program,
        costs=program.costs[variables],
        rows=(rows.cumsum() - 1)[program.rows[entries]].astype(np.int32),
        columns=(variables.cumsum() - 1)[program.columns[entries]].astype(np.int32),
        entries=program.entries[entries],
        floors=program.floors[rows],
        ceilings=program.ceilings[rows],
        lower=program.lower[variables],
        upper=program.upper[variables],
        whole=program.whole[variables],
    )
