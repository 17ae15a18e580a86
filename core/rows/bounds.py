"""Checking a column's numbers against the bounds of the parameter that they give."""

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError, Key
from core.problems.binding import Parameter, faults_in
from core.rows.rows import Rows


def check_bounds(
    rows: Rows, column: str, values: Floats, name: str, mark: Parameter, *, predicted: bool
) -> None:
    """Refuse a value that the parameter `name` cannot take, and say where it is and how many there are."""
    if not (found := faults_in(values, mark)):
        return
    wrong, rule = found
    row, remedy = wrong[0], _how_many(rows, column, wrong)
    if predicted and values[row] < 0 == mark.least:
        remedy += " If a negative value is a return or a refund, set it to 0, or take it off the sale that it undoes."
    raise InputError(
        rows.place(row, column),
        f": {values[row]:g} {rule}, since it gives ",
        Key(name),
        f". {remedy}",
        code="bad_value",
    )


def _how_many(rows: Rows, column: str, wrong: Ints) -> str:
    # A cell of a joined file can stand behind many rows, and a column that was made can hold several of the file's.
    count = (
        len(wrong) if column in rows.made else len(np.unique(rows.views[rows.column(column)].index[wrong]))
    )
    where = "file" if column in rows.origins and len(rows.origins[column].values) > 1 else "column"
    if count == 1:
        return f"It is the only such value in the {where}. Correct it."
    return f"The {where} has {count:,} such values. Correct them."
