"""A model as the built-in solver takes it: dense and scaled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.problems.custom.standard_form import Numbers, StandardForm, is_tiny
from core.problems.solvers import branch_and_bound

MOST_ENTRIES = 2_000_000


@dataclass(frozen=True)
class DenseModel:
    matrix: Floats  # (rows, variables + violations)
    whole: Bools
    units: Floats  # (variables + violations + rows,) of the scaled variables and rows

    @classmethod
    def of(cls, form: StandardForm) -> Self | None:
        """Scale each row's largest entry to about 1. Returns None for too large a model, or too small numbers."""
        (rows, width), variables = form.matrix.shape, len(form.model.variables)
        if (rows + 1) * width > MOST_ENTRIES:
            return None
        matrix = form.matrix.toarray()
        row_units = np.ldexp(1.0, np.frexp(np.abs(matrix[:, :variables]).max(axis=1))[1])
        units = np.r_[
            np.ones(variables), row_units @ np.abs(matrix[:, variables:])
        ]  # a violation has its row's
        matrix = matrix * units / row_units[:, None]
        return None if is_tiny(matrix).any() else cls(matrix, form.whole, np.r_[units, row_units])

    def solve(self, batch: Numbers, work_limit: float) -> tuple[Floats, Floats]:
        """Return the solutions, (instances, variables), and the work that proved each optimal, or else infinity."""
        lower, upper, units = (
            batch.lower / self.units,
            batch.upper / self.units,
            self.units[: len(self.whole)],
        )
        values, work = branch_and_bound.optima(
            self.matrix, self.whole, batch.costs * units, lower, upper, int(work_limit)
        )
        unproven = (work < 0) | (is_tiny(lower) | is_tiny(upper) | (lower > upper)).any(axis=1)
        return values * units + 0.0, np.where(unproven, np.inf, work)  # adding 0 turns -0 into 0
