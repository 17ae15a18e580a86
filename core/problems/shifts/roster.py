"""The shifts of one decision. Times are in whole minutes, so that overlaps are exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints

DAY = 24 * 60
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True)
class Roster:
    """The shifts of one instance, with their starts and lengths in minutes. They are the same on each day.

    A shift that runs past the end of the last day wraps round to the start of the first.
    """

    names: tuple[str, ...]
    starts: Ints  # (shifts,) since the first midnight, day by day
    lengths: Ints  # (shifts,)
    days: int

    @classmethod
    def of(cls, starts: Sequence[float], lengths: Sequence[float], days: int, is_week: bool) -> Self:
        """Build a roster from starts and lengths in hours.

        A shift is named by its start, and by its end too where another starts with it.
        """
        begins, spans = np.broadcast_arrays(minutes(starts), minutes(lengths))
        times = [
            clock_time(begin) + (f"-{clock_time(begin + span)}" if (begins == begin).sum() > 1 else "")
            for begin, span in zip(begins, spans, strict=True)
        ]
        day_names = WEEKDAYS if is_week else [f"day {day + 1}" for day in range(days)]
        names = times if days == 1 else [f"{day} {time}" for day in day_names for time in times]
        return cls(
            tuple(names), np.add.outer(DAY * np.arange(days), begins).ravel(), np.tile(spans, days), days
        )


def minutes(hours: Floats | Sequence[float]) -> Ints:
    return np.rint(np.multiply(hours, 60)).astype(np.int64)


def clock_time(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}"
