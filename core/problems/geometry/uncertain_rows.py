"""The constraints that hold a predicted parameter ρ, each as g(z, ρ) <= 0."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.problems.solvers.program import CompiledModel


@dataclass(frozen=True)
class UncertainRows:
    """The constraints g <= 0 that hold a predicted parameter.

    Each g is a sum of terms, factor x variable x number. The numbers are a 1 and then the model's `Param`s.

    The model's helper variables, such as a shortage, count as 0. So g says by how much the decision itself fails.
    """

    params: Mapping[str, slice]  # where each `Param` is among the numbers
    constraints: Ints  # (terms,) numbered from 0
    factors: Floats  # (terms,)
    variables: Ints  # (terms,) positions in a 1 followed by the decision
    numbers: Ints  # (terms,)

    @classmethod
    def of(cls, compiled: CompiledModel, predicted: Collection[str]) -> Self:
        """Find the constraints of a compiled model that hold a `Param` named like a predicted parameter."""
        starts = np.cumsum([1, *compiled.params.values()])
        params = {name: slice(*starts[i : i + 2]) for i, name in enumerate(compiled.params)}
        is_predicted = np.zeros(starts[-1], dtype=bool)
        for name in params.keys() & predicted:
            is_predicted[params[name]] = True

        constraints, factors, variables, numbers = _terms(compiled)
        wanted = np.setdiff1d(constraints[is_predicted[numbers]], constraints[np.isinf(factors)])
        kept = np.isin(constraints, wanted)
        return cls(
            params, wanted.searchsorted(constraints[kept]), factors[kept], variables[kept], numbers[kept]
        )

    def vector(self, values: Mapping[str, np.ndarray]) -> Floats:
        """Join a 1 and each `Param`'s values into the vector of numbers, (numbers,)."""
        return np.concatenate([[1.0], *(np.ravel(values[name]) for name in self.params)])

    def excess(self, decision: Floats, numbers: Floats) -> Floats:
        """Return each constraint's g for a decision, (constraints,). It is above 0 where the constraint is broken."""
        return np.bincount(self.constraints, self._slopes(decision) * numbers[self.numbers]).astype(float)

    def gradient(self, decision: Floats, weights: Floats) -> Floats:
        """Return the gradient of weights·g in the numbers, (numbers,). It does not depend on them, as g is linear."""
        count = max(place.stop for place in self.params.values())
        return np.bincount(self.numbers, self._slopes(decision) * weights[self.constraints], count).astype(
            float
        )

    def greatest(self, numbers: Floats) -> Floats:
        """Return the greatest of the numbers that each constraint holds, or 0, (constraints,)."""
        greatest = np.zeros(self.constraints.max() + 1)
        np.maximum.at(greatest, self.constraints, numbers[self.numbers])
        return greatest

    def _slopes(self, decision: Floats) -> Floats:
        return self.factors * np.append(1.0, decision)[self.variables]


def _terms(compiled: CompiledModel) -> list[np.ndarray]:
    """List the terms of all the constraints.

    Row r gives constraint 2r, row - ceiling <= 0, and constraint 2r + 1, floor - row <= 0.
    """
    decision, entries = compiled.variables["decision"], compiled.entries.tocoo()
    columns = compiled.columns[entries.row]
    own = (decision.start <= columns) & (columns < decision.stop)
    rows, variables = compiled.rows[entries.row[own]], 1 + columns[own] - decision.start
    parts = []
    for odd, sign, side in ((0, 1.0, compiled.ceilings.tocoo()), (1, -1.0, compiled.floors.tocoo())):
        parts.append((2 * rows + odd, sign * entries.data[own], variables, entries.col[own]))
        parts.append((2 * side.row + odd, -sign * side.data, np.zeros_like(side.row), side.col))
    return [np.concatenate(part) for part in zip(*parts, strict=True)]
