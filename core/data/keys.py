"""The keys by which a row or an instance is known again in another file, such as one of outcomes or of predictions."""

from dataclasses import dataclass
from typing import Protocol

from core.arrays import Ints, Texts
from core.data.layouts.registry import layout_of
from core.rows.keys import folded, key_codes, standard_keys
from core.rows.options import Data
from core.rows.rows import Rows


class Keys(Protocol):
    """The keys of a dataset's rows. They are `WrittenKeys`, or a history's `PeriodKeys`."""

    @property
    def complete(self) -> bool:
        """Whether the keys tell every row from the others."""

    def of_rows(self, rows: Ints) -> Texts:
        """(rows,) The keys of some rows, in a form that can be stored."""

    def of_instances(self, first_rows: Ints, names: Texts) -> Texts | None:
        """(instances,) The keys of the instances with these first rows and names. None where no column names them."""

    def shared_with(self, other: Rows) -> Ints:
        """Number the rows of another file and then these rows, so that rows with equal keys get equal numbers."""


@dataclass(frozen=True)
class WrittenKeys:
    """The keys that stand in the columns which a study names under `instance` and `item`."""

    rows: Rows
    data: Data

    @property
    def complete(self) -> bool:
        return bool(self.data.item or (self.data.instance and layout_of(self.data).items_in_columns))

    def of_all_rows(self) -> Texts:
        return standard_keys(self.rows, self._columns)

    def of_rows(self, rows: Ints) -> Texts:
        return standard_keys(self.rows.take(rows), self._columns)

    def of_instances(self, first_rows: Ints, names: Texts) -> Texts | None:
        key = self.data.instance
        return folded(standard_keys(self.rows.take(first_rows), key)) if key else None

    def shared_with(self, other: Rows) -> Ints:
        # As between the study's own files, letter case counts only where it tells two keys apart.
        fold = key_codes([self.rows], self._columns, fold=True).max() + 1 == len(self.rows)
        return key_codes([other, self.rows], self._columns, fold=fold)

    @property
    def _columns(self) -> tuple[str, ...]:
        return (*self.data.instance, *self.data.item)
