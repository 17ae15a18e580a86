"""Ridge regression for every penalty at once, from one eigendecomposition of the normal equations."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.predictors.elimination import Elimination
from core.predictors.least_squares import NormalEquations
from core.predictors.network import Network
from core.predictors.scaling import Scaling

# In rows: a penalty of 100 pulls the slope of a standardised input halfway to 0 if there are 100 rows.
PENALTIES = 10.0 ** np.arange(6, -2.1, -0.5)
COST_OF_FREEDOM = (
    1.4  # plain cross-validation, with 1, now and then picks far too small a penalty (Kim and Gu 2004)
)


@dataclass(frozen=True)
class Spectrum:
    """The eigendecomposition of the normal equations, from which the ridge fit for any penalty is cheap."""

    directions: Floats  # (inputs, directions) the eigenvectors of X'X
    squares: Floats  # (directions, 1) its eigenvalues
    moments: Floats  # (directions, outputs) X'y in those directions

    @classmethod
    def of(cls, equations: NormalEquations) -> Self:
        if equations.is_wide:
            design, targets = equations.design()
            _, roots, across = np.linalg.svd(design, full_matrices=False)
            return cls(across.T, roots[:, None] ** 2, across @ (design.T @ targets))
        gram, moments = equations.summed()
        squares, directions = np.linalg.eigh(gram)
        return cls(directions, squares.clip(0)[:, None], directions.T @ moments)

    def slopes(self, penalty: float) -> Floats:
        return self.directions @ (self.moments / (self.squares + penalty))

    def explained(self, penalty: float) -> float:
        """Return by how much the ridge fit with this penalty lowers the residual sum of squares."""
        return np.sum(self.moments**2 * (self.squares + 2 * penalty) / (self.squares + penalty) ** 2)

    def freedom(self, penalty: float) -> float:
        return np.sum(self.squares / (self.squares + penalty))


@dataclass(frozen=True)
class Ridge:
    equations: NormalEquations
    solutions: Spectrum | Elimination

    @classmethod
    def of(cls, train: Task) -> Self:
        equations = NormalEquations.of(train.features, train.targets, Scaling.for_model(train))
        return cls(equations, Elimination.of(equations) or Spectrum.of(equations))

    def fitted(self, penalty: float) -> Network:
        return self.equations.network(self.solutions.slopes(penalty))

    def best_penalty(self) -> float:
        """Choose the penalty by generalised cross-validation (Golub, Heath and Wahba 1979), on the training rows."""
        weights = self.equations.weights
        total, rows = np.sum(weights * self.equations.targets**2), weights.sum() ** 2 / np.sum(weights**2)

        def score(penalty: float) -> float:
            explained = self.solutions.explained(penalty)
            freedom = COST_OF_FREEDOM * self.solutions.freedom(penalty) + 1
            return float((total - explained) / (rows - freedom) ** 2) if freedom < rows else np.inf

        return float(min(PENALTIES, key=score))
