"""From a history's column of dates and times to the period of each row."""

import re

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts, sorted_distinct
from core.errors import InputError, Key
from core.history.dates.clock import SECONDS, Clock, infer_period, per_day, regular_stride
from core.history.dates.zones import (
    DAY,
    HOUR,
    Zone,
    instants_of,
    named_zone,
    spell_offset,
    written_zone,
)
from core.rows.keys import combined, first_rows, key_codes, key_values
from core.rows.options import Data, History, Period
from core.rows.rows import Rows

_SHORTEST_SEASON = 20 * DAY  # no country has changed its clocks twice within this time


def read_clock(rows: Rows, data: Data, history: History) -> tuple[Clock, Ints]:
    """Read the column of dates. Returns the history's clock, and (rows,) the period of each row."""
    if not rows.can_be_dates(column := data.instance[0]):
        refuse_missing_year(rows, column)
        raise InputError(
            rows.place(0, column),
            f": '{rows.text(column)[0]}' is not a date, and a history needs ",
            Key("instance"),
            " to be a column of dates, such as 2024-03-14, 2024-W11 or 2024-03.",
            code="bad_value",
        )
    (dates, spellings), offsets = key_values(rows, column, dated=True).pruned(), rows.utc_offsets(column)
    written = dates.astype(np.int64)  # (spellings,)
    period = history.period or _period_of(written, history)
    if (history.horizon or _combines_days(history, period)) and marks_ends(rows, column):
        written = written - (SECONDS[period] if per_day(period) > 1 else 1)
    if history.timezone and (per_day(period) > 1 or offsets is not None):
        zone = named_zone(history.timezone)
        instants = _instants_in_zone(rows, data, history, written[spellings], offsets, zone)
    elif offsets is not None and per_day(period) > 1:
        instants, zone = _instants_as_written(rows, column, written[spellings], offsets)
    else:
        clock = _clock_of(history, period, written)
        return clock, clock.count(written).astype(np.int32)[spellings]
    local = instants + zone(instants)
    clock = _clock_of(history, history.period or _period_of(local, history), local, zone)
    return clock, clock.count(instants if clock.zone else local).astype(np.int32)


def local_times(rows: Rows, column: str, history: History) -> Ints:
    """Return each row's local time in seconds since 1970, in the history's time zone if it states one.

    If the times name their periods' ends (`marks_ends`), all are moved back a second, to fall in those
    periods.
    """
    local, offsets = rows.dates(column).astype(np.int64), rows.utc_offsets(column)
    if history.timezone and offsets is not None:
        instants = local - np.nan_to_num(offsets).astype(np.int64)
        local = np.where(np.isnan(offsets), local, instants + named_zone(history.timezone)(instants))
    return local - marks_ends(rows, column)


def refuse_missing_year(rows: Rows, column: str) -> None:
    """Refuse dates such as Jan-15, which would otherwise be read as months of many years."""
    if rows.lacks_year(column):
        raise InputError(
            rows.place(0, column),
            f": dates such as '{rows.text(column)[0]}' seem to be days, but have no year. Save them with their "
            "year, as in 2024-01-15, or if they are months, as in 2015-01.",
            code="bad_value",
        )


def stamp_rows(rows: Rows, column: str, clock: Clock, periods: Ints) -> Ints:
    """Pick a small set of rows in which every distinct timestamp of the column, and every period, occurs."""
    spellings = first_rows(rows.coded(column).codes)
    # Only at a clock change can one spelling stand for two periods.
    return np.union1d(spellings, first_rows(periods)) if clock.zone else spellings


def is_time_of_day(cells: Texts, header: str) -> bool:
    """Whether a column holds times such as 08:15, or whole hours under the header "hour"."""
    pattern = r"\d\d?(\.0|:\d\d.*)?" if re.match(r"(?i)hour(?![a-z])", header) else r"\d\d?:\d\d.*"
    return bool(pd.Series(pd.unique(cells)[:200], dtype=object).str.fullmatch(pattern).all())


def marks_ends(rows: Rows, column: str) -> bool:
    """Tell whether a column's times name the ends of their periods: it has midnights, and writes all as 24:00."""
    dates, codes = rows.coded_dates(column)
    used = sorted_distinct(codes)
    midnights = pd.Series(
        rows.coded(column).values[used[dates[used].astype(np.int64) % DAY == 0]], dtype=object
    )
    return len(midnights) > 0 and bool(midnights.str.contains(r"[ T]24:00").all())


def _combines_days(history: History, period: Period) -> bool:
    return history.repeats != "refuse" and per_day(period) <= 1


