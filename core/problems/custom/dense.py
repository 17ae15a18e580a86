"""A model as the built-in solver takes it: dense and scaled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.problems.custom.standard_form import Numbers, StandardForm, is_tiny
from core.problems.solvers import branch_and_bound

MOST_ENTRIES = 2_000_000
FEWEST_COUNTED = 30  # binaries


@dataclass(frozen=True)
class DenseModel:
    """A model's scaled matrix. With many binaries, it ends in a whole variable and a row that count those chosen.

    Branching on that count settles at once that 39.7 items cannot be packed, which single items do only by enumeration.
    """

    matrix: Floats  # (rows, variables + violations), and one more of each for the count
    whole: Bools
    units: Floats  # (variables + violations + rows,) of the scaled variables and rows, but for the count

    @classmethod
    def of(cls, form: StandardForm) -> Self | None:
        """Scale each row's largest entry to about 1. Returns None for too large a model, or too small numbers."""
        (rows, width), variables = form.matrix.shape, len(form.model.variables)
        if (rows + 1) * width > MOST_ENTRIES:
            return None
        matrix = form.matrix.toarray()
        row_units = np.ldexp(1.0, np.frexp(np.abs(matrix[:, :variables]).max(axis=1))[1])
        # A violation has the unit of its row.
        units = np.r_[np.ones(variables), row_units @ np.abs(matrix[:, variables:])]
        matrix = matrix * units / row_units[:, None]
        if is_tiny(matrix).any():
            return None
        whole, model = form.whole, form.model
        binary = np.pad(model.whole & (model.lower >= 0) & (model.upper <= 1), (0, width - variables))
        if binary.sum() >= FEWEST_COUNTED:
            matrix, whole = np.block([[matrix, np.zeros((rows, 1))], [binary, -1.0]]), np.r_[whole, True]
        return cls(matrix, whole, np.r_[units, row_units])

    def solve(self, batch: Numbers, work_limit: float) -> tuple[Floats, Floats]:
        """Return the solutions, (instances, variables), and the work that proved each optimal, or else infinity."""
        width = batch.costs.shape[1]
        costs, lower, upper = (
            batch.costs * self.units[:width],
            batch.lower / self.units,
            batch.upper / self.units,
        )
        if len(self.whole) > width:  # the count is free, and its row is 0
            costs, places = np.insert(costs, width, 0.0, axis=1), [width, len(self.units)]
            lower, upper = np.insert(lower, places, [-np.inf, 0], 1), np.insert(upper, places, [np.inf, 0], 1)
        values, work = branch_and_bound.optima(self.matrix, self.whole, costs, lower, upper, int(work_limit))
        unproven = (work < 0) | (is_tiny(lower) | is_tiny(upper) | (lower > upper)).any(axis=1)
        values = values[:, :width] * self.units[:width] + 0.0  # adding 0 turns -0 into 0
        return values, np.where(unproven, np.inf, work)
