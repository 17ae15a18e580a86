"""Labels of weeks and months that only the whole column explains, such as 202411, 15-Jan or 2023-W53."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Ints
from core.tables.cells import all_match

_MONDAY, _SUNDAY = 0, 6
_WEEK_HEADER = re.compile(r"(?i)week|woche|semaine|semana|ww|(?<![a-z])(wk|kw|cw)(?![a-z])")
_MONTH_HEADER = re.compile(r"(?i)month|monat|mois|yymm|(?<![a-z])(mes|mon|ym)(?![a-z])")
_FEWEST_QUARTERS, _FEWEST_DAYS = 5, 10


def spelled_out(text: pa.Array, header: str) -> pa.Array | None:
    """Rewrite period numbers as text: 202403 as 2024-03 or 2024-W03, and 20241 as 2024-Q1.

    Returns None if they are no such numbers, or if neither they nor the `header` tell months from weeks.
    """
    quarters = len(text) >= _FEWEST_QUARTERS and all_match(text, r"20\d\d[1-4]|")
    if not quarters and not all_match(text, r"(?:19|20)\d\d(?:[0-4]\d|5[0-3])|"):
        return None
    labels = [label for label in text.to_pylist() if label]
    years, later = {label[:4] for label in labels}, {label[4:] for label in labels if int(label[4:]) > 12}
    if quarters:
        mark = "Q"
    elif len(later) > 1 or _WEEK_HEADER.search(header):  # a single 13 is a mistyped month
        mark = "W"
    elif len(years) > 1 or _MONTH_HEADER.search(header):
        mark = ""
    else:
        return None
    return pc.replace_substring_regex(text, r"^(\d{4})", rf"\1-{mark}")


def mondays(years: Ints, weeks: Ints) -> Floats:
    """The Monday of each numbered week, in days since 1970, or NaN if its year has no such week.

    Weeks are those of ISO 8601, unless only another numbering fits them all, or makes them follow without a gap.
    """
    readings = [_mondays(years, weeks, numbering) for numbering in _NUMBERINGS]
    fitting = [days for days in readings if not np.isnan(days).any()]
    _, distinct = np.unique(100 * years + weeks, return_index=True)
    breaks = [np.count_nonzero(np.diff(days[distinct]) != 7) for days in fitting]
    if not fitting or (fitting[0] is readings[0] and min(breaks) > 0):
        return readings[0]
    return fitting[int(np.argmin(breaks))]


def _mondays(years: Ints, weeks: Ints, first_week: Callable[[int], date]) -> Floats:
    distinct, codes = np.unique(years, return_inverse=True)
    bounds = [(first_week(year), date(year, 1, 1), date(year, 12, 31)) for year in distinct.tolist()]
    first, new_year, end = np.array(bounds, "datetime64[D]").astype(np.int64)[codes].T
    starts = first + 7 * (weeks - 1)
    if first_week is _iso_week:  # which belongs to the year of its Thursday
        exists = (new_year <= starts + 3) & (starts + 3 <= end)
    else:
        exists = (new_year <= starts + 6) & (starts <= end)
    return np.where(
        exists, np.busday_offset(starts.astype("datetime64[D]"), 0, "forward").astype(int), np.nan
    )


def _iso_week(year: int) -> date:
    return date.fromisocalendar(year, 1, 1)


def _first_whole_week(weekday: int, year: int) -> date:
    """Return the day on which week 1 starts as strftime's %W or %U counts: the year's first such `weekday`."""
    return date(year, 1, 1) + timedelta((weekday - date(year, 1, 1).weekday()) % 7)


def _week_of_new_year(weekday: int, year: int) -> date:
    """Return the day on which week 1 starts as a spreadsheet's WEEKNUM counts: the week that holds 1 January.

    Weeks start on `weekday`, where 0 is Monday.
    """
    return date(year, 1, 1) - timedelta((date(year, 1, 1).weekday() - weekday) % 7)


_NUMBERINGS: list[Callable[[int], date]] = [
    _iso_week,
    *(partial(rule, day) for rule in (_first_whole_week, _week_of_new_year) for day in (_MONDAY, _SUNDAY)),
]


def are_days(months: Ints, numbers: Ints) -> bool:
    """Tell whether the numbers in labels such as Jan-15 are days and not years. The labels are in the file's order.

    They are days if that spaces the labels more evenly in time.
    """
    if not ((numbers >= 1) & (numbers <= 31)).all() or len(numbers) < 2:
        return False
    as_days = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])[months - 1] + numbers
    by_day, by_month = _regularity(as_days), _regularity(12 * numbers + months)
    return by_day > by_month or (by_day == by_month and len(numbers) >= _FEWEST_DAYS)


def _regularity(times: Ints) -> int:
    """Score how evenly spaced some times are: the count of their commonest step, doubled if they are in order."""
    steps = np.diff(times)
    _, counts = np.unique(np.diff(np.unique(times)), return_counts=True)
    return int(counts.max(initial=0)) * (2 if (steps >= 0).all() or (steps <= 0).all() else 1)
