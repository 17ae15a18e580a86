"""Cutting the table out of a sheet or a text file, which may also hold titles, gaps and totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow.compute as pc

from core.arrays import Ints, as_slice
from core.errors import InputError, Key, Location, counted
from core.tables.cells import Cells
from core.tables.dates import SERIAL_ZERO
from core.tables.footer import count_remarks, ends_in_totals
from core.tables.header import HEAD_ROWS, find_header
from core.tables.sizes import check_shape
from core.tables.table import Content

_RULE = re.compile("[-=_–—]*")


@dataclass(frozen=True)
class Grid:
    """Every cell of a sheet or a text file, by column, before its table is found. Rows count from 0."""

    columns: Sequence[Cells]
    notes: tuple[str, ...]
    sizes: Ints | None = None  # (rows,) in a text file, the number of cells in each row
    usual_decimal: str | None = None
    serial_zero: date = SERIAL_ZERO
    doubtful_encoding: str | None = None


def cut_table(name: str, grid: Grid, header_row: int | None) -> Content:
    """Find a grid's header and data rows, and return them as named columns, with notes on what was skipped."""
    used = {place: cells for place, cells in enumerate(grid.columns) if cells.filled.any()}
    if not used:
        raise InputError(
            Location(name),
            " is empty. It needs a row of column names and at least one row of data.",
            code="no_data",
        )
    filled = np.flatnonzero(np.logical_or.reduce([cells.filled for cells in used.values()]))
    header = _header(name, grid, filled, header_row)
    names = {place: _name(cells, header) for place, cells in used.items()}
    notes = list(grid.notes)
    if titles := int(np.searchsorted(filled, header)):
        notes.append(
            f"The column names are in row {header + 1}. Skipped {counted(titles, 'row')} above them."
        )

    rows: Ints = filled[np.searchsorted(filled, header, side="right") :]
    used = {place: cells for place, cells in used.items() if names[place] or cells.filled[rows].any()}
    rows = _data_rows(name, grid, list(used.values()), header, rows, notes)
    if grid.sizes is not None and header >= 0:
        _refuse_ragged(name, grid.sizes, used, header, rows)
    if len(used) == 1:
        rows = _with_gaps(grid, header, rows, notes)
    elif gaps := int(rows[-1] - header - np.diff(np.searchsorted(filled, [header, rows[-1]], "right"))[0]):
        notes.append(f"Skipped {counted(gaps, 'row')} with nothing in them.")

    kept = as_slice(rows)
    columns = {place: cells.take(kept) for place, cells in used.items()}
    first = min(columns)
    if header >= 0 and not names[first] and len(columns) > 1 and _is_row_number(columns[first]):
        del columns[first]
        notes.append("Skipped the first column, which has no name and only numbers the rows.")
    check_shape(name, len(rows), len(columns))
    named = name_columns(name, [(names[place] or f"column_{place + 1}", columns[place]) for place in columns])
    row_numbers = np.add(rows, 1, dtype=np.int32)
    return Content(
        named,
        row_numbers,
        tuple(notes),
        grid.usual_decimal,
        serial_zero=grid.serial_zero,
        doubtful_encoding=grid.doubtful_encoding,
    )


def name_columns(name: str, columns: Sequence[tuple[str, Cells]]) -> dict[str, Cells]:
    for column, count in Counter(column for column, _ in columns).items():
        if count > 1:
            raise InputError(
                Location(name),
                f" has {count} columns named '{column}'. Give each its own name.",
                code="bad_table",
            )
    return dict(columns)


def _header(name: str, grid: Grid, filled: Ints, given: int | None) -> int:
    """Return the index of the header row: the `given` row (from 1), or else the detected one. -1 if `given` is 0."""
    if given is not None:
        if given and given - 1 not in filled:
            raise InputError(
                Location(name),
                f" has nothing in row {given}. Correct ",
                Key("header_row"),
                ", or leave it out.",
                code="bad_table",
            )
        return given - 1
    start = int(filled[0])
    first_rows = slice(start, start + HEAD_ROWS)
    head = np.array([cells.take(first_rows).text.to_pylist() for cells in grid.columns], object).T
    if grid.sizes is not None:
        # A comment may hold separators, but hardly ever just as many as the table's rows.
        sizes = grid.sizes[first_rows]
        comments = np.array([cell.startswith("#") for cell in head[:, 0]]) & (sizes != grid.sizes[filled[-1]])
        if (head[~comments] != "").any():
            head[comments] = ""
    return find_header(name, head, start)


