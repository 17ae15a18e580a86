"""The map from a predictor's outputs to an instance's unknown numbers, of which a learned loss is a function."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.data.instances import Instances


@dataclass(frozen=True)
class Unknowns:
    """The map from predictions (rows, outputs) to a flat array of some instances' unknown numbers.

    Several rows may predict one number, such as a capacity.
    """

    positions: Ints  # (rows, outputs) the number that each prediction stands for
    shares: Floats  # (rows, outputs) the prediction's weight in that number
    offsets: Ints  # (instances + 1,) into the numbers

    @classmethod
    def of(cls, instances: Instances) -> Self:
        features, shares = instances.features, instances.shares()
        first_rows = features.offsets[features.owners]
        new = (shares == 1) | (first_rows == np.arange(len(shares)))[:, None]
        counted = np.cumsum(new).reshape(new.shape)
        offsets = np.append(0, counted[features.offsets[1:] - 1, -1])
        return cls(np.where(new, counted, counted[first_rows]) - 1, shares, offsets)

    def gather(self, errors: Floats) -> Floats:
        """Turn the predictions' errors, (rows, outputs), into those of the unknown numbers, (numbers,).

        A number that several rows predict gets the mean of their errors.
        """
        return np.bincount(self.positions.ravel(), (errors * self.shares).ravel()).astype(float, copy=False)

    def spread(self, errors: Floats) -> Floats:
        """Copy each unknown number's error, (..., numbers), to all the predictions of it, (..., rows, outputs)."""
        return errors.take(self.positions, axis=-1)
