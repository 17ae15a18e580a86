"""The training, validation and test parts of a study's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Ints, Texts, offsets_of


@dataclass(frozen=True)
class Part:
    """Some of a layout's rows, grouped into instances."""

    rows: Ints
    offsets: Ints  # (instances + 1,) into `rows`
    names: Texts  # (instances,)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def first_rows(self) -> Ints:
        """(instances,) The first row of each instance."""
        return self.rows[self.offsets[:-1]]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.rows for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.names for part in parts]),
        )


@dataclass(frozen=True)
class Fold:
    """One split of a study's rows into training, validation and test parts."""

    train: Part
    validation: Part
    test: Part
    gap: Part | None = (
        None  # the instances just before the test, whose targets are not yet known when it begins
    )

    @property
    def whole(self) -> Part:
        return Part.joined([part for part in (self.train, self.validation, self.gap, self.test) if part])