def _clock_of(history: History, period: Period, local: Ints, zone: Zone | None = None) -> Clock:
    """Make the clock for the `local` times, with the study's `period` and `stride` if it states either.

    Otherwise the stride is the file's regular step. With a horizon, that is taken only if it divides a day.
    """
    clock = Clock.of(period, local, zone)
    if history.stride or history.period:
        return clock.every(history.stride or 1, local)
    found = clock.every(regular_stride(Clock.of(period, local).count(local)), local)
    fits = not history.horizon or (found.per_day > 1 and (found.zone or not found.shift))
    return found if fits else clock


def _period_of(local: Ints, history: History) -> Period:
    period = infer_period(local.astype("datetime64[s]"))
    if period == "minute" and history.repeats != "refuse":
        period = "day"
    if history.horizon == "day" and period == "day" and len(np.unique(local % DAY)) > 1:
        return "hour"  # transactions, or readings every few minutes
    # Bookings on the quarter hour are transactions too.
    return "day" if history.repeats == "sum" and not history.horizon and per_day(period) > 24 else period


def _instants_in_zone(
    rows: Rows, data: Data, history: History, local: Ints, offsets: np.ndarray | None, zone: Zone
) -> Ints:
    """Convert each row's `local` time to UTC seconds, (rows,), by its written offset, or else by the `zone`.

    A time that the clocks skipped is refused. In a repeated hour, the order of the rows tells which is meant.
    """
    column, (first, last) = data.instance[0], instants_of(local, zone)
    bare = np.ones(len(rows), bool) if offsets is None else np.isnan(offsets)
    if (skipped := bare & (first + zone(first) != local)).any():
        row = int(skipped.argmax())
        raise InputError(
            rows.place(row, column),
            f": there was no '{rows.text(column)[row]}' in {history.timezone}, where the clocks went forward. "
            "Remove the row, or if the stamps ignore clock changes, choose ",
            Key("timezone", "UTC"),
            ".",
            code="bad_value",
        )
    if len(twice := np.flatnonzero(bare & (first != last))):
        twice = twice[::-1] if local[0] > local[-1] else twice  # a file with its newest rows on top
        night = combined(
            key_codes([rows.take(twice)], data.item, fold=True), local[twice] // DAY - local.min() // DAY
        )
        later = twice[_in_second_pass(local[twice], night)]
        first[later] = last[later]
    return (
        first if offsets is None else np.where(bare, first, local - np.nan_to_num(offsets).astype(np.int64))
    )


def _in_second_pass(local: Ints, night: Ints) -> np.ndarray:
    """Mark the rows of a repeated hour that come after the clocks went back, going by their order.

    `night` has one number for all the rows of the same item and clock change.
    """
    times = pd.Series(local)
    alike = times.groupby([night, local])
    if (alike.transform("size") % 2 == 0).all():
        return (2 * alike.cumcount() >= alike.transform("size")).to_numpy()
    return (times.groupby(night).diff() < 0).groupby(night).cummax().to_numpy()


def _instants_as_written(rows: Rows, column: str, local: Ints, offsets: np.ndarray) -> tuple[Ints, Zone]:
    """Convert `local` times to UTC seconds by their written `offsets`. Returns those, and the zone that they describe.

    Refuses a time with no offset, and offsets that are not of one place, since they also say when a day
    begins.
    """
    advice = ("Name the place whose clock counts, such as ", Key("timezone", "Europe/Berlin"), ".")
    if (bare := np.isnan(offsets)).any():
        row, other = int(bare.argmax()), int(bare.argmin())
        raise InputError(
            rows.place(row, column),
            f": '{rows.text(column)[row]}' has no offset from UTC, but '{rows.text(column)[other]}' on row "
            f"{rows.line(other, column)} has one. ",
            *advice,
            code="ambiguous",
        )
    offsets = offsets.astype(np.int64)
    order = np.argsort(instants := local - offsets, kind="stable")
    changes = np.flatnonzero(np.diff(offsets[order]))
    before, after = order[changes], order[changes + 1]
    too_soon = np.append(np.diff(instants[after]) < _SHORTEST_SEASON, False)[: len(after)]
    if (odd := too_soon | (np.abs(offsets[after] - offsets[before]) > HOUR)).any():
        row, other = after[odd.argmax()], before[odd.argmax()]
        raise InputError(
            rows.place(row, column),
            f": the offset goes from {spell_offset(offsets[other])} on row {rows.line(other, column)} to "
            f"{spell_offset(offsets[row])}, which is not like a clock change. ",
            *advice,
            code="suspect_value",
        )
    return instants, written_zone(instants, offsets)
