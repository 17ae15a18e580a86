"""What the families of learned losses have in common."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from core.arrays import Floats, Ints


@dataclass(frozen=True)
class Coefficients:
    """The fitted coefficients of some instances' losses, with the instances' unknown numbers stored flat."""

    per_number: Floats  # (numbers, ...)
    per_instance: Floats  # (instances, ...)


class Family(Protocol):
    """A form of learned loss, such as weighted squared error, with the way to fit and evaluate it."""

    def fit(self, errors: Floats, regrets: Floats, rng: np.random.Generator) -> Coefficients:
        """The least-squares fit of each instance's loss to its samples.

        `errors` is (instances, samples, numbers) and `regrets` (instances, samples), both float32 and near 1.
        """

    def evaluate(self, coefficients: Coefficients, errors: Floats, offsets: Ints) -> tuple[Floats, Floats]:
        """Return each instance's loss at these `errors`, (instances,), and the gradient in the errors, (numbers,).

        `errors` is flat, with an entry for each unknown number, and `offsets` says where each instance starts in
        it.
        """


def sides(errors: Floats, directed: bool) -> Floats:
    """Split errors (..., numbers) into their positive and negative parts, (..., 2, numbers).

    If the loss is not `directed`, they stay whole, as (..., 1, numbers).
    """
    if not directed:
        return errors[..., None, :]
    return np.stack([np.maximum(errors, 0), np.maximum(-errors, 0)], axis=-2)


def active_side(per_number: Floats, errors: Floats) -> Floats:
    """Pick each unknown number's coefficients by the sign of its error: (numbers, sides, ...) -> (numbers, ...).

    A negative error takes the last side, and any other the first.
    """
    return per_number[np.arange(len(errors)), (errors < 0) * (per_number.shape[1] - 1)]
