"""The inputs that a dataset has besides its files' columns. Only a history builds any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from core.arrays import Ints
from core.errors import Notice
from core.history.transform import NO_TRANSFORM, TargetTransform
from core.rows.encoding import Encoder, Input


class BuiltInputs(Protocol):
    """Inputs that are computed and not read: `HistoryInputs`, or `PlainInputs`."""

    @property
    def inputs(self) -> tuple[Input, ...]: ...

    @property
    def unchecked(self) -> frozenset[str]:
        """The names of the inputs, built or not, that get no warning for a value that training never saw."""

    def transform(self, rows: Ints) -> TargetTransform:
        """The transform of these rows' targets."""

    def for_model(self, encoder: Encoder, rows: Ints) -> Sequence[Input]:
        """Return the `inputs` to predict these rows from, adapted to a model that was trained with `encoder`.

        For example, an item that training never saw may borrow a known item's identity.
        """

    def in_own_units(self, one: Input) -> Input:
        """Return an input with its name and values in the data's units, undoing any scaling by its item's past."""

    def subject(self, column: str) -> str:
        """Return what to call a column when explaining a prediction: its own name, or a word such as "sold"."""

    def surprises(self, encoder: Encoder, rows: Ints) -> Iterator[Notice]:
        """Warn of anything new in these rows that `Encoder.surprises` does not report, such as a new item."""

    def watched(self) -> tuple[Input, ...]:
        """Return further inputs that a plan checks for drift, besides those in the files."""


@dataclass(frozen=True)
class PlainInputs:
    """Built inputs that are in the data's own units, as a log's are. Rows that are no history have none."""

    inputs: tuple[Input, ...] = ()

    @property
    def unchecked(self) -> frozenset[str]:
        """All of them: a plan changes who is treated and how people fare, which is no cause for a warning."""
        return frozenset(one.name for one in self.inputs)

    def transform(self, rows: Ints) -> TargetTransform:
        return NO_TRANSFORM

    def for_model(self, encoder: Encoder, rows: Ints) -> Sequence[Input]:
        return ()

    def in_own_units(self, one: Input) -> Input:
        return one

    def subject(self, column: str) -> str:
        return column

    def surprises(self, encoder: Encoder, rows: Ints) -> Iterator[Notice]:
        return iter(())

    def watched(self) -> tuple[Input, ...]:
        return ()
