"""A quadratic loss of low rank, ‖L'e‖². A directed one is ‖L'[e₊; e₋]‖², which is convex within each orthant."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, owners, sums
from core.methods.lodl.family import Coefficients, active_side, sides

TINY = 1e-30  # keeps 0 / 0 at 0 for an instance whose samples have no regret
START = 0.01  # the random start explains this share of the regret, so that little of it is left in the fit
RIDGE = 0.5  # the penalty on LL' weighs about as much as this many samples
TOLERANCE = 1e-4  # a fit ends when a step gains less than this share of the squared misfit


@dataclass(frozen=True)
class QuadraticLoss:
    directed: bool
    rank: int
    steps: int

    def fit(self, errors: Floats, regrets: Floats, rng: np.random.Generator) -> Coefficients:
        count, samples, numbers = errors.shape
        inputs = sides(errors.astype(float), self.directed).reshape(count, samples, -1)
        start = rng.standard_normal((count, inputs.shape[2], self.rank))
        factors = _descend(inputs, regrets.astype(float), start, self.steps)
        factors = factors.reshape(count, -1, numbers, self.rank)
        if self.directed:
            factors[:, 1] *= -1  # e₋ = -e on its side, and `evaluate` multiplies by e
        per_number = factors.transpose(0, 2, 1, 3).reshape(count * numbers, -1, self.rank)
        return Coefficients(per_number, np.empty((count, 0)))

    def evaluate(self, coefficients: Coefficients, errors: Floats, offsets: Ints) -> tuple[Floats, Floats]:
        factors = active_side(coefficients.per_number, errors)
        projected = sums(factors * errors[:, None], offsets)
        return np.vecdot(projected, projected), 2 * np.vecdot(factors, projected[owners(offsets)])


def _descend(inputs: Floats, regrets: Floats, factors: Floats, steps: int) -> Floats:
    """Return the L, (instances, inputs, rank), that minimises Σ (‖L'x‖² - regret)² + λ‖L'L‖², by conjugate gradients.

    L often has more entries than there are samples. The ridge λ then picks one of the many losses that fit them,
    so that neither the random start nor rounding does. Along a line the sum is a quartic, so a step costs two
    large matrix products and needs no learning rate.
    """
    root_ridge = (np.sqrt(RIDGE) * _inner(inputs, inputs) / regrets.shape[1])[:, None, None]

    def terms(per_sample: Floats, gram: Floats) -> Floats:
        """Return the residuals whose squares add up to the objective, (instances, samples + rank²).

        The samples' come first, and then the ridge penalty's.
        """
        return np.hstack([per_sample, (root_ridge * gram).reshape(len(gram), -1)])

    projected = inputs @ factors
    size = np.sqrt(START * regrets.sum(axis=1) / (_inner(projected, projected) + TINY))[:, None, None]
    factors, projected = factors * size, projected * size
    mean = _damped_mean(inputs)
    direction, last = np.zeros_like(factors), np.zeros_like(factors)
    last_norm: Floats = np.full(len(factors), np.inf)
    for _ in range(steps):
        residuals, gram = _rowwise(projected, projected) - regrets, factors.mT @ factors
        gradient = inputs.mT @ (projected * residuals[:, :, None]) + root_ridge**2 * factors @ gram
        downhill = mean @ (mean.mT @ gradient) - gradient
        momentum = np.maximum(_inner(downhill, last - gradient), 0) / (last_norm + TINY)
        direction = downhill + momentum[:, None, None] * direction
        last, last_norm = gradient, -_inner(downhill, gradient)
        moved, cross = inputs @ direction, factors.mT @ direction
        length, gain = _best_length(
            terms(_rowwise(moved, moved), direction.mT @ direction),
            terms(2 * _rowwise(projected, moved), cross + cross.mT),
            terms(residuals, gram),
        )
        factors += length[:, None, None] * direction
        moved *= length[:, None, None]
        projected += moved
        if (gain <= TOLERANCE * np.vecdot(residuals, residuals)).all():
            break
    return factors


def _damped_mean(inputs: Floats) -> Floats:
    """Scale the inputs' mean into the vector u, (instances, inputs, 1), of the preconditioner I - uu'.

    That inverts the inputs' second moment, taken as vI + mm'. Directed inputs are all positive, and their mean would
    otherwise take up most of every step.
    """
    mean = inputs.mean(axis=1)
    square = np.vecdot(mean, mean)
    variance = (_inner(inputs, inputs) / inputs.shape[1] - square) / inputs.shape[2]
    return (mean / np.sqrt(np.maximum(variance, 1e-3 * square) + square + TINY)[:, None])[:, :, None]


def _best_length(a: Floats, b: Floats, c: Floats) -> tuple[Floats, Floats]:
    """The t ≥ 0 that most lowers Σ (at² + bt + c)², and by how much. Both are (instances,).

    It is a root of the derivative. The best of a grid of lengths would jump when rounding tips a near tie.
    """
    powers = np.column_stack(
        [
            np.vecdot(a, a) + TINY,
            2 * np.vecdot(a, b),
            np.vecdot(b, b) + 2 * np.vecdot(a, c),
            2 * np.vecdot(b, c),
        ]
    )
    companion = np.tile(np.eye(3, k=-1), (len(a), 1, 1))  # its eigenvalues are the roots
    companion[:, 0] = -powers[:, 1:] * [3, 2, 1] / (4 * powers[:, :1])
    lengths = np.linalg.eigvals(companion).real.clip(min=0)
    change = np.zeros_like(lengths)
    for power in powers.T:
        change = (change + power[:, None]) * lengths
    return lengths[np.arange(len(a)), change.argmin(axis=1)], -change.min(axis=1)


def _rowwise(first: Floats, second: Floats) -> Floats:
    return np.einsum("isr,isr->is", first, second)


def _inner(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(second), -1))
