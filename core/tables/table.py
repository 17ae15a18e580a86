"""A table as read. Columns are typed on first use, so a fault in an unused column does no harm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from core.arrays import Coded, Floats, Ints, Texts
from core.errors import InputError, Location, suggestion
from core.options.names import folded
from core.tables.cells import Cells, containing
from core.tables.column import Column, Kind
from core.tables.dates import SERIAL_ZERO, lacks_year, names_first_days, parse_dates, parse_utc_offsets
from core.tables.dialect import Dialect
from core.tables.period_labels import spelled_out


@dataclass(frozen=True)
class Content:
    """A file as its reader returns it: named columns of unparsed cells, and each row's number in the file."""

    columns: Mapping[str, Cells]
    lines: Ints  # (rows,)
    notes: tuple[str, ...] = ()
    usual_decimal: str | None = None  # what 1.234 means in this kind of file, if nothing says otherwise
    categories: tuple[str, ...] = ()  # the columns that the source itself declares to be categories
    serial_zero: date = SERIAL_ZERO  # the day from which serial dates are counted
    doubtful_encoding: str | None = None  # one that was guessed, and is neither Unicode nor Windows-1252
    source: str | None = None  # the user's file, if this is a stored copy under another name


class Table:
    """Named columns that can be asked for as text, numbers or dates.

    A decimal mark or date order that one column leaves open is taken from the others.
    """

    def __init__(self, name: str, content: Content, dialect: Dialect) -> None:
        self.name = content.source or name
        self.columns = tuple(content.columns)
        self.lines = content.lines
        self.notes = content.notes
        self.doubtful_encoding = content.doubtful_encoding
        # By column: the option that the other columns overruled, its value, and theirs. It fills as columns are read.
        self.overruled: dict[str, tuple[str, str, str]] = {}
        self._dialect = dialect
        self._usual_decimal = content.usual_decimal
        self._columns = {
            key: Column(self.name, key, self.lines, cells, content.serial_zero)
            for key, cells in content.columns.items()
        }
        self._by_folded: dict[str, list[str]] = {}
        for column in self.columns:
            self._by_folded.setdefault(folded(column), []).append(column)
        self._labels = {self.find(column) for column in dialect.categories + content.categories}
        self._parsed: dict[tuple[Column, Kind], np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str | None:
        """Return the column of this name, or else the only one that differs just in letter case and spaces, or None."""
        if name.strip() in self._columns:
            return name.strip()
        alike = self._by_folded.get(folded(name), [])
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError(
                Location(self.name),
                " has no ",
                Location(column=name),
                f". {suggestion(name, self.columns)}",
                code="missing_column",
            )
        return found

    def text(self, column: str) -> Texts:
        """Return a column's cells as text. A key such as NA or 007 stays what it is."""
        return self.coded(column).expanded()

    def categories(self, column: str) -> Texts:
        """The cells as read, with "" for every usual spelling of a missing value."""
        return self.coded(column, blank_missing=True).expanded()

    def coded(self, column: str, *, blank_missing: bool = False) -> Coded:
        """Return a column as its distinct texts and a code per row, which takes less memory than `text`."""
        typed = self._typed(column)
        return Coded(typed.spellings(blank_missing), typed.cells.codes)

    def numbers(self, column: str) -> Floats:
        """Parse a column as numbers. Returns a new float64 array (rows,), with NaN for a missing value."""
        values, typed = self._values(column, "number"), self._typed(column)
        return values[typed.cells.codes] if typed.direct_numbers is None else values.copy()

    def dates(self, column: str) -> np.ndarray:
        """Parse a column as a new datetime64[s] array (rows,), with NaT for a missing value.

        A spreadsheet's serial days, such as 45352, count as dates.
        """
        return self.coded_dates(column).expanded()

    @property
    def date_order(self) -> str | None:
        """The file's date order, "day-first" or "month-first": as its cells show, or else as stated, or else None."""
        return next(iter(self._date_orders)) if len(self._date_orders) == 1 else self._dialect.date_order

    def coded_dates(self, column: str) -> Coded:
        return Coded(self._values(column, "date"), self._typed(column).cells.codes)

    def utc_offsets(self, column: str) -> Floats | None:
        """The seconds east of UTC that each of `dates` is written with, or NaN. None if no row has an offset.

        Z, UTC and GMT are 0. Other names of zones count as no offset, since one such as CST has several meanings.
        """
        cells = self._typed(column).cells
        if cells.utc_offsets is not None:
            return None if np.isnan(cells.utc_offsets).all() else cells.utc_offsets.copy()
        offsets = parse_utc_offsets(cells.distinct)
        return None if np.isnan(offsets).all() else offsets[cells.codes]

    def can_be_dates(self, column: str) -> bool:
        """Tell whether a column can be read as dates: written ones, Excel's serial days, or periods such as 202411."""
        look = self.look(column)
        return look == "date" or (look == "number" and self._typed(column).has_serial_dates())

    def numbers_periods(self, column: str) -> bool:
        """Whether a column holds months, weeks or quarters as numbers, such as 202411."""
        return self.look(column) == "number" and self._typed(column).numbered_periods is not None

    def names_first_days(self, column: str) -> bool:
        """Whether a column names whole periods, such as 2024-W11, so that its `dates` are their first days."""
        return self.numbers_periods(column) or names_first_days(self._typed(column).cells.distinct)

    def lacks_year(self, column: str) -> bool:
        """Whether a column holds days such as Jan-15, which `dates` would take for months or refuse."""
        return lacks_year(self._typed(column).cells.distinct)

    def look(self, column: str) -> Kind:
        """Guess a column's kind from most of its cells. Unlike `kind` it refuses nothing, so it suits keys like A14."""
        column = self.column(column)
        return "text" if column in self._labels else self._columns[column].look

    def kind(self, column: str) -> Kind:
        """Return a column's kind after parsing it in full, so that an invalid or ambiguous cell is refused here."""
        if (kind := self.look(column)) in ("number", "date"):
            self._values(column, kind)
        return kind

    def dated_columns(self) -> list[str]:
        """List the columns whose header is a date or a numbered period, such as 202411."""
        are_dates = parse_dates(Cells.of_objects(self.columns).text).valid
        numbers = [column for column in self.columns if column.isdecimal()]
        if numbers and spelled_out(Cells.of_objects(numbers).text, "") is not None:
            # Beside a column of dates, headers such as 202411 are the numbers of items.
            return [] if "date" in map(self.look, self.columns) else numbers
        return [column for column, is_date in zip(self.columns, are_dates, strict=True) if is_date]

    def non_ascii_cell(self, column: str) -> str | None:
        """Return a cell with a letter outside ASCII, or else the column's name if it has one, or else None."""
        spellings = self._typed(column).cells.distinct
        found = spellings.filter(pc.invert(pc.string_is_ascii(spellings)))
        return found[0].as_py() if len(found) else None if column.isascii() else column

    def derived(self, column: str, texts: Sequence[str], lines: Ints) -> "Table":
        """Make a one-column table from `texts`, with this table's file name and dialect."""
        return Table(self.name, Content({column: Cells.of_objects(texts)}, lines), self._dialect)

    def first_cells(self, column: str, n: int) -> list[str]:
        """Return a column's first `n` cells as they are written."""
        return self._typed(column).cells.take(np.arange(min(n, len(self)))).text.to_pylist()

    def head(self, n: int = 10) -> pd.DataFrame:
        rows = np.arange(min(n, len(self)))
        cells = {name: column.cells.take(rows).text.to_pylist() for name, column in self._columns.items()}
        return pd.DataFrame(cells, index=self.lines[rows])

    def _typed(self, name: str) -> Column:
        return self._columns[self.column(name)]

    def _values(self, name: str, kind: Kind) -> np.ndarray:
        column = self._typed(name)
        if (column, kind) not in self._parsed:
            if kind == "date":
                self._parsed[column, kind] = column.dates(
                    lambda: self._shared_convention(column, "date_order", self._date_orders)
                )
            else:
                self._parsed[column, kind] = column.numbers(lambda: self._decimal(column))
        return self._parsed[column, kind]

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return self._conventions("number")

    @cached_property
    def _date_orders(self) -> set[str]:
        return self._conventions("date")

    def _conventions(self, kind: Kind) -> set[str]:
        columns = (column for name, column in self._columns.items() if name not in self._labels)
        return {convention for column in columns for convention in column.conventions(kind)}

    def _shared_convention(self, column: Column, key: str, shown: set[str]) -> str | None:
        """Return the decimal mark or date order that the other columns agree on (`shown`), or else the option `key`.

        That option may be None. If the columns contradict it, this is noted in `overruled`.
        """
        given: str | None = getattr(self._dialect, key)
        if len(shown) != 1:
            return given
        (agreed,) = shown
        if given not in (None, agreed):
            self.overruled[column.name] = key, str(given), agreed
        return agreed

    def _decimal(self, column: Column) -> str | None:
        if self._dialect.decimal or self._decimal_marks:
            return self._shared_convention(column, "decimal", self._decimal_marks)
        # 1,234 could be a decimal or a thousand in any kind of file, so the user has to say.
        return None if containing(column.cells.distinct, ",").any() else self._usual_decimal
