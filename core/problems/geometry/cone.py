"""The cone of the constraints that bind at a point. The point is optimal for exactly the gains in that cone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from core.arrays import Floats
from core.jit import njit

MOST_SWEEPS = 1_000
OVERSHOOT = 1.6  # each step goes this many times as far as is best for it alone, which takes far fewer sweeps
TOLERANCE = 1e-5  # a projection ends when no normal moves it by more than this share of the vector's length


@dataclass(frozen=True)
class Cone:
    """The cone that some constraints' normals span.

    The inequalities' weights are at least 0, and the equalities' are free.
    """

    normals: csr_array  # (normals, variables) of length 1, the inequalities' first
    inequalities: int
    middle: Floats  # (variables,) the mean of the inequalities' normals

    @classmethod
    def of(cls, inequalities: Floats, equalities: Floats) -> Self:
        middle = inequalities.sum(axis=0) / max(len(inequalities), 1)
        return cls(csr_array(np.vstack([inequalities, equalities])), len(inequalities), middle)

    def project(self, vector: Floats) -> Floats:
        """Return the point of the cone that is nearest to a vector."""
        rows = self.normals
        return vector - _remainder(vector, rows.indptr, rows.indices, rows.data, self.inequalities)


@njit(cache=True)
def _remainder(
    vector: np.ndarray, starts: np.ndarray, columns: np.ndarray, entries: np.ndarray, inequalities: int
) -> np.ndarray:
    """Return the vector minus its projection on a cone, by coordinate descent on the weights of its normals.

    `starts`, `columns` and `entries` hold the normals as a CSR matrix. The first `inequalities` weights stay
    >= 0.
    """
    remainder, weights = vector.copy(), np.zeros(len(starts) - 1)
    enough = TOLERANCE * np.sqrt((vector * vector).sum())
    for _ in range(MOST_SWEEPS):
        largest = 0.0
        for normal in range(len(weights)):
            step = 0.0
            for entry in range(starts[normal], starts[normal + 1]):
                step += OVERSHOOT * entries[entry] * remainder[columns[entry]]
            if normal < inequalities:
                step = max(step, -weights[normal])
            weights[normal] += step
            for entry in range(starts[normal], starts[normal + 1]):
                remainder[columns[entry]] -= step * entries[entry]
            largest = max(largest, abs(step))
        if largest <= enough:
            break
    return remainder
