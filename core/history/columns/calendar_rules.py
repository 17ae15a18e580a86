"""Columns that follow from the date, such as a weekday or a year, and so are known for any date to come."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts
from core.history.dates.clock import Clock
from core.history.entries.entries import constant_within
from core.rows.keys import first_rows, folded
from core.rows.rows import Rows

Rule: TypeAlias = Callable[[pd.DatetimeIndex], Texts]  # a column's cells on some dates
Part: TypeAlias = Callable[[pd.DatetimeIndex], pd.Index | pd.Series]

# A column of numbers may be one of these plus a constant.
_COUNTS: tuple[Part, ...] = (
    lambda dates: dates.year,
    lambda dates: dates.quarter,
    lambda dates: dates.month,
    lambda dates: dates.day,
    lambda dates: dates.day_of_year,
    lambda dates: dates.day_of_week,
    lambda dates: dates.isocalendar()["year"],
    lambda dates: dates.isocalendar()["week"],
    lambda dates: 100 * dates.year + dates.month,
)
_NAMES: tuple[Part, ...] = (
    lambda dates: dates.month_name(),
    lambda dates: dates.month_name().str[:3],
    lambda dates: "Q" + dates.quarter.astype(str),
)
# Any column may repeat with one of these, as a weekend's mark or a weekday in any language does.
_CYCLES: tuple[Part, ...] = (
    lambda dates: dates.day_of_week,
    lambda dates: 60 * dates.hour + dates.minute,
    lambda dates: 24 * dates.day_of_week + dates.hour,
    lambda dates: dates.day,
    lambda dates: dates.month,
)
FEWEST_CYCLES = 2  # within one year, a month's total would pass for a function of the month


def calendar_rule(rows: Rows, column: str, clock: Clock, periods: Ints) -> Rule | None:
    """Return a function from dates to a column's cells, if the date determines them, as it does a weekday.

    Returns None otherwise, and for a column that is constant or holds dates. `periods` is each row's period.
    """
    spellings, codes = rows.coded(column, blank_missing=True)
    if rows.look(column) == "date" or not constant_within(periods, codes):
        return None
    firsts = first_rows(periods)
    dates, cells = pd.DatetimeIndex(clock.starts(periods[firsts])), spellings[codes[firsts]]
    if (cells == cells[0]).all():
        return None
    if rows.look(column) == "number":
        formula = _counted(dates, rows.take(firsts).numbers(column))
    else:
        formula = _named(dates, cells)
    return formula or _repeating(dates, cells)


def _counted(dates: pd.DatetimeIndex, numbers: np.ndarray) -> Rule | None:
    """Return a function from dates to cells if the `numbers` are a part of the date plus a constant, or else None."""
    # A price that rose by 1 on New Year's Day is no year, so a constant needs more than two values to show it.
    for count in _COUNTS:
        added = numbers - np.asarray(count(dates), float)
        if (added == added[0]).all() and (added[0] == 0 or (added[0] % 1 == 0 and len(set(numbers)) > 2)):
            return lambda later: (np.asarray(count(later), int) + int(added[0])).astype(str).astype(object)
    return None


def _named(dates: pd.DatetimeIndex, cells: Texts) -> Rule | None:
    """Return a function from dates to cells if the `cells` name each date's month or quarter, or else None."""
    for name in _NAMES:
        if (folded(np.asarray(name(dates), object)) == folded(cells)).all():
            return lambda later: np.asarray(name(later), object)
    return None


def _repeating(dates: pd.DatetimeIndex, cells: Texts) -> Rule | None:
    """Return a function from dates to cells if the `cells` repeat by weekday, time, day of month or month, or None."""
    for cycle in _CYCLES:
        places = np.asarray(cycle(dates), np.int64)
        visits = 1 + np.count_nonzero(np.diff(places))
        if visits >= FEWEST_CYCLES * len(set(places)) and constant_within(places, cells):
            usual = pd.Series(cells, dtype=object).groupby(places).first()
            return lambda later: usual.reindex(np.asarray(cycle(later)), fill_value="").to_numpy(object)
    return None
