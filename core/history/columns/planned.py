"""The inputs that are known ahead, such as promotions, in the periods to decide: their usual values, and typed ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Bools, Ints, Texts
from core.history.entries.entries import Entries, constant_within
from core.history.request import HistoryRequest, PlannedValue
from core.rows.rows import Rows


def ordinary_rows(request: HistoryRequest, entries: Entries) -> Bools:
    """Mark the file's rows, (rows,), on which nothing special, such as a promotion, applies to their item.

    A row is special if an input departs there from the value that it has on most rows. Only inputs that
    differ both between items and over time count.
    """
    rows, ordinary = request.rows, np.ones(len(request.rows), bool)
    for column in filter(None, map(rows.find, request.data.inputs or ())):
        spellings, codes = rows.coded(column, blank_missing=True)
        own = codes[entries.rows]
        if (usual := _usual(own)) is not None and not any(
            constant_within(key, own) for key in (entries.items, entries.periods)
        ):
            ordinary &= (codes == usual) | (spellings == "")[codes]
    return ordinary


def _usual(codes: Ints) -> int | None:
    """Return the value that more than half of these codes have, or None."""
    counts = np.bincount(codes)
    return int(counts.argmax()) if 2 * counts.max() > len(codes) else None


@dataclass(frozen=True)
class PlannedCells:
    """The cells that a user can fill in for the periods to decide: inputs that are known ahead, such as promotions."""

    file: Rows
    shared: Sequence[str]  # the columns with one value for a whole period, such as the weather
    own: Sequence[str]  # those with a value for each item too
    rows: Ints  # (cells,) of the long table
    periods: Texts  # (cells,) their names
    items: Texts
    unwritten: Bools  # (cells,) whether the file has no row at all for the period

    def filled(self, long: Rows, typed: Sequence[PlannedValue]) -> Rows:
        """Return the history's rows (`long`) with the values that the user `typed` for the periods to decide.

        In a period with no row and nothing typed, a column that all items share gets the value of most rows,
        if any.
        """
        for column in (*self.shared, *self.own):
            values, own = _values(long, column).copy(), [one for one in typed if one.column == column]
            codes = self.file.coded(column).codes
            if column in self.shared and (usual := _usual(codes)) is not None:
                values[self.rows[self.unwritten]] = _values(self.file, column)[(codes == usual).argmax()]
            for one in own:
                chosen = (self.periods == one.period) & (one.item is None or self.items == one.item)
                values[self.rows[chosen]] = one.value
            if not pd.Series(values).equals(pd.Series(_values(long, column))):
                long = long.with_made(column, values, long.sources([column]))
        return long

    def tables(self, long: Rows) -> Iterator[pd.DataFrame]:
        """Yield up to two tables to edit: the `shared` columns by period, and the `own` ones by period and item.

        A column of only 0 and 1, or no and yes, is given as booleans.
        """
        for columns, keys in ((self.shared, [self.periods]), (self.own, [self.periods, self.items])):
            if columns:
                cells = {column: _values(long, column)[self.rows] for column in columns}
                marks = [column for column in columns if set(pd.unique(_values(self.file, column))) == {0, 1}]
                table = pd.DataFrame(cells, index=pd.MultiIndex.from_arrays(keys))
                yield table[~table.index.duplicated()].astype(dict.fromkeys(marks, bool))


def _values(rows: Rows, column: str) -> np.ndarray:
    return rows.numbers(column) if rows.look(column) == "number" else rows.categories(column).astype(object)
