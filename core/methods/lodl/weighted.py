"""Weighted squared error, w·e² with w ≥ 0. A directed one has separate weights for e > 0 and e < 0."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, sums
from core.jit import njit
from core.methods.lodl.family import Coefficients, active_side, sides

MOST_SWEEPS = 200
TOLERANCE = 1e-6  # a fit ends when a sweep gains less than this share of the regrets' sum of squares


@dataclass(frozen=True)
class WeightedLoss:
    directed: bool

    def fit(self, errors: Floats, regrets: Floats, rng: np.random.Generator) -> Coefficients:
        count, samples, numbers = errors.shape
        columns = np.square(sides(errors, self.directed).transpose(0, 2, 3, 1), order="C")
        columns = columns.reshape(count, -1, samples)
        weights = _least_squares(columns, regrets, int(rng.integers(2**31)))
        per_number = weights.reshape(count, -1, numbers).transpose(0, 2, 1).reshape(count * numbers, -1)
        return Coefficients(per_number, np.empty((count, 0)))

    def evaluate(self, coefficients: Coefficients, errors: Floats, offsets: Ints) -> tuple[Floats, Floats]:
        weighted = active_side(coefficients.per_number, errors) * errors
        return sums(weighted * errors, offsets), 2 * weighted


@njit(cache=True, fastmath=True)
def _least_squares(columns: np.ndarray, regrets: np.ndarray, seed: int) -> np.ndarray:
    """Non-negative least squares by coordinate descent: (instances, weights, samples) -> (instances, weights).

    It needs no Gram matrix, so its cost is linear in the number of weights. It starts from equal weights, and a
    weight that no sample speaks of stays there. The columns all share a large mean, which makes a fixed order
    of the coordinates far slower than a shuffled one.
    """
    np.random.seed(seed)
    count, size, samples = columns.shape
    weights = np.empty((count, size), dtype=np.float32)
    order = np.arange(size)
    for instance in range(count):
        own, regret = columns[instance], regrets[instance]
        norms = np.empty(size, dtype=np.float32)
        total = np.zeros(samples, dtype=np.float32)
        for position, values in enumerate(own):
            norms[position] = _dot(values, values)
            _add(total, values, np.float32(1))
        weights[instance] = _dot(total, regret) / max(_dot(total, total), 1e-30)
        residual = regret.copy()
        _add(residual, total, -weights[instance, 0])
        enough = TOLERANCE * _dot(regret, regret)
        for _ in range(MOST_SWEEPS):
            gain = 0.0
            np.random.shuffle(order)
            for column in order:
                if norms[column] == 0:
                    continue
                step = max(_dot(own[column], residual) / norms[column], -weights[instance, column])
                if step != 0:
                    weights[instance, column] += step
                    _add(residual, own[column], -step)
                    gain += step * step * norms[column]
            if gain <= enough:
                break
    return weights


@njit(cache=True, fastmath=True)
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for position in range(len(first)):
        total += first[position] * second[position]
    return total


@njit(cache=True, fastmath=True)
def _add(total: np.ndarray, values: np.ndarray, times: np.float32) -> None:
    for position in range(len(total)):
        total[position] += times * values[position]
