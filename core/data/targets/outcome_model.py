"""The ridge regression that predicts a trial's outcomes, so that its scores are less noisy.

It gives what scikit-learn's `Ridge` does, whose import takes longer than preparing a trial of 100,000 people.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Floats


@dataclass(frozen=True)
class OutcomeModel:
    """A weighted sum of the columns of a `design_matrix`, which may be dense or sparse."""

    slopes: Floats  # (columns,)
    intercept: float

    @classmethod
    def fitted(cls, design: Any, outcomes: Floats, penalty: float) -> Self:
        """Solve the centred normal equations by conjugate gradients, which keep a sparse design sparse."""
        from scipy.sparse.linalg import LinearOperator, cg

        design, mean = design.astype(np.float64), float(outcomes.mean())
        means, gram = design.mean(axis=0), design.T @ design

        def times(slopes: Floats) -> Floats:
            return gram @ slopes - len(outcomes) * (means @ slopes) * means + penalty * slopes

        slopes, _ = cg(LinearOperator(gram.shape, times), design.T @ (outcomes - mean), rtol=1e-12)
        return cls(slopes, mean - float(means @ slopes))

    def predict(self, design: Any) -> Floats:
        return design @ self.slopes + self.intercept
