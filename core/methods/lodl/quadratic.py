"""A quadratic loss of low rank, ‖L'e‖². A directed one is ‖L'[e₊; e₋]‖², which is convex within each orthant."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, owners, sums
from core.methods.lodl.family import Coefficients, active_side, sides

TINY = 1e-30  # keeps 0 / 0 at 0 for an instance whose samples have no regret
START = 0.01  # the random start explains this share of the regret, so that little of it is left in the fit
LENGTHS = np.geomspace(1e-4, 1e2, 97)  # the steps tried, in multiples of one that moves L'e by its own size


@dataclass(frozen=True)
class Quadratic:
    directed: bool
    rank: int
    steps: int

    def fit(self, errors: Floats, regrets: Floats, rng: np.random.Generator) -> Coefficients:
        count, samples, numbers = errors.shape
        inputs = sides(errors, self.directed).reshape(count, samples, -1)
        start = rng.standard_normal((count, inputs.shape[2], self.rank), dtype=np.float32)
        factors = _descend(inputs, regrets, start, self.steps).reshape(count, -1, numbers, self.rank)
        if self.directed:
            factors[:, 1] *= -1  # e₋ = -e on its side, and `evaluate` multiplies by e
        per_number = factors.transpose(0, 2, 1, 3).reshape(count * numbers, -1, self.rank)
        return Coefficients(per_number, np.empty((count, 0)))

    def evaluate(self, coefficients: Coefficients, errors: Floats, offsets: Ints) -> tuple[Floats, Floats]:
        factors = active_side(coefficients.per_number, errors)
        projected = sums(factors * errors[:, None], offsets)
        return np.vecdot(projected, projected), 2 * np.vecdot(factors, projected[owners(offsets)])


def _descend(inputs: Floats, regrets: Floats, factors: Floats, steps: int) -> Floats:
    """Minimise Σ (‖L'x‖² - regret)² over L (instances, inputs, rank) by conjugate gradients.

    The misfit along a line is a quartic, so a step costs two matrix products and needs no learning rate.
    """
    projected = inputs @ factors
    size = np.sqrt(START * regrets.sum(axis=1) / (_inner(projected, projected) + TINY))[:, None, None]
    factors, projected = factors * size, projected * size
    mean = _damped_mean(inputs)
    direction, last = np.zeros_like(factors), np.zeros_like(factors)
    last_norm: Floats = np.full(len(factors), np.inf, dtype=np.float32)
    for _ in range(steps):
        residuals = _rowwise(projected, projected) - regrets
        gradient = inputs.mT @ (projected * (residuals[:, :, None] / regrets.shape[1]))
        downhill = mean @ (mean.mT @ gradient) - gradient
        momentum = np.maximum(_inner(downhill, last - gradient), 0) / (last_norm + TINY)
        direction = downhill + momentum[:, None, None] * direction
        last, last_norm = gradient, -_inner(downhill, gradient)
        moved = inputs @ direction
        length = _best_length(residuals, projected, moved)[:, None, None]
        factors += length * direction
        moved *= length
        projected += moved
    return factors


def _damped_mean(inputs: Floats) -> Floats:
    """(instances, inputs, 1) u such that I - uu' inverts the inputs' second moment, taken as vI + mm'.

    Directed inputs are all positive, and their mean would otherwise take up most of every step.
    """
    mean = inputs.mean(axis=1)
    square = np.vecdot(mean, mean)
    variance = (_inner(inputs, inputs) / inputs.shape[1] - square) / inputs.shape[2]
    return (mean / np.sqrt(np.maximum(variance, 1e-3 * square) + square + TINY)[:, None])[:, :, None]


def _best_length(residuals: Floats, projected: Floats, moved: Floats) -> Floats:
    """(instances,) The t that most lowers Σ (residual + bt + at²)², or 0 where none does."""
    a, b = _rowwise(moved, moved).astype(float), 2 * _rowwise(projected, moved).astype(float)
    powers = [np.vecdot(a, a), 2 * np.vecdot(a, b), np.vecdot(b, b) + 2 * np.vecdot(a, residuals)]
    powers.append(2 * np.vecdot(b, residuals))
    lengths = np.sqrt(_inner(projected, projected) / (a.sum(axis=1) + TINY))[:, None] * np.append(0, LENGTHS)
    change = np.zeros_like(lengths)
    for power in powers:
        change = (change + power[:, None]) * lengths
    return lengths[np.arange(len(lengths)), change.argmin(axis=1)].astype(np.float32)


def _rowwise(first: Floats, second: Floats) -> Floats:
    return np.einsum("isr,isr->is", first, second)


def _inner(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(second), -1))
