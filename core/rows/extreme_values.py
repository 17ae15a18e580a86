"""Finding a value that cannot be meant, such as a barcode that was scanned into the quantity."""

from collections.abc import Callable, Iterator

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError, Location, Notice
from core.rows.rows import Rows

# Multiples of the usual size. A column may hold items of very different sizes, so it gets more room than one item.
WITHIN_ITEM, WITHIN_COLUMN = 1_000, 100_000
BEYOND_DOUBT = 10_000  # within an item, no bulk order is this many times the usual


def refuse_extreme(rows: Rows, column: str) -> None:
    """Refuse a column with a value of more than WITHIN_COLUMN times its usual size."""
    for notice in extreme_value(rows.numbers(column), WITHIN_COLUMN, lambda row: rows.place(row, column)):
        raise InputError(*notice.parts, code="suspect_value")


def widely_spread(values: Floats, offsets: Ints, times: int) -> Ints:
    """Return the numbers of the groups of `values` whose largest is over `times` their smallest, ignoring sign and 0.

    `offsets` says where each group starts. Only in these groups can the slower `extreme_value` find anything.
    """
    starts = offsets[:-1]
    largest = np.fmax(np.fmax.reduceat(values, starts), -np.fmin.reduceat(values, starts))
    if not (largest > times).any() and not ((values != 0) & (values > -1) & (values < 1)).any():
        return starts[:0]  # as with most counts
    smallest = np.fmin.reduceat(np.where(values == 0, np.nan, np.abs(values)), starts)
    return np.flatnonzero(largest > times * smallest)


def extreme_value(values: Floats, times: int, place: Callable[[int], Location]) -> Iterator[Notice]:
    """Warn of the largest value if it is over `times` the usual size. `place` says where a value is.

    The usual size is the one that nine in ten of the values stay within, not counting zeros and blanks.
    """
    sizes = np.abs(values)
    if not len(sizes := sizes[sizes > 0]) or sizes.max() <= times * sizes.min():
        return
    if sizes.max() > times * (usual := np.quantile(sizes, 0.9, method="lower")):
        row = int(np.nanargmax(np.abs(values)))
        yield Notice(
            "suspect_value",
            place(row),
            f": {values[row]:,.15g} is far beyond the usual values, which go up to about {usual:,.6g}. One such "
            "value can spoil every prediction, so correct it or remove its row.",
        )
