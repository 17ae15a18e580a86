"""Finding the groups, such as schools, that a trial gave their arm as a whole."""

import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Ints
from core.rows.rows import Rows

LOG_CHANCE = np.log(1e-9)  # rows that were randomised one by one agree within groups less often than this
# In each arm. With fewer, a column may only spell the arm or its dose in another way.
FEWEST_NAMES, FEWEST_NUMBERS = 2, 4
SAMPLE, SCREENED_ROWS = 200, 5_000  # most columns are ruled out by their first rows
_FRACTION = re.compile(r"[.,]\d*[1-9]")


def whole_groups(rows: Rows, arm: Ints, columns: Sequence[str]) -> str | None:
    """Find the one of `columns` that names groups, such as schools, whose rows all have the same `arm`, or None.

    Chance must not explain that agreement. Of several, text is preferred to whole numbers, and then fewer
    groups.
    """
    found = {}
    for column in columns:
        view, is_number = rows.views[column], rows.look(column) == "number"
        if is_number and any(map(_FRACTION.search, view.table.first_cells(view.column, SAMPLE))):
            continue
        names, codes = rows.coded(column, blank_missing=True)
        screened = slice(SCREENED_ROWS)
        if _arms_of_names(names, codes[screened], arm[screened]) is None:
            continue
        if (arms := _arms_of_names(names, codes, arm)) is None:
            continue
        used = arms >= 0
        counts = np.bincount(arms[used], minlength=arm.max() + 1)
        repeats = np.bincount(codes, minlength=len(names))[used] - 1
        by_luck = repeats @ np.log(np.bincount(arm)[arms[used]] / len(arm))
        if by_luck < LOG_CHANCE and counts.min() >= (FEWEST_NUMBERS if is_number else FEWEST_NAMES):
            found[column] = is_number, counts.sum()
    return min(found, key=found.__getitem__, default=None)


def _arms_of_names(names: np.ndarray, codes: Ints, arm: Ints) -> Ints | None:
    """Return the arm of the rows with each name, (names,), or None if the rows of some name are in several arms.

    Row r has the name `names[codes[r]]`. A name that is blank or on no row gets -1.
    """
    arms = np.full(len(names), -1)
    arms[codes] = arm
    if (names[codes[arms[codes] != arm]] != "").any():
        return None
    return np.where(names == "", -1, arms)
