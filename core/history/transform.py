"""Target transforms: a model learns transformed targets, and its predictions are transformed back.

A transform belongs to some rows and travels with their `Features`, so no predictor or method knows which one it has.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import ClassVar, Self

import numpy as np

from core.arrays import Floats


class TargetTransform(ABC):
    """The map `target -> (target - level) / size`, with a level and a size for each row."""

    level: Floats | float  # (rows, 1), or one number for all rows
    size: Floats | float  # likewise. Where it is 0, the prediction is the level
    needs_shrinkage: ClassVar[
        bool
    ]  # whether a fit to the transformed targets overfits unless it is held back

    @property
    @abstractmethod
    def deviation(self) -> Floats | float:
        """(rows, 1) How much each row's target is known to vary, in its own units. 0 where that is not known."""

    def apply(self, values: Floats) -> Floats:
        """Transform targets or predictions (rows, outputs)."""
        return self.apply_to_errors(values - self.level)

    @abstractmethod
    def apply_to_errors(self, errors: Floats) -> Floats:
        """Transform differences (rows, outputs) between targets or predictions, in which the level cancels."""

    @abstractmethod
    def undo(self, values: Floats) -> Floats:
        """Put transformed values (rows, outputs) back into the targets' units, in place, and return them."""

    @abstractmethod
    def moments(self, targets: Floats, parameters: Iterable[slice]) -> tuple[Floats, Floats, Floats]:
        """Return the centre, scale and spread, each (outputs,), of a `Scaling` for these targets once transformed.

        The scale is each output's standard deviation, and the spread that of all its parameter's outputs
        together. `parameters` has the slice of outputs of each predicted parameter.
        """

    @abstractmethod
    def weights(self, rows: int) -> Floats:
        """(rows, 1) How much each row's transformed error counts in a fit, with a mean of 1."""

    @abstractmethod
    def mean(self, values: Floats) -> Floats:
        """(columns,) The mean of values (rows, columns) under the `weights`."""

    @abstractmethod
    def require_units(self, model: str) -> None:
        """Raise an `InputError` that names `model`, unless this transform leaves the targets in their own units."""

    @abstractmethod
    def take(self, pick: Callable[[np.ndarray], np.ndarray]) -> Self:
        """The transform of the rows that `pick` takes out of an array."""

    @abstractmethod
    def joined(self, other: Self) -> Self:
        """The transform of these rows followed by the other's."""


class Identity(TargetTransform):
    """The transform that leaves the targets as they are."""

    level, size = 0.0, 1.0
    needs_shrinkage = False

    @property
    def deviation(self) -> float:
        return 0.0

    def apply_to_errors(self, errors: Floats) -> Floats:
        return errors

    def undo(self, values: Floats) -> Floats:
        return values

    def moments(self, targets: Floats, parameters: Iterable[slice]) -> tuple[Floats, Floats, Floats]:
        spread = np.empty(targets.shape[1])
        for outputs in parameters:
            values = targets[:, outputs]
            spread[outputs] = values.std() if np.ptp(values) else abs(values.flat[0]) or 1.0
        # The mean of equal numbers can be off by a rounding error, which must not pass for a deviation.
        varies = np.ptp(targets, axis=0) > 0
        centre = np.where(varies, targets.mean(axis=0, dtype=np.float64), targets[0])
        return centre, np.where(varies, targets.std(axis=0, dtype=np.float64), spread), spread

    def weights(self, rows: int) -> Floats:
        return np.ones((rows, 1))

    def mean(self, values: Floats) -> Floats:
        return values.mean(axis=0, dtype=np.float64)

    def require_units(self, model: str) -> None:
        pass

    def take(self, pick: Callable[[np.ndarray], np.ndarray]) -> Self:
        return self

    def joined(self, other: Self) -> Self:
        return self


NO_TRANSFORM = Identity()
