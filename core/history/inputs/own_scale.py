"""The target transform of a history with `scale = "own"`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats
from core.errors import InputError, Key
from core.history.transform import TargetTransform

FARTHEST = 12.0  # a value counts as at most this many sizes from its level, so that no one row decides a fit


@dataclass(frozen=True)
class OwnScale(TargetTransform):
    """Measures each target from its item's recent mean, in that item's recent standard deviations.

    Small and large items then look alike, and one model learns from them all.
    """

    level: Floats  # (rows, 1)
    size: Floats  # (rows, 1) 0 where the item's past shows nothing to go by

    needs_shrinkage = True  # the level explains most of a target, and much of what it leaves is noise

    @property
    def deviation(self) -> Floats:
        return self.size

    def apply_to_errors(self, errors: Floats) -> Floats:
        ratios = np.divide(errors, self.size, out=np.zeros(errors.shape), where=self.size > 0)
        return ratios.clip(-FARTHEST, FARTHEST, out=ratios)

    def undo(self, values: Floats) -> Floats:
        values *= self.size
        values += self.level
        return values

    def moments(self, targets: Floats, parameters: Iterable[slice]) -> tuple[Floats, Floats, Floats]:
        """Return a centre of 0 and a scale and spread of 1, since the targets are standardised already."""
        zeros = np.zeros(targets.shape[1])
        return zeros, zeros + 1, zeros + 1

    def weights(self, rows: int) -> Floats:
        """Return each row's weight in a fit, (rows, 1): its item's standard deviation, scaled to a mean of 1.

        A large item's errors cost more.
        """
        return self.size / self.size.mean() if self.size.any() else np.ones((rows, 1))

    def mean(self, values: Floats) -> Floats:
        # In the values' own precision, since a large history's inputs would double in memory otherwise.
        return self.weights(len(values))[:, 0].astype(values.dtype, copy=False) @ values / len(values)

    def require_units(self, model: str) -> None:
        raise InputError(
            f"{model} cannot put items on their own scales. Set ",
            Key("scale", "shared"),
            ".",
            code="conflicting_options",
        )

    def take(self, pick: Callable[[np.ndarray], np.ndarray]) -> Self:
        return type(self)(pick(self.level), pick(self.size))

    def joined(self, other: Self) -> Self:
        return type(self)(np.concatenate([self.level, other.level]), np.concatenate([self.size, other.size]))
