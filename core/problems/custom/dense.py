"""A small model in the kernel's form: dense, scaled, minimising, and with a variable for each violation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.problems.custom.reading import LinearModel
from core.problems.solvers import branch_and_bound

MOST_ENTRIES = 20_000
# The kernel's tolerances are absolute. A model with a number below this, after its rows are scaled, goes to HiGHS.
SMALLEST = 1e-5


@dataclass(frozen=True)
class DenseModel:
    model: LinearModel
    units: Floats  # (rows,) what each row was divided by
    matrix: Floats  # (rows, variables + violations)
    violation_units: Floats  # (violations,)

    @classmethod
    def of(cls, model: LinearModel, soft_rows: int) -> Self | None:
        """Convert a model to the dense, scaled arrays that `branch_and_bound` takes.

        The first `soft_rows` constraints get variables for their violation. Returns None if the model is too
        large, or has numbers that are too small after scaling.
        """
        rows, variables = model.matrix.shape
        if (rows + 1) * (variables + 2 * soft_rows) > MOST_ENTRIES:
            return None
        matrix = model.matrix.toarray()
        units = np.ldexp(1.0, np.frexp(np.abs(matrix).max(axis=1))[1])
        matrix = matrix / units[:, None]
        sides = np.stack([model.floors, model.ceilings])[:, soft_rows:] / units[soft_rows:]
        if any(_tiny(numbers).any() for numbers in (matrix, model.lower, model.upper, sides)):
            return None
        short, over = (
            np.flatnonzero(np.isfinite(side[:soft_rows])) for side in (model.floors, model.ceilings)
        )
        violations = np.zeros((rows, len(short) + len(over)))
        violations[np.r_[short, over], np.arange(violations.shape[1])] = [1] * len(short) + [-1] * len(over)
        return cls(model, units, np.hstack([matrix, violations]), units[np.r_[short, over]])

    def solve(
        self, costs: Floats, rhs: Floats | None = None, penalty: Floats | None = None
    ) -> tuple[Floats, Bools]:
        """Solve a batch. Returns the variables' values, (instances, variables), and which are proven optimal.

        `costs` is (instances, variables). `rhs` (instances, n) replaces the right-hand sides of the first n
        constraints, and `penalty` (instances,) is the cost of each unit of violation.
        """
        model, (count, variables), violations = self.model, costs.shape, len(self.violation_units)
        penalties = np.outer(np.zeros(count) if penalty is None else penalty, self.violation_units)
        costs = np.hstack([-costs if model.maximise else costs, penalties])
        lower = np.tile(
            np.concatenate([model.lower, np.zeros(violations), model.floors / self.units]), (count, 1)
        )
        upper = np.tile(
            np.concatenate([model.upper, np.full(violations, np.inf), model.ceilings / self.units]),
            (count, 1),
        )
        imprecise = np.zeros(count, dtype=bool)
        if rhs is not None:
            sides = rhs / self.units[: rhs.shape[1]]
            imprecise |= _tiny(sides).any(axis=1)
            for bounds in (lower, upper):
                given = bounds[:, variables + violations :][:, : rhs.shape[1]]
                np.copyto(given, sides, where=np.isfinite(given))
        whole = np.concatenate([model.whole, np.zeros(violations, dtype=bool)])
        values, proven = branch_and_bound.optima(
            self.matrix, whole, costs, lower, upper, branch_and_bound.WORK_LIMIT
        )
        return values[:, :variables] + 0.0, proven & ~imprecise  # adding 0 turns -0 into 0


def _tiny(numbers: Floats) -> Bools:
    return (numbers != 0) & (np.abs(numbers) < SMALLEST)
