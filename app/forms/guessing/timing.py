"""What a table's columns say about time: regular readings, and the numbers of receipts."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from core.errors import InputError
from core.history.dates.clock import infer_period, per_day, regular_stride
from core.tables import Table

_UNITS = {"minute": "m", "hour": "h", "day": "D", "week": "W", "month": "M"}  # as NumPy spells them
_RECEIPT = re.compile(
    r"(?i)\W*(receipt|transaction|txn|invoice|ticket|bill|order|basket|sale|bon|beleg)?[\W_]*(id|no|nr|num|number)?\W*"
)


def has_times(table: Table, column: str) -> bool:
    dates = _dates(table, column)
    return len(np.unique(dates - dates.astype("datetime64[D]"))) > 1


def is_regular_within_days(table: Table, column: str) -> bool:
    """Whether a column's times fall on regular hours, half hours or quarter hours, as a meter's readings do."""
    return has_times(table, column) and per_day(infer_period(_dates(table, column))) > 1


def step_of(table: Table, column: str) -> tuple[int, str] | None:
    """Return how far apart a column's dates are, such as (2, "week"). None unless it holds two different dates."""
    if table.look(column) != "date" or len(np.unique(dates := _dates(table, column))) < 2:
        return None
    period = infer_period(dates)
    if period not in _UNITS:
        return 1, period
    return regular_stride(dates.astype(f"datetime64[{_UNITS[period]}]").astype(np.int64)), period


def numbers_receipts(table: Table, column: str, date: str) -> bool:
    """Whether a column seems to hold receipt numbers, judged against the column `date`.

    It must hold whole numbers, some day must have several rows, and either its header is like a receipt's or its
    numbers rise from day to day.
    """
    with suppress(InputError):
        sales = pd.DataFrame(
            {"day": table.dates(date).astype("datetime64[D]"), "number": table.numbers(column)}
        )
        if sales["day"].is_unique or (sales["number"].dropna() % 1).any():
            return False
        if _RECEIPT.fullmatch(column):
            return True
        low, high = sales.groupby("day")["number"].agg(["min", "max"]).to_numpy().T
        return len(low) > 5 and ((low[1:] >= high[:-1]) & (high[1:] > high[:-1])).mean() > 0.9
    return False


def _dates(table: Table, column: str) -> np.ndarray:
    """Return a column's dates without the blanks. The array is empty if the column cannot be read as dates."""
    with suppress(InputError):
        return (dates := table.dates(column))[~np.isnat(dates)]
    return np.empty(0, "datetime64[s]")