def _name(cells: Cells, header: int) -> str:
    """Read a column's name from its cell in the `header` row, joined onto one line. It is "" if there is no header."""
    return " ".join(map(str.strip, cells.at(header).splitlines())) if header >= 0 else ""


def _data_rows(
    name: str, grid: Grid, columns: list[Cells], header: int, rows: Ints, notes: list[str]
) -> Ints:
    """Return the `rows` that are data, without repeated headers, a line of dashes, remarks and totals.

    What is dropped is described in `notes`, in place.
    """
    if header >= 0 and len(columns) > 1:
        repeats = rows[columns[0].holding(columns[0].at(header))[as_slice(rows)]]
        for cells in columns[1:] if repeats.size else ():
            repeats = repeats[cells.holding(cells.at(header))[repeats]]
        # Under names such as 0, 1 and 2, the same row is just data.
        if repeats.size and not all(_name(cells, header).isdecimal() for cells in columns):
            rows = np.setdiff1d(rows, repeats, assume_unique=True)
            notes.append(f"Skipped {counted(repeats.size, 'row')} where the column names are repeated.")
    if rows.size and len(columns) > 1 and all(_RULE.fullmatch(cells.at(rows[0])) for cells in columns):
        notes.append(f"Skipped the dashes under the column names, in row {rows[0] + 1}.")
        rows = rows[1:]
    if not rows.size:
        raise InputError(
            Location(name),
            f" has column names in row {header + 1}, but no rows of data under them.",
            code="no_data",
        )
    if remarks := count_remarks(columns, rows, grid.sizes):
        notes.append(f"Skipped the remarks under the table, from row {rows[-remarks] + 1} on.")
        rows = rows[:-remarks]
    if ends_in_totals(name, columns, rows):
        notes.append(f"Skipped the totals in row {rows[-1] + 1}.")
        rows = rows[:-1]
    return rows


def _refuse_ragged(name: str, sizes: Ints, used: dict[int, Cells], header: int, rows: Ints) -> None:
    """Refuse a row with too many or too few cells, since its later cells may be under the wrong names."""
    width, under = sizes[header], as_slice(rows)
    # Excel leaves out the separators of last columns that are empty throughout.
    named = [place for place, cells in used.items() if cells.filled[header] and cells.filled[under].any()]
    needed = max(named, default=-1) + 1
    wrong = sizes[under] < needed
    for place, cells in used.items():
        if place >= width:
            wrong |= cells.filled[under]
        elif place >= needed:  # the header ends in a separator, so only a longer row is a fault
            wrong |= cells.filled[under] & (sizes[under] > width)
    if wrong.any():
        row = rows[wrong.argmax()]
        advice = (
            "Put quotes around a cell that contains the separator, or name the extra column."
            if sizes[row] > width
            else "Add a separator for each empty cell, and check that the file was not cut off."
        )
        raise InputError(
            Location(name, row + 1),
            f": the number of cells is {sizes[row]}, but the header in row {header + 1} has {width}. {advice}",
            code="bad_table",
        )


def _with_gaps(grid: Grid, header: int, rows: Ints, notes: list[str]) -> Ints:
    """Return the `rows` of a one-column table plus the empty ones among them, which are missing values.

    Skipping them would shift a join by row order. A file that is double-spaced throughout keeps only `rows`.
    """
    if len(rows) > 2 and (np.diff(rows, prepend=header) == 2).all():
        return rows  # the whole file is double-spaced
    last = rows[-1]
    if grid.sizes is not None and len(grid.columns) == 1:
        # Programs write a missing value on a line of its own as "", so those count at the end as well.
        quoted = (grid.sizes[last + 1 :] == 1) & ~grid.columns[0].filled[last + 1 :]
        last += int(np.logical_and.accumulate(quoted).sum())
    kept = np.arange(header + 1, last + 1)
    if len(kept) > len(rows):
        first = np.setdiff1d(kept, rows, assume_unique=True)[0]
        notes.append(f"There is only one column, so an empty row such as row {first + 1} is a missing value.")
    return kept


def _is_row_number(cells: Cells) -> bool:
    first = cells.at(0)
    if first not in ("0", "1"):
        return False
    return cells.text.equals(pc.cast(np.arange(len(cells.codes)) + int(first), cells.distinct.type))
