"""An uploaded table as it was understood."""

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import Table

ROWS = 5


def preview(table: Table) -> tuple[pd.DataFrame, list[InputError]]:
    """Return the first rows under a row of the columns' types, and the errors of columns that have no clear type."""
    head, kinds, faults = table.head(ROWS).fillna(""), {}, []
    for column in table.columns:
        try:
            kinds[column] = table.kind(column).upper()
            head[column] = list(map(_cell, head[column], _values(table, column)))
        except InputError as error:
            kinds[column] = "UNCLEAR"
            faults.append(error)
    head = head.rename(index=lambda line: f"Row {line}")
    return pd.concat([pd.DataFrame(kinds, index=["Read as"]), head]), faults


def _values(table: Table, column: str) -> list[str]:
    """Return a column's first `ROWS` values as parsed, in unambiguous text such as 03 Feb 2024. A missing one is ""."""
    match table.kind(column):
        case "number":
            return ["" if np.isnan(number) else f"{number:.15g}" for number in table.numbers(column)[:ROWS]]
        case "date":
            dates = pd.DatetimeIndex(table.dates(column)[:ROWS])
            has_times = (dates.dropna() != dates.dropna().normalize()).any()
            return list(dates.strftime("%d %b %Y %H:%M" if has_times else "%d %b %Y").fillna(""))
    return list(table.categories(column)[:ROWS])


def _cell(written: str, value: str) -> str:
    """Return the parsed `value` to show, followed by the cell as `written` if that differs: "1500 (from 1,500)"."""
    return value if value == written else f"{value or 'missing'} (from {written})"
