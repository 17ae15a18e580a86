"""The parts of a training step that NumPy is slow at, because they take many calls on a small batch."""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

MOMENTUM, MEMORY = 0.9, 0.999  # β₁ and β₂
LARGEST = 1e150  # a larger gradient could not be squared


@njit(cache=True, allocates=False, error_model="numpy")
def update(
    values: Floats,
    state: Floats,
    gradient: Floats,
    rate: float,
    correction: float,
    share: float,
    largest: float,
) -> float:
    """Take one step of Adam, in place. Return the largest gradient entry so far, or NaN if this one is unusable.

    `state` has three rows: the gradient's running mean, that of its square, and the average of the values, in which
    the new ones get a `share`. `rate` includes the mean's bias correction, and `correction` is the square's.
    """
    for entry in gradient:
        if not abs(entry) < LARGEST:
            return np.nan
        largest = max(largest, abs(entry))
    mean, square, average = state[0], state[1], state[2]
    epsilon = 1e-8 * largest or 1.0
    for at in range(len(values)):
        mean[at] += (1 - MOMENTUM) * (gradient[at] - mean[at])
        square[at] += (1 - MEMORY) * (gradient[at] * gradient[at] - square[at])
        values[at] -= rate * mean[at] / (np.sqrt(square[at] / correction) + epsilon)
        average[at] += share * (values[at] - average[at])
    return largest


@njit(cache=True, allocates=False)
def sum_by_level(totals: Floats, codes: Ints, gradient: Floats) -> None:
    """Set `totals` (levels + 1, width) to the sum of `gradient` (rows, width) over the rows that have each level.

    `codes` is (rows, categories). The last total is 0, so that the weights of an unseen level stay at 0.
    """
    totals[:] = 0.0
    for row in range(len(codes)):
        for level in codes[row]:
            for unit in range(totals.shape[1]):
                totals[level, unit] += gradient[row, unit]
    totals[-1] = 0.0


@njit(cache=True, allocates=False)
def unstandardise(values: Floats, scale: Floats, centre: Floats, into: Floats) -> bool:
    """Write `scale * values + centre` to `into`, (rows, outputs), and tell whether all of it is finite."""
    faults = 0
    if len(scale) == 1:  # the compiler vectorises only the inner loop
        size, middle = scale[0], centre[0]
        for row in range(len(values)):
            into[row, 0] = value = size * values[row, 0] + middle
            faults += not abs(value) < np.inf
        return faults == 0
    for row in range(len(values)):
        for output in range(len(scale)):
            into[row, output] = value = scale[output] * values[row, output] + centre[output]
            faults += not abs(value) < np.inf
    return faults == 0
