"""A model in the form that solvers take: minimising, and with a variable for each violation."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from core.arrays import Bools, Floats
from core.problems.custom.reading import LinearModel
from core.problems.solvers.program import Program


def is_tiny(numbers: Floats) -> Bools:
    """Mark the scaled numbers that are too small for a solver's absolute tolerances."""
    return (numbers != 0) & (np.abs(numbers) < 1e-5)


class Numbers(NamedTuple):
    """What differs between a model's instances. For a batch, each array has a first axis of instances."""

    costs: Floats  # (variables,)
    lower: Floats  # (variables + rows,) the bounds on x, and then on matrix @ x
    upper: Floats

    def take(self, instances: int | slice) -> "Numbers":
        return Numbers(*(array[instances] for array in self))


@dataclass(frozen=True)
class StandardForm:
    model: LinearModel
    matrix: sparse.csr_array  # (rows, variables + violations)
    whole: Bools  # (variables + violations,)

    @classmethod
    def of(cls, model: LinearModel, soft_rows: int) -> Self:
        """Give the first `soft_rows` constraints a variable for each side that can be violated."""
        short, over = (
            np.flatnonzero(np.isfinite(side[:soft_rows])) for side in (model.floors, model.ceilings)
        )
        signs = np.r_[np.ones(len(short)), -np.ones(len(over))]
        places = np.r_[short, over], np.arange(len(signs))
        violations = sparse.csr_array((signs, places), shape=(len(model.rows), len(signs)))
        matrix = sparse.hstack([model.matrix, violations], format="csr")
        matrix.eliminate_zeros()
        return cls(model, matrix, np.r_[model.whole, np.zeros(len(signs), dtype=bool)])

    def numbers(self, costs: Floats, rhs: Floats | None, penalty: Floats | None) -> Numbers:
        """Write out a batch's costs and bounds.

        `costs` is (instances, variables). `rhs` (instances, n) replaces the right-hand sides of the first n
        constraints, and `penalty` (instances,) is the cost of each unit of violation.
        """
        model, (count, variables) = self.model, costs.shape
        violations = len(self.whole) - variables
        penalties = np.outer(np.zeros(count) if penalty is None else penalty, np.ones(violations))
        least = np.where(model.whole, np.ceil(model.lower - 1e-9), model.lower)
        most = np.where(model.whole, np.floor(model.upper + 1e-9), model.upper)
        lower = np.tile(np.concatenate([least, np.zeros(violations), model.floors]), (count, 1))
        upper = np.tile(np.concatenate([most, np.full(violations, np.inf), model.ceilings]), (count, 1))
        if rhs is not None:
            for bounds in (lower, upper):
                given = bounds[:, len(self.whole) :][:, : rhs.shape[1]]
                np.copyto(given, rhs, where=np.isfinite(given))
        return Numbers(np.hstack([-costs if model.maximise else costs, penalties]), lower, upper)

    def program(self, one: Numbers) -> Program:
        """Return one instance as HiGHS takes it."""
        entries, variables = self.matrix.tocoo(), len(self.whole)
        return Program(
            constant=-self.model.constant if self.model.maximise else self.model.constant,
            costs=one.costs,
            pairs=np.zeros((0, 2), dtype=np.int32),
            curvature=np.zeros(0),
            rows=entries.row,
            columns=entries.col,
            entries=entries.data,
            floors=one.lower[variables:],
            ceilings=one.upper[variables:],
            lower=one.lower[:variables],
            upper=one.upper[:variables],
            whole=self.whole,
        )
