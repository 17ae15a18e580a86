"""Time zones and clock changes. Times are seconds since 1970: *instants* in UTC, or *local* on the wall clock."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TypeAlias
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from core.arrays import Ints

HOUR, DAY = 3_600, 86_400
Zone: TypeAlias = Callable[[Ints], Ints]  # from instants to their offsets, in seconds east of UTC

_EXAMPLES = ("Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "Australia/Sydney")


def named_zone(name: str) -> Zone:
    """The zone of an IANA name, such as Europe/Berlin."""
    return partial(_offsets_in, name)


def _offsets_in(name: str, instants: Ints) -> Ints:
    times = pd.DatetimeIndex(instants.astype("datetime64[s]"), tz="UTC").tz_convert(ZoneInfo(name))
    return times.tz_localize(None).to_numpy().astype(np.int64) - instants


def written_zone(instants: Ints, offsets: Ints) -> Zone:
    """Make a `Zone` from the `offsets` that a file writes at these UTC `instants`. Each holds until the next one."""
    distinct, first = np.unique(instants, return_index=True)
    return partial(_offsets_since, distinct, offsets[first])


def _offsets_since(stamps: Ints, offsets: Ints, instants: Ints) -> Ints:
    return offsets[np.maximum(np.searchsorted(stamps, instants, side="right") - 1, 0)]


def instants_of(local: Ints, zone: Zone) -> tuple[Ints, Ints]:
    """Convert local times to UTC seconds. Returns two arrays: the first and the last time that the clock shows each.

    They differ in the hour that is repeated when clocks go back. A time that is skipped when they go forward
    is converted as if they had not.
    """
    before, after = local - zone(local - DAY), local - zone(local + DAY)
    fits_before, fits_after = (instants + zone(instants) == local for instants in (before, after))
    return np.where(fits_after & ~fits_before, after, before), np.where(fits_after, after, before)


def zone_changing_at(local: int, *, back: bool) -> str | None:
    """Name a time zone in which this local time came twice (if `back`) or was skipped (if not), or else None."""
    moment = datetime(1970, 1, 1) + timedelta(seconds=local)
    for name in (*_EXAMPLES, *sorted(available_timezones())):
        before, after = (moment.replace(tzinfo=ZoneInfo(name), fold=fold).timestamp() for fold in (0, 1))
        if before != after and (before < after) == back:
            return name
    return None


def zone_changing_on(midnight: int, length: int) -> str | None:
    """Name a well-known time zone in which the day from this local midnight lasted `length` seconds, or return None."""
    bounds = np.array([midnight, midnight + DAY])
    return next(
        (name for name in _EXAMPLES if np.ptp(instants_of(bounds, named_zone(name))[0]) == length), None
    )


def spell_offset(seconds: int) -> str:
    """Write an offset from UTC as in +05:30."""
    hours, minutes = divmod(abs(seconds) // 60, 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"
