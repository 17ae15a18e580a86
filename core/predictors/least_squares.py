"""Least squares with an intercept, in closed form.

One-hot and collinear inputs leave many solutions. This gives the one of least norm, so that a new category is
predicted from its other inputs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Bools, Floats
from core.data.instances import Features
from core.predictors.network import Network
from core.predictors.scaling import Scaling

RIDGE = 1e-10  # relative to the largest input's sum of squares: below it a direction counts as collinear
REFINEMENTS = 6
CHUNK = 2**18  # the most inputs that are copied at once


def least_squares(features: Features, targets: Floats, scaling: Scaling) -> Network:
    """Fit a linear model to `targets` (rows, outputs), which `scaling` standardises."""
    equations = NormalEquations.of(features, targets, scaling)
    if not equations.is_wide:
        return equations.network(_least_norm(*equations.summed(), len(targets)))
    design, wanted = equations.design()  # b = X'a with XX'a = y is the smaller system
    return equations.network(design.T @ (np.linalg.pinv(design @ design.T, RIDGE, hermitian=True) @ wanted))


@dataclass(frozen=True)
class NormalEquations:
    """X'X b = X'y, for weighted rows of centred inputs X, numbers first and then one-hot categories."""

    features: Features
    scaling: Scaling
    weights: Floats  # (rows, 1) with a mean of 1
    means: Floats  # (inputs,)
    targets: Floats  # (rows, outputs) standardised, less the intercept
    intercept: Floats  # (outputs,)

    @classmethod
    def of(cls, features: Features, targets: Floats, scaling: Scaling) -> Self:
        weights, codes, rows = features.weights, features.codes, len(targets)
        counts = np.zeros(features.levels)
        for column in codes.T:
            counts += np.bincount(column, weights[:, 0], features.levels + 1)[:-1]
        targets = features.transform.apply(targets) - scaling.centre
        targets /= scaling.scale  # in place, since a retailer's history has millions
        numbers, intercept = features.transform.mean(features.numbers), features.transform.mean(targets)
        targets -= intercept
        return cls(features, scaling, weights, np.append(numbers, counts / rows), targets, intercept)

    @property
    def is_wide(self) -> bool:
        """Whether there are more inputs than rows."""
        return len(self.targets) < len(self.means)

    def network(self, slopes: Floats) -> Network:
        """Make the linear model that has these slopes, (inputs, outputs), and the matching intercept."""
        numbers, scaling = self.features.numbers.shape[1], self.scaling
        table = np.vstack([slopes[numbers:], np.zeros(slopes.shape[1])])
        bias = self.intercept - self.means @ slopes
        return Network(scaling.centre, scaling.scale, table, (slopes[:numbers],), (bias,))

    def summed(self, levels: Bools | None = None) -> tuple[Floats, Floats]:
        """Return X'X, (inputs, inputs), and X'y, (inputs, outputs).

        Given the mask `levels`, X'X has columns only for the numeric inputs and the marked levels of categories.
        """
        n, means = self.features.numbers.shape[1], self.means
        kept = np.arange(self.features.levels) if levels is None else np.flatnonzero(levels)
        gram, moments = np.zeros((len(means), n + len(kept))), np.zeros((len(means), self.targets.shape[1]))
        for numbers, one_hot, targets in self._chunks():
            gram[:n, :n] += numbers.T @ numbers
            gram[n:, :n] += one_hot.T @ numbers
            pairs = (one_hot.T @ (one_hot if levels is None else one_hot[:, kept])).tocoo()
            gram[n + pairs.row, n + pairs.col] += pairs.data
            moments[:n] += numbers.T @ targets
            moments[n:] += one_hot.T @ targets
        gram[:n, n:] = gram[n + kept, :n].T
        gram[n:, n:] -= np.outer(len(self.targets) * means[n:], means[n + kept])
        # The targets sum to 0 but for rounding, which a small ridge would magnify.
        moments[n:] -= np.outer(means[n:], (self.weights * self.targets).sum(axis=0))
        return gram, moments

    def design(self) -> tuple[Floats, Floats]:
        """Return the weighted X and y as dense arrays, for data with fewer rows than inputs."""
        n, roots = self.features.numbers.shape[1], np.sqrt(self.weights)
        design = np.vstack(
            [np.hstack([numbers, one_hot.toarray()]) for numbers, one_hot, _ in self._chunks()]
        )
        design[:, n:] -= roots * self.means[n:]
        return design, roots * self.targets

    def _chunks(self) -> Iterator[tuple[Floats, Any, Floats]]:
        """Yield the data a block of rows at a time: centred numbers, sparse one-hot inputs, and targets.

        Each row is multiplied by the square root of its weight.
        """
        from scipy.sparse import csr_array

        features = self.features
        width, categories = features.numbers.shape[1], features.codes.shape[1]
        step = max(2_048, CHUNK // max(width + categories, 1))
        for start in range(0, len(features.numbers), step):
            rows = slice(start, start + step)
            codes, roots = features.codes[rows], np.sqrt(self.weights[rows])
            entries = roots.repeat(categories), codes.ravel(), np.arange(len(codes) + 1) * categories
            one_hot = csr_array(entries, shape=(len(codes), features.levels + 1))[:, : features.levels]
            yield roots * (features.numbers[rows] - self.means[:width]), one_hot, roots * self.targets[rows]


def _least_norm(gram: Floats, moments: Floats, rows: int) -> Floats:
    """Solve the normal equations for the solution of least norm.

    It iterates ridge regression, and each pass removes most of the bias. A pseudo-inverse is far slower.
    """
    from scipy.linalg import cho_factor, cho_solve

    ridge = RIDGE * gram.diagonal().max(initial=rows)
    gram[np.diag_indices_from(gram)] += ridge
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    solution = np.zeros_like(moments)
    for _ in range(REFINEMENTS):
        solution = cho_solve(factor, moments + ridge * solution, check_finite=False)
    return solution
