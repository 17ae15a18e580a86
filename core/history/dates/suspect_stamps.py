"""Dates and times that can be read, but would give a wrong history: a mistyped year, an unstated clock change."""

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.errors import InputError, Key
from core.history.dates.clock import Clock
from core.history.dates.zones import DAY, HOUR, instants_of, zone_changing_at
from core.rows.keys import combined, key_codes
from core.rows.options import Data, History
from core.rows.rows import Rows

_RARE = 0.1  # repeats or gaps on more of the stamps than this are the file's habit, and no clock change
_MOST_TRIED = 20


def refuse_stray_dates(rows: Rows, column: str, has_target: np.ndarray) -> None:
    """Refuse a row or two, or one whole date, that lie far from all the others."""
    dates, spellings = rows.coded_dates(column).pruned()
    distinct, codes = np.unique(dates.astype(np.int64) // DAY, return_inverse=True)
    if len(distinct) < 5:
        return
    steps = np.diff(distinct)
    apart = steps > 10 * np.median(steps)
    stretches = np.append(0, np.cumsum(apart & (steps > 28)))  # (dates,) runs of dates that lie together
    if not stretches.any():
        return
    counts = np.bincount(codes, np.bincount(spellings))
    few_rows = (np.bincount(stretches, counts) <= max(1, np.median(counts) / 2))[stretches]
    lonely = few_rows | (np.bincount(stretches) == 1)[stretches]
    if not lonely.any() or counts[lonely].sum() / len(rows) > _RARE:
        return
    days, few_rows, lonely = (by_date[codes][spellings] for by_date in (distinct, few_rows, lonely))
    first, last = days[~lonely].min(), days[~lonely].max()
    distance = np.maximum(first - days, days - last)
    # A whole date within a year of the end may be the first of a new season. So may blank rows to decide.
    far = (has_target & (distance > np.where(few_rows, 180, 360))) | (distance > 5 * 365)
    if (stray := lonely & (far | ((distance > 0) & _interrupts(days)))).any():
        row, (start, end) = int(stray.argmax()), np.array([first, last]).astype("datetime64[D]")
        raise InputError(
            rows.place(row, column),
            f": '{rows.text(column)[row]}' lies far from the other dates, which run from {start} to {end}. "
            "Correct its year, or remove it.",
            code="suspect_value",
        )


def _interrupts(days: Ints) -> np.ndarray:
    """Mark the rows whose day is over 300 days from its neighbours in the file, while those are close to each other.

    That suggests a mistyped year.
    """
    changes = np.diff(days, prepend=days[0] - 1) != 0
    runs = days[changes]
    before, after = np.append(runs[0], runs[:-1]), np.append(runs[1:], runs[-1])
    return ((np.abs(runs - before) > 300) & (np.abs(after - before) < 63))[np.cumsum(changes) - 1]


def ask_for_timezone(rows: Rows, data: Data, history: History, clock: Clock) -> None:
    """Refuse local times that repeat or skip an hour just when the clocks changed in a zone that is not stated."""
    column = data.instance[0]
    if (
        clock.per_day <= 1
        or rows.utc_offsets(column) is not None
        or (clock.zone and history.repeats != "refuse")
    ):
        return
    local = rows.dates(column).astype(np.int64)
    distinct, codes = np.unique(local, return_inverse=True)
    if len(distinct) < 2 or (step := np.median(np.diff(distinct))) > HOUR:
        return
    repeated = pd.Index(combined(codes, key_codes([rows], data.item, fold=True))).duplicated()
    if clock.zone:
        repeated &= np.equal(*instants_of(local, clock.zone))
    suspects = [(np.unique(local[repeated]), True, "comes twice, as it did when the clocks went back")]
    if not clock.zone and (history.horizon or history.missing != "skip"):
        skipped = distinct[:-1][np.diff(distinct) == HOUR + step] + int(step)
        suspects.append((skipped, False, "is absent, as it was when the clocks went forward"))
    stated = f", but not in {history.timezone}" if history.timezone else ""
    for times, back, fault in suspects:
        for time in _at_night(times)[: _MOST_TRIED if len(times) <= _RARE * len(distinct) else 0].tolist():
            if zone := zone_changing_at(time, back=back):
                row = int(np.argmax(repeated & (local == time) if back else local == time + HOUR))
                when = np.datetime_as_string(np.datetime64(time, "s"), unit="m").replace("T", " ")
                raise InputError(
                    rows.place(row, column),
                    f": {when} {fault} in {zone}{stated}. Say where these times are local, such as ",
                    Key("timezone", zone),
                    ".",
                    code="ambiguous",
                )


def _at_night(local: Ints) -> Ints:
    """Keep the times between 22:00 and 04:00, which is when clocks change."""
    return local[(local + 2 * HOUR) % DAY < 6 * HOUR]
