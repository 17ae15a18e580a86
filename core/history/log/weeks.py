"""Which period each row of a log is in, when some were filled in a day or two late."""

import numpy as np

from core.arrays import Ints, order_by
from core.errors import InputError, Key, Location
from core.history.dates.clock import MONDAY, Clock
from core.history.dates.stamps import local_times, read_clock
from core.history.dates.zones import DAY
from core.history.request import HistoryRequest

WEEK = 7


def read_periods(request: HistoryRequest, people: Ints) -> tuple[Clock, Ints]:
    """Return the log's clock, and (rows,) each row's period.

    A log is weekly if a person's rows are usually a week apart. If most are on one weekday, every row belongs to the
    nearest such day. Otherwise the weeks start on Monday.
    """
    rows, column, options = request.rows, request.data.instance[0], request.options
    clock, periods = read_clock(rows, request.data, options)
    if clock.noun == "day" and not options.period:
        step = _usual_step(people, periods)
        if step > 1 and abs(step - WEEK) > 1:
            raise InputError(
                Location(rows.file(column), column=column),
                f": a person's rows are usually {step} days apart, but not on regular dates. Give each round one date, "
                "or set ",
                Key("period"),
                ".",
                code="missing_option",
            )
        if step == 1:
            return clock, periods
    elif clock.noun != "week":
        return clock, periods
    days = local_times(rows, column, options) // DAY
    counts = np.bincount(days % WEEK)
    first, early = (int(counts.argmax()), WEEK // 2) if counts.max() > len(days) / 2 else (MONDAY, 0)
    clock = Clock("week", first * DAY)
    return clock, clock.count((days + early) * DAY).astype(np.int32)


def _usual_step(people: Ints, periods: Ints) -> int:
    order = order_by(people, periods)
    steps = np.diff(periods[order])[np.diff(people[order]) == 0]
    return int(np.median(steps[steps > 0])) if steps.any() else 1
