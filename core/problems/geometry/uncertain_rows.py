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
        """Concatenate a 1 and the values of all the model's `Param`s, as the `numbers` for `excess`."""
        return np.concatenate([[1.0], *(np.ravel(values[name]) for name in self.params)])

    def excess(self, decision: Floats, numbers: Floats) -> Floats:
        """Return by how much a decision breaks each constraint, (constraints,). It is 0 or less where one holds.

        `numbers` are the parameters' values, from `vector`.
        """
        return np.bincount(self.constraints, self._slopes(decision) * numbers[self.numbers]).astype(float)

    def gradient(self, decision: Floats, weights: Floats) -> Floats:
        """Return the gradient of `weights @ excess(decision, numbers)` in `numbers`, (numbers,).

        The excess is linear in them, so their values are not needed.
        """
        count = max(place.stop for place in self.params.values())
        return np.bincount(self.numbers, self._slopes(decision) * weights[self.constraints], count).astype(
            float
        )

    def greatest(self, numbers: Floats) -> Floats:
        """Return, for each constraint, the greatest entry of `numbers` that its terms use, (constraints,).

        `numbers` is laid out as by `vector`. The result is never below 0.
        """
        greatest = np.zeros(self.constraints.max() + 1)
        np.maximum.at(greatest, self.constraints, numbers[self.numbers])
        return greatest

    def _slopes(self, decision: Floats) -> Floats:
        return self.factors * np.append(1.0, decision)[self.variables]


def _terms(compiled: CompiledModel) -> list[np.ndarray]:
    """Write every constraint as a sum of terms, factor x decision variable x parameter, that must be <= 0.

    Returns four arrays (terms,): the constraint, the factor, the variable and the parameter. The last two
    count from 1, with 0 for none. Row r gives constraint 2r, row - ceiling, and constraint 2r + 1, floor -
    row.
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
