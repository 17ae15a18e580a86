"""Finding the row of column names among the first rows of a sheet."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from core.arrays import Bools
from core.errors import InputError, Key, Location
from core.tables.cells import MISSING, TEXT, among
from core.tables.dates import parse_dates
from core.tables.numbers import parse_numbers

HEAD_ROWS = 200  # the separator and the header are detected from this many rows
_MOST_TITLES = 30


def are_values(cells: Sequence[str]) -> Bools:
    """Which cells are a number or a date."""
    text = pa.array(cells, TEXT)
    return parse_numbers(text).valid | parse_dates(text).valid


def find_header(name: str, head: np.ndarray, start: int) -> int:
    """Return the file's index of the row of column names. `head` is (rows, columns) of text, from row `start` on.

    A header that looks like data is refused.
    """
    filled = head != ""
    counts = filled.sum(axis=1)
    rows = np.flatnonzero(counts).tolist()
    # Titles are few, so the later rows show how wide the table is.
    width = Counter(counts[rows[len(rows) // 2 :]]).most_common(1)[0][0]
    # A saved data frame leaves its first column unnamed.
    wide = [row for row in rows if 2 * counts[row] > width or (width == 2 and not filled[row, 0])]
    header = next((row for row in wide[1:_MOST_TITLES] if _follows_titles(head, counts, row)), wide[0])
    _refuse_values(name, start + header, head[header][filled[header]])
    return start + header


def _follows_titles(head: np.ndarray, counts: np.ndarray, row: int) -> bool:
    """Tell whether this row is the header, and the rows above it only titles such as `Exported: 1 May`."""
    above, below = counts[:row], np.flatnonzero(counts[row + 1 :])
    comments = all(cell.startswith(("#", "sep=")) for cell in head[:row, 0][above > 0])
    set_apart = comments or (counts[row] <= 2 and above[-1] == 0 and np.count_nonzero(above) <= 8)
    if not below.size or not (above.max() < counts[row] or set_apart):
        return False
    named = head[row] != ""
    names = head[row][named]
    if (head[:row] == head[row]).all(axis=1).any() or among(pa.array(names, TEXT), MISSING).any():
        return False
    return not are_values(names).any() and bool(are_values(head[row + 1 + below[0]][named]).any())


def _refuse_values(name: str, row: int, names: Sequence[str]) -> None:
    """Refuse a header of numbers or dates, unless they are consecutive whole numbers, such as years.

    A file with no header would otherwise lose its first row in silence.
    """
    values = are_values(names)
    if not values[0] or 2 * values.sum() < len(names):
        return
    # Columns are often numbered, or named after years.
    numbered = all(cell.isdecimal() and len(cell) < 10 for cell in names)
    if (
        numbered
        and all(int(b) - int(a) == 1 for a, b in pairwise(names))
        and (len(names) > 1 or names[0] == "0")
    ):
        return
    raise InputError(
        Location(name, row + 1),
        f": the table starts with values such as '{names[0]}', not with column names. Add a row of names, or set ",
        Key("header_row", 0),
        " if there is none, or ",
        Key("header_row", row + 1),
        " if these are the names.",
        code="bad_table",
    )
