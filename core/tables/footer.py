"""Finding the rows under a table that are not data: remarks and totals."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from core.arrays import Ints
from core.errors import InputError
from core.tables.cells import MISSING, Cells
from core.tables.header import are_values
from core.tables.numbers import parse_numbers

_MOST_REMARKS = 20
_SUMMARY = re.compile(
    r"(grand |overall )?(totals?|sum|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|totaal|totale|somme"
    r"|suma|total général|average|mean):?",
    re.IGNORECASE,
)


def count_remarks(columns: Sequence[Cells], rows: Ints, sizes: Ints | None) -> int:
    """How many last rows are remarks, such as a source: a lone cell of words, set off from the table."""
    if len(columns) < 2:
        return 0
    remarks = 0
    for back in range(1, min(_MOST_REMARKS, len(rows) - 1) + 1):
        row = rows[-back]
        first, *others = (cells.text[row].as_py() for cells in columns)
        if any(others) or are_values([first])[0] or not re.search(r"[ :#]", first):
            break
        if row - rows[-back - 1] > 1 or (sizes is not None and sizes[row] == 1):
            remarks = back
    return remarks


def ends_in_totals(name: str, columns: Sequence[Cells], rows: Ints) -> bool:
    if len(rows) < 3:
        return False
    last = [cells.text[rows[-1]].as_py() for cells in columns]
    used = [(cells, cell) for cells, cell in zip(columns, last, strict=True) if cell.lower() not in MISSING]
    numbers = [cells for cells, cell in used if _is_number(cell)]
    label = next((cell for cells, cell in used[:2] if _is_label(cells, cell, rows)), None)
    if label is not None:
        if any(_adds_up(cells, rows) for cells in numbers) or (len(used) == 1 and len(columns) > 1):
            return True
        if numbers:
            raise InputError(
                f"{name}, row {rows[-1] + 1}: '{label}' looks like a summary of the rows above, but is not "
                "their sum. Delete the row, or rename it if it is data."
            )
    return len(rows) > 10 and len(numbers) == len(used) and _all_add_up(numbers, rows)


def _all_add_up(columns: Sequence[Cells], rows: Ints) -> bool:
    """With no label to go by, chance is ruled out by a second column, or by an exact sum of many values."""
    sums = [cells for cells in columns if cells.text[rows[-1]].as_py().strip("0.,")]
    if len(sums) == 1:
        return _adds_up(sums[0], rows, tolerance=1e-9, fewest=10)
    return bool(sums) and all(_adds_up(cells, rows) for cells in sums)


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and bool(are_values([cell])[0])


def _is_label(cells: Cells, cell: str, rows: Ints) -> bool:
    """A name that also stands higher up is an item's name, such as the company Total."""
    return bool(_SUMMARY.fullmatch(cell)) and pc.sum(pc.equal(cells.take(rows).text, cell)).as_py() == 1


def _adds_up(cells: Cells, rows: Ints, tolerance: float = 1e-3, fewest: int = 2) -> bool:
    """The tolerance allows for cells that were rounded after their sum was taken."""
    parsed = parse_numbers(cells.take(rows).text)
    for values in (parsed.point, parsed.comma):
        parts = np.nan_to_num(values[:-1], posinf=0, neginf=0)
        # Where signs are mixed, a sum is no larger than its parts, and may equal the last one by chance.
        telling = np.count_nonzero(parts) >= fewest and abs(values[-1]) > np.abs(parts).max()
        if telling and np.isclose(parts.sum(), values[-1], rtol=tolerance, atol=0):
            return True
    return False
