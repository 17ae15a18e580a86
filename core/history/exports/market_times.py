"""Times as energy markets export them: numbered periods, a zone in the header, a blank row for a skipped hour."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts
from core.errors import InputError, Key
from core.history.dates.zones import (
    DAY,
    HOUR,
    instants_of,
    named_zone,
    spell_offset,
    zone_changing_at,
    zone_changing_on,
)
from core.problems.template import Template
from core.rows.options import Data, History
from core.rows.rows import Rows

_ZONES = {"CET/CEST": "Europe/Berlin", "EET/EEST": "Europe/Athens", "WET/WEST": "Europe/Lisbon"}
_MOST_SKIPPED = 20  # blank times that are looked up among the clock changes of every zone


def with_zone_of_header(history: History, headers: Sequence[str]) -> History:
    """Take the time zone from a header such as "MTU (CET/CEST)", unless the study states one."""
    named = re.search("|".join(_ZONES), " ".join(headers))
    if history.timezone or not named:
        return history
    return history.model_copy(update={"timezone": _ZONES[named[0]]})


def without_skipped_hours(rows: Rows, data: Data, template: Template, timezone: str | None) -> Rows:
    """Leave out the blank rows of times that did not exist, because the clocks went forward."""
    column, targets = data.instance[0], template.bound_columns(template.predict[0])
    if not targets or not all(map(rows.find, (column, *targets))) or not rows.can_be_dates(column):
        return rows
    if not len(blank := np.flatnonzero(np.isnan(rows.numbers(targets[0])))):
        return rows
    for name in targets[1:]:
        blank = blank[np.isnan(rows.take(blank).numbers(name))]
    dates = rows.take(blank).dates(column)
    blank, local = blank[~np.isnat(dates)], dates[~np.isnat(dates)].astype(np.int64)
    if timezone:
        zone = named_zone(timezone)
        instants = instants_of(local, zone)[0]
        skipped = (instants + zone(instants) != local) & (rows.utc_offsets(column) is None)
    else:  # the gap that this leaves raises the question of the zone
        night = np.unique(local[(local % DAY >= HOUR) & (local % DAY < 4 * HOUR)])
        tried = night.tolist() if len(night) <= _MOST_SKIPPED else []
        skipped = np.isin(local, [time for time in tried if zone_changing_at(time, back=False)])
        skipped &= local < rows.dates(column).astype(np.int64).max() - DAY
    return rows.take(np.delete(np.arange(len(rows)), blank[skipped])) if skipped.any() else rows


def numbered_times(rows: Rows, column: str, dates: np.ndarray, timezone: str | None) -> Texts | None:
    """Combine `dates` with a column that numbers each day's hours, half hours or quarter hours into timestamps as text.

    Returns None for any other column, and for hours that can be read as clock times. On the day of a clock
    change the count runs to 23 or 25 hours, while the clock skips or repeats one.
    """
    if not pd.Series(pd.unique(rows.text(column)), dtype=object).str.fullmatch(r"\d{1,3}(\.0)?").all():
        return None
    numbers, midnights = rows.numbers(column).astype(np.int64), dates.astype("datetime64[s]").astype(np.int64)
    days, codes = np.unique(midnights, return_inverse=True)
    first = min(int(numbers.min()), 1)
    counts = pd.Series(numbers - first + 1).groupby(codes).max().to_numpy()
    if (usual := int(np.bincount(counts).argmax())) not in (24, 48, 96):
        return None
    step, by_hour = DAY // usual, usual == 24
    if timezone is None:
        _ask_for_zone(rows, column, days, codes, counts * step)
        lengths = np.full(len(days), DAY)
    else:
        zone = named_zone(timezone)
        begins, ends = (instants_of(days + later, zone)[0] for later in (0, DAY))
        lengths = ends - begins
    # Hours that end at 24 on a day of 23 or 25 are those of the clock.
    counted = (lengths != DAY) & ((counts != usual) | (not by_hour))
    if (beyond := (numbers - first) * step >= np.where(counted, lengths, DAY)[codes]).any():
        row = int(beyond.argmax())
        raise InputError(
            rows.place(row, column),
            f": there is no period {numbers[row]} on {dates[row]}, a day of {lengths[codes[row]] / HOUR:g} "
            f"hours{f' in {timezone}' if timezone else ''}.",
            code="bad_value",
        )
    if by_hour and not counted.any():
        return None
    times, offsets = (numbers - first) * step, np.full(len(rows), "", dtype=object)
    if len(own := np.flatnonzero(counted[codes])):
        instants = begins[codes[own]] + times[own]
        times[own] = instants + zone(instants) - midnights[own]
        offsets[own] = [spell_offset(offset) for offset in zone(instants)]
    # Hours from 1 to 24 stay the ends that they are in a file with no clock change.
    return np.datetime_as_string(dates).astype(object) + _clock(times + by_hour * first * step) + offsets


def _clock(seconds: Ints) -> Texts:
    distinct, codes = np.unique(seconds // 60, return_inverse=True)
    return np.array([f" {minutes // 60:02}:{minutes % 60:02}" for minutes in distinct], dtype=object)[codes]


def _ask_for_zone(rows: Rows, column: str, days: Ints, codes: Ints, lengths: Ints) -> None:
    """Refuse a day of 23 or 25 hours if the study states no zone, and suggest one that changed its clocks then."""
    for day in np.flatnonzero(np.abs(lengths - DAY) == HOUR)[:_MOST_SKIPPED]:
        if zone := zone_changing_on(days[day], lengths[day]):
            raise InputError(
                rows.place(np.flatnonzero(codes == day)[-1], column),
                f": this day has {lengths[day] // HOUR} hours, as it had in {zone}. Say where these times are "
                "local, such as ",
                Key("timezone", zone),
                ".",
                code="ambiguous",
            )
