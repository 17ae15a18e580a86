"""Ridge regression with one category of very many levels, such as the products of a shop.

No row has two levels of one category, so their block of X'X is a diagonal matrix D. Eliminating it leaves a small
system in the other inputs and the intercept, the Schur complement:

    S = A + λ - C'(D + λ)⁻¹C,   where X'X = [A C'; C D]

An eigendecomposition would take time in the cube of the levels.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.predictors.least_squares import NormalEquations

FEWEST_LEVELS, MOST_OTHERS = 300, 500  # where elimination pays, although it is repeated for each penalty


@dataclass(frozen=True)
class Elimination:
    """A ridge solver that eliminates the largest category's block of X'X, so that a fit for any penalty is cheap."""

    many: Bools  # (inputs,) the levels of that category
    others: Floats  # (others + 1, others + 1) A, whose last input is the intercept
    cross: Floats  # (levels, others + 1) C. Its last column is D
    moments: Floats  # (inputs, outputs) X'y

    @classmethod
    def of(cls, equations: NormalEquations) -> Self | None:
        """Split the equations into blocks at the category with most levels.

        Return None where that would not pay: with under `FEWEST_LEVELS` such levels, or over `MOST_OTHERS` other
        inputs.
        """
        features, rows = equations.features, len(equations.targets)
        if features.levels < FEWEST_LEVELS:
            return None
        seen = (np.bincount(codes, minlength=features.levels + 1)[:-1] > 0 for codes in features.codes.T)
        many = np.append(np.zeros(numbers := features.numbers.shape[1], bool), max(seen, key=np.sum))
        if many.sum() < FEWEST_LEVELS or (~many).sum() > MOST_OTHERS:
            return None
        # Centring filled D with small numbers. With an intercept that is not penalised, it can be undone.
        gram, moments = equations.summed(~many[numbers:])
        means = np.append(np.zeros(numbers), equations.means[numbers:])
        centred = np.pad(gram, ((0, 0), (0, 1)))
        other_means = np.append(means[~many], 1.0)
        others = np.pad(centred[~many], ((0, 1), (0, 0))) + rows * np.outer(other_means, other_means)
        return cls(many, others, centred[many] + rows * np.outer(means[many], other_means), moments)

    def slopes(self, penalty: float) -> Floats:
        diagonal, ratios, inverse = self._factors(penalty)
        own, rest = self.moments[self.many], np.pad(self.moments[~self.many], ((0, 1), (0, 0)))
        others = inverse @ (rest - ratios.T @ own)
        slopes = np.empty_like(self.moments)
        slopes[~self.many], slopes[self.many] = others[:-1], own / diagonal - ratios @ others
        return slopes

    def explained(self, penalty: float) -> float:
        slopes = self.slopes(penalty)
        return float(np.sum(slopes * (self.moments + penalty * slopes)))

    def freedom(self, penalty: float) -> float:
        """Return the fit's degrees of freedom: the number of inputs, less λ times the trace of (X'X + λ)⁻¹."""
        diagonal, ratios, inverse = self._factors(penalty)
        trace = np.trace(inverse[:-1, :-1]) + np.sum(1 / diagonal) + np.sum(ratios @ inverse * ratios)
        return len(self.many) - penalty * trace

    def _factors(self, penalty: float) -> tuple[Floats, Floats, Floats]:
        """Return the factors that solve the ridge equations for a penalty λ: D + λ as a column, (D + λ)⁻¹C and S⁻¹.

        D is the large category's diagonal block of X'X, C its products with the other inputs, and S the Schur
        complement.
        """
        diagonal = self.cross[:, -1:] + penalty
        ratios, penalties = self.cross / diagonal, np.append(np.full(len(self.others) - 1, penalty), 0.0)
        return diagonal, ratios, np.linalg.inv(self.others + np.diag(penalties) - self.cross.T @ ratios)
