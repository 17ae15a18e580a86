"""Finding the rows under a table that are not data: remarks and totals."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from core.arrays import Floats, Ints, as_slice
from core.errors import InputError, Location
from core.tables.cells import MISSING, TEXT, Cells
from core.tables.header import are_values
from core.tables.numbers import parse_numbers

_MOST_REMARKS = 20
_FIRST_ROWS = 1_000
_ROUNDING = 1e-3  # cells are often rounded after their sum was taken
_SUMMARY = re.compile(
    r"(grand |overall )?(totals?|sum|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|totaal|totale|somme"
    r"|suma|total général|average|mean):?",
    re.IGNORECASE,
)


def count_remarks(columns: Sequence[Cells], rows: Ints, sizes: Ints | None) -> int:
    """Count the last rows that are remarks, such as a source: a lone cell of words, set off from the table."""
    if len(columns) < 2:
        return 0
    remarks = 0
    for back in range(1, min(_MOST_REMARKS, len(rows) - 1) + 1):
        row = rows[-back]
        first, *others = (cells.at(row) for cells in columns)
        if any(others) or are_values([first])[0] or not re.search(r"[ :#]", first):
            break
        if row - rows[-back - 1] > 1 or (sizes is not None and sizes[row] == 1):
            remarks = back
    return remarks


def ends_in_totals(name: str, columns: Sequence[Cells], rows: Ints) -> bool:
    """Tell whether the last row holds totals. Refuse one that is labelled so but does not add up."""
    if len(rows) < 3:
        return False
    last = [cells.at(rows[-1]) for cells in columns]
    used = [place for place, cell in enumerate(last) if cell.lower() not in MISSING]
    numeric = parse_numbers(pa.array(last, TEXT)).valid
    numbers = [place for place in used if numeric[place]]
    label = next((last[place] for place in used[:2] if _is_label(columns[place], last[place], rows)), None)
    if label is None:
        sums = [columns[place] for place in numbers if last[place].strip("0.,")]
        return len(rows) > 10 and numbers == used and _are_unlabelled_totals(sums, rows)
    if not numbers:
        return len(columns) > len(used) == 1
    if not any(_adds_up(*reading) for place in numbers for reading in _readings(columns[place], rows)):
        raise InputError(
            Location(name, rows[-1] + 1),
            f": '{label}' looks like a summary of the rows above, but is not their sum. Delete the row, or rename "
            "it if it is data.",
            code="bad_table",
        )
    return True


def _is_label(cells: Cells, cell: str, rows: Ints) -> bool:
    """Whether a cell labels a summary. If it also stands higher up, it is an item, such as the company Total."""
    return bool(_SUMMARY.fullmatch(cell)) and np.count_nonzero(cells.holding(cell)[rows]) == 1


def _are_unlabelled_totals(sums: Sequence[Cells], rows: Ints) -> bool:
    """Tell whether a last row with no label holds the sums of these columns.

    To rule out chance, several columns must add up, or one must be the exact sum of many values.
    """
    tolerance, fewest = (_ROUNDING, 2) if len(sums) > 1 else (1e-9, 10)

    def is_total(parts: Floats, total: float) -> bool:
        stands_out = np.count_nonzero(parts) >= fewest and abs(total) > np.abs(parts).max()
        return bool(stands_out) and _adds_up(parts, total, tolerance)

    # A few rows nearly always show that the last is no larger than the others.
    few = np.append(rows[:-1][:_FIRST_ROWS], rows[-1])
    if not all(
        any(abs(total) > np.abs(parts).max() for parts, total in _readings(cells, few)) for cells in sums
    ):
        return False
    return bool(sums) and all(any(is_total(*each) for each in _readings(cells, rows)) for cells in sums)


def _readings(cells: Cells, rows: Ints) -> list[tuple[Floats, float]]:
    """Parse a column under each decimal mark. Return for each (the values above the last of `rows`, the last value)."""
    above = cells.take(as_slice(rows[:-1]))
    last = parse_numbers(pa.array([cells.at(rows[-1])], TEXT))
    return [
        (np.nan_to_num(values, posinf=0, neginf=0)[above.codes], last[mark][0])
        for mark, values in parse_numbers(above.distinct).items()
    ]


def _adds_up(parts: Floats, total: float, tolerance: float = _ROUNDING) -> bool:
    return math.isclose(parts.sum(), total, rel_tol=tolerance)
