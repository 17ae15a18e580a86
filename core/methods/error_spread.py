"""How large a forecast's error is expected to be, row by row:

    log E|error| = log size + a · (terms in the predicted level) + b · numbers + each category's effect

This is a gamma regression with a log link, fitted by Fisher scoring on one block of coefficients at a time. The level
goes first and is hardly penalised. The other penalties are estimated (MacKay 1992), so an idle input gets no weight.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints
from core.data.instances import Features

PASSES = 30
LEVEL_PENALTY = 2.0  # in rows
DISPERSION = 0.8  # the variance of |error| / its mean: 0.57 for a bell curve, and 1 for Laplace's law
USUAL_EFFECT = 0.1  # on the logarithm, before the data says otherwise
OUTLIER = 4.0  # an error counts as at most this many spreads, which also keeps a step from overshooting
REACH = 3.0  # the numbers move the logarithm by at most this, however far they lie from those of training


@dataclass(frozen=True)
class Spread:
    """A model of the size of a forecast's error on each row."""

    floor: Floats  # (outputs,) levels and sizes below this are all alike
    centres: (
        Floats  # (3, outputs) the mean logarithms of the level and the size, and the first's mean deviation
    )
    intercept: Floats  # (outputs,)
    slopes: Floats  # (3, outputs) of the level's terms
    weights: Floats  # (numbers, outputs)
    effects: Floats  # (levels + 1, outputs) 0 for an unseen category

    @classmethod
    def fitted(cls, features: Features, predictions: Floats, errors: Floats) -> Self:
        """Fit the model to some `predictions` and their `errors`, which are both (rows, outputs)."""
        errors, outputs = np.abs(errors), errors.shape[1]
        typical = np.where(errors.any(axis=0), errors.mean(axis=0), 1.0)
        floor = np.maximum(np.quantile(errors, 0.25, axis=0), 0.01 * typical)
        logarithms = _logarithms(features, predictions, floor)
        centres = logarithms.mean(axis=1)
        centres = np.vstack([centres, np.abs(logarithms[0] - centres[0]).mean(axis=0)])
        terms = _terms(logarithms, centres)
        gram = np.einsum("tro,uro->otu", terms, terms) + LEVEL_PENALTY * np.eye(len(terms))
        basis, roots, directions = np.linalg.svd(features.numbers.astype(float), full_matrices=False)
        roots = roots[:, None]

        intercept, slopes = np.log(typical), np.zeros((len(terms), outputs))
        weights, effects = np.zeros((len(roots), outputs)), np.zeros((features.levels + 1, outputs))
        penalties = np.full((1 + features.codes.shape[1], outputs), DISPERSION / USUAL_EFFECT**2)
        fit = intercept + terms[-1]

        def surprise() -> Floats:
            """Return by what share each error exceeds its fitted size, capped for outliers.

            That is the likelihood's gradient in the logarithm of that size, whose expected curvature is 1.
            """
            return np.minimum(errors * np.exp(-fit), OUTLIER) - 1

        for _ in range(PASSES):
            step = surprise().mean(axis=0)
            intercept, fit = intercept + step, fit + step

            gradient = np.einsum("tro,ro->to", terms, surprise()) - LEVEL_PENALTY * slopes
            step = np.linalg.solve(gram, gradient.T[..., None])[..., 0].T
            slopes, fit = slopes + step, fit + np.einsum("tro,to->ro", terms, step)

            step, penalties[0] = _ridge_step(roots * (basis.T @ surprise()), roots**2, weights, penalties[0])
            weights, fit = weights + step, fit + basis @ (roots * step)

            for column, codes in enumerate(features.codes.T, 1):
                counts, totals = np.bincount(codes, minlength=len(effects))[:, None], np.zeros_like(effects)
                np.add.at(totals, codes, surprise())
                own = np.where(counts > 0, effects, 0.0)
                step, penalties[column] = _ridge_step(totals, counts, own, penalties[column])
                step[-1] = 0.0
                effects, fit = effects + step, fit + step[codes]
        return cls(floor, centres, intercept, slopes, directions.T @ weights, effects)

    def of(self, features: Features, predictions: Floats) -> Floats:
        """(rows, outputs) The mean absolute error to expect, above 0."""
        terms = _terms(_logarithms(features, predictions, self.floor), self.centres)
        level = terms[-1] + np.einsum("tro,to->ro", terms, self.slopes)
        inputs = (features.numbers @ self.weights).clip(-REACH, REACH) + self.effects[features.codes].sum(
            axis=1
        )
        return np.exp(self.intercept + level + inputs)

    def arrays(self) -> Arrays:
        return dict(vars(self))


def _logarithms(features: Features, predictions: Floats, floor: Floats) -> Floats:
    """Return log(|prediction| / size) and log(size), (2, rows, outputs), where size is how much a row's target varies.

    `floor` keeps both finite.
    """
    size = np.hypot(features.transform.deviation, floor)
    return np.log(np.stack(np.broadcast_arrays(np.hypot(predictions, floor) / size, size)))


def _terms(logarithms: Floats, centres: Floats) -> Floats:
    """Return the regression's three centred terms, (3, rows, outputs), from the result of `_logarithms`.

    They are the log of the relative prediction, its distance from its mean, and the log size. The prediction gets
    two slopes, since noise grows as the root of a small count and in proportion to a large one.
    """
    level, size = logarithms - centres[:2, None]
    return np.stack([level, np.abs(level) - centres[2], size])


def _ridge_step(
    gradient: Floats, curvature: Floats | Ints, values: Floats, penalty: Floats
) -> tuple[Floats, Floats]:
    """Take a Newton step for ridge-penalised coefficients that do not interact, and estimate their penalty anew.

    Returns the step, (coefficients, outputs), and the next penalty, (outputs,).
    """
    step = (gradient - penalty * values) / (curvature + penalty)
    freedom = np.sum(curvature / (curvature + penalty), axis=0)
    return step, DISPERSION * (freedom + 1) / (np.sum((values + step) ** 2, axis=0) + USUAL_EFFECT**2)
