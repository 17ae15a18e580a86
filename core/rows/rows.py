"""A study's files seen as one table, whose every cell can still be traced to its file and row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, SupportsIndex

import numpy as np
import pandas as pd

from core.arrays import Bools, Coded, Floats, Ints, Texts, as_slice, narrowed
from core.errors import InputError, Key, Location, listing, suggestion
from core.tables import Table

LARGEST = 1e100  # sums of squares of larger numbers can overflow


@dataclass(frozen=True)
class View:
    """One column of a file, in the order of the joined rows."""

    table: Table
    column: str
    index: Ints  # (rows,) the table's row behind each joined row

    def of(self, values: np.ndarray) -> np.ndarray:
        """Rearrange `values`, one for each row of the file's table, into the order of the joined rows."""
        return values[as_slice(self.index)]


@dataclass(frozen=True)
class Rows:
    """Rows of one or more joined files. Columns are views into the files' tables, so taking rows copies no cell."""

    views: Mapping[str, View]  # by the column's name in its file
    anchor: View  # any column of the file that has a row for each of these rows
    made: Mapping[str, np.ndarray]  # columns that were computed: float64, or text
    origins: Mapping[str, Coded] = field(default_factory=dict)  # the column behind each row of a made one

    @classmethod
    def of(cls, table: Table) -> Self:
        index = np.arange(len(table), dtype=np.int32)
        views = {column: View(table, column, index) for column in table.columns}
        return cls(views, views[table.columns[0]], {})

    def __len__(self) -> int:
        return len(self.anchor.index)

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(view.table for view in self.views.values()))

    def find(self, name: str) -> str | None:
        """Return the actual name of the column `name`, ignoring letter case and stray spaces, or else None."""
        if name in self.views or name in self.made:
            return name
        return next((found for table in self.tables if (found := table.find(name)) in self.views), None)

    def column(self, name: str, purpose: str | Key = "") -> str:
        """Return a column's actual name as `find` does, but refuse a missing one.

        `purpose` is the option that asked for the column, for the message.
        """
        if (found := self.find(name)) is None:
            first, *others = (table.name for table in self.tables)
            wanted = (", which ", purpose, " names") if purpose else ()
            raise InputError(
                Location(first),
                f" and {' and '.join(others)} have no " if others else " has no ",
                Location(column=name),
                *wanted,
                f". {suggestion(name, self.views)}",
                code="missing_column",
            )
        return found

    def require(self, names: Iterable[str]) -> None:
        """Refuse these rows if they lack any of the columns `names`, which the study was trained with."""
        if absent := [name for name in names if self.find(name) is None]:
            raise InputError(
                f"There is no column {listing(absent)} in {self.file()}, and the study was trained with "
                f"{'it' if len(absent) == 1 else 'them'}. Add what is missing, or rename one of "
                f"{listing(self.anchor.table.columns)}.",
                code="missing_column",
            )

    def numbers(self, column: str) -> Floats:
        """(rows,) A column's numbers, NaN where blank."""
        if (values := self.made.get(self.column(column))) is None:
            view = self.views[self.column(column)]
            values = view.of(view.table.numbers(view.column))
        if (huge := (values > LARGEST) | (values < -LARGEST)).any():
            raise InputError(
                self.place(huge.argmax(), column),
                f": {values[huge.argmax()]:g} is too large to compute with. If it stands for a missing value, "
                "leave the cell empty.",
                code="bad_value",
            )
        return values

    def filled(self, column: str, subject: str) -> Floats:
        """Return a column's numbers, (rows,), and refuse a blank. The message calls a cell `subject`."""
        values = self.numbers(column)
        self.refuse_blanks(np.isnan(values), column, subject)
        return values

    def refuse_blanks(self, blank: Bools, column: str, subject: str) -> None:
        if blank.any():
            place = self.place(blank.argmax(), column)
            raise InputError(
                place, f": {subject} is blank. Fill it in or remove the row.", code="blank_value"
            )

    def text(self, column: str) -> Texts:
        """(rows,) A column's cells as they are written."""
        made = self.made.get(self.column(column))
        return self.coded(column).expanded() if made is None else made

    def categories(self, column: str) -> Texts:
        """(rows,) A column's cells, with every spelling of a missing value as ""."""
        return self.coded(column, blank_missing=True).expanded()

    def coded(self, column: str, *, blank_missing: bool = False) -> Coded:
        """Return a column as its distinct texts and a code for each row, which takes less memory than `text`.

        With `blank_missing`, every spelling of a missing value is "". Some of the texts may be on no row.
        """
        if (column := self.column(column)) in self.made:
            codes, values = pd.factorize(self.made[column], use_na_sentinel=False)
            return Coded(values, codes)
        view = self.views[column]
        values, codes = view.table.coded(view.column, blank_missing=blank_missing)
        return Coded(values, view.of(codes))

    def dates(self, column: str) -> np.ndarray:
        return self.coded_dates(column).expanded()

    def coded_dates(self, column: str) -> Coded:
        """Parse a column as dates: one for each distinct spelling, and each row's code into those."""
        view = self.views[self.column(column)]
        dates, codes = view.table.coded_dates(view.column)
        return Coded(dates, view.of(codes))

    def utc_offsets(self, column: str) -> Floats | None:
        """Return the seconds east of UTC that each time is written with, (rows,), or NaN where it has no offset.

        Returns None if no time has one.
        """
        view = self.views[self.column(column)]
        offsets = view.table.utc_offsets(view.column)
        return None if offsets is None else view.of(offsets)

    def kind(self, column: str) -> str:
        view = self.views[self.column(column)]
        return view.table.kind(view.column)

    def look(self, column: str) -> str:
        """What a column mostly holds: "number", "date", "text" or "empty". Unlike `kind`, it refuses no stray value."""
        view = self.views[self.column(column)]
        return view.table.look(view.column)

    def can_be_dates(self, column: str) -> bool:
        view = self.views[self.column(column)]
        return view.table.can_be_dates(view.column)

    def names_first_days(self, column: str) -> bool:
        view = self.views[self.column(column)]
        return view.table.names_first_days(view.column)

    def lacks_year(self, column: str) -> bool:
        view = self.views[self.column(column)]
        return view.table.lacks_year(view.column)

    def line(self, row: SupportsIndex, column: str | None = None) -> int:
        """A row's number in its file, as a spreadsheet shows it."""
        view = self._view(column)
        return int(view.table.lines[view.index[row]])

    def file(self, column: str | None = None) -> str:
        """The name of the file that a column comes from."""
        return self._view(column).table.name

    def place(self, row: SupportsIndex, column: str) -> Location:
        """Where a cell is, for a message: its file, row and column."""
        if column in self.origins:
            names, codes = self.origins[column]
            column = names[codes[row]]
        return Location(self.file(column), self.line(row, column), self.find(column) or column)

    def sources(self, columns: Sequence[str], choice: Ints | None = None) -> Coded:
        """Say which of the file's `columns` each cell of a computed column comes from, for messages that point at it.

        `choice` is each row's position in `columns`, by default the first. If the first is itself computed, its
        origins are returned. Pass the result to `with_made` as its `origins`.
        """
        if columns[0] in self.origins:
            return self.origins[columns[0]]
        codes = np.zeros(len(self), np.int8) if choice is None else narrowed(choice % len(columns))
        return Coded(np.array(columns, dtype=object), codes)

    def take(self, rows: Ints) -> Self:
        taken: dict[int, Ints] = {}  # a file's columns share one index, and go on sharing it

        def moved(view: View) -> View:
            if id(view.index) not in taken:
                taken[id(view.index)] = view.index[rows]
            return replace(view, index=taken[id(view.index)])

        views = {name: moved(view) for name, view in self.views.items()}
        made = {name: values[rows] for name, values in self.made.items()}
        origins = {name: Coded(names, codes[rows]) for name, (names, codes) in self.origins.items()}
        return type(self)(views, moved(self.anchor), made, origins)

    def with_views(self, views: Mapping[str, View]) -> Self:
        return replace(self, views={**self.views, **views})

    def with_made(self, name: str, values: np.ndarray, origins: Coded) -> Self:
        """Add a computed column. `origins` names the file's column behind each of its cells."""
        return replace(self, made={**self.made, name: values}, origins={**self.origins, name: origins})

    def _view(self, column: str | None) -> View:
        return self.views.get((column and self.find(column)) or "", self.anchor)
