"""Finding a first or last period of which a file holds only a part. Its total would pass for a collapse in demand."""

from dataclasses import replace

import numpy as np

from core.arrays import Bools, Ints, sorted_distinct
from core.errors import InputError, Key, Location, Notice
from core.history.dates.clock import Clock
from core.history.dates.stamps import local_times
from core.history.dates.zones import DAY
from core.history.entries.entries import Entries
from core.history.request import HistoryRequest
from core.rows.keys import first_rows
from core.rows.options import History

WEEK = 7 * DAY
COMPARED, FEWEST_COMPARED = 8, 3  # earlier weeks, in which the stretch that the period lacks is looked up
USUALLY = 0.85  # the share of those that must have rows in it
FEWEST_SALES, LEAST_SHARE = 5, 0.15  # a day's last hours may lack fewer by chance
LONG_WEEKEND = 3 * DAY
FEWEST_TOTALS = 13  # earlier periods, against which the last one's total is held


def without_unfinished(
    request: HistoryRequest, history: History, clock: Clock, entries: Entries, has_target: Bools
) -> tuple[Entries, list[Notice]]:
    """Drop the entries of a first or last period that the file covers only in part, unless `partial` is "keep".

    Returns the entries and warnings. `has_target` is (rows,). If a new file's last total is far too low and
    `partial` is not set, the file may be refused, to ask.
    """
    if history.repeats == "refuse" and not clock.is_longer_than_day:
        return entries, []
    known, file = entries.take(~np.isnan(entries.targets)), request.rows.file()
    edges = np.array([known.periods.min(), known.periods.max()])
    times = _times(request, history, has_target)
    (first, last), found = clock.spell(edges), dict[int, str]()
    if history.repeats != "refuse":
        late, early = _cut_edges(times, clock, edges)
        found |= {edges[0]: f"{file} begins late in the {clock.noun} of {first}"} if late else {}
        found |= {edges[1]: f"{file} stops early in the {clock.noun} of {last}"} if early else {}
    if clock.is_longer_than_day and len(times) == len(known.written_periods) and _collapses(known):
        found[edges[1]] = f"{file} has far less in its last {clock.noun}, {last}, than is usual"
        if request.ahead and request.ahead.start is None and history.partial is None:
            raise InputError(
                f"{found[edges[1]]}. If that {clock.noun} is not over yet, leave it out with ",
                Key("partial", "skip"),
                ". If it is whole, say so with ",
                Key("partial", "keep"),
                ".",
                code="ambiguous",
            )
    if history.partial == "keep":
        return entries, [
            Notice("partial_period", f"{fact}, which counts as whole.") for fact in found.values()
        ]
    notices = [
        Notice(
            "partial_period",
            f"{fact}, so that {clock.noun} is left out as "
            f"unfinished{', and is the next to be decided' * bool(request.ahead and period == edges[1])}. If it "
            "is whole, set ",
            Key("partial", "keep"),
            ".",
        )
        for period, fact in found.items()
    ]
    return (_without(entries, list(found), clock, file) if found else entries), notices


def _times(request: HistoryRequest, history: History, has_target: Bools) -> Ints:
    """The distinct local times of the rows that have a target, in order."""
    column = request.data.instance[0]
    spellings = first_rows(request.rows.coded(column).codes[has_target])
    return sorted_distinct(
        local_times(request.rows.take(np.flatnonzero(has_target)[spellings]), column, history)
    )


def _without(entries: Entries, periods: list[int], clock: Clock, file: str) -> Entries:
    unfinished, blank = np.isin(entries.periods, periods), np.isnan(entries.targets)
    if (unfinished | blank).all():
        raise InputError(
            Location(file),
            f" holds no whole {clock.noun}. Add more rows, or if nothing is missing, set ",
            Key("partial", "keep"),
            ".",
            code="missing_rows",
        )
    # Before rows to decide, the last period is still to come as well. Without its rows it would be a gap.
    coming: Bools = unfinished & (entries.periods > entries.periods[~unfinished & ~blank].max())
    coming &= (blank & ~unfinished).any()
    return replace(entries, targets=np.where(coming, np.nan, entries.targets)).take(~unfinished | coming)


def _cut_edges(times: Ints, clock: Clock, edges: Ints) -> tuple[bool, bool]:
    """Tell whether the file's `times` begin late in its first period, and whether they stop early in its last.

    `edges` holds the numbers of those two periods.
    """
    if by_day := clock.is_longer_than_day:
        times = sorted_distinct(times // DAY * DAY)
    starts, ends = (clock.starts(edges + step).astype(np.int64) for step in (0, 1))
    return (
        _stops_early(-times[::-1], 1 - ends[0], 1 - starts[0], by_day=by_day),  # with time running backwards
        _stops_early(times, starts[1], ends[1], by_day=by_day),
    )


def _stops_early(times: Ints, start: int, end: int, *, by_day: bool) -> bool:
    """Tell whether the file ends partway through its last period, which runs from `start` to `end`.

    It does if the rest of that period usually had rows in earlier weeks or days.
    """
    last = times[-1]
    if len(times) < 2 or last + np.quantile(np.diff(times), 0.75, method="higher") >= end:
        return False
    cycle = -((last - end) // WEEK) * WEEK if by_day or np.ptp(times) > 4 * WEEK else DAY
    back = cycle * np.arange(1, COMPARED + 1)
    if len(back := back[last - back >= times[0]]) < FEWEST_COMPARED:
        return by_day and end - last > LONG_WEEKEND + DAY
    through = np.searchsorted(times, end - back)
    rest = through - np.searchsorted(times, last - back, "right")
    whole = through - np.searchsorted(times, start - back)
    if np.mean(rest > 0) < USUALLY:
        return False
    are_readings = np.mean((rest == rest[0]) & (whole == whole[0])) >= USUALLY
    return bool(
        by_day or are_readings or np.median(rest) >= max(FEWEST_SALES, LEAST_SHARE * np.median(whole))
    )


def _collapses(known: Entries) -> bool:
    """Tell whether the last period's total over all items is so low that the period looks unfinished.

    It must be under half the recent totals, well below all of the last 52, and far outside their noise.
    """
    recent = known.take(known.periods >= known.written_periods[-53:][0])
    _, codes = np.unique(recent.periods, return_inverse=True)
    *earlier, last = np.bincount(codes, recent.targets)
    if len(earlier) < FEWEST_TOTALS:
        return False
    level, noise = np.median(earlier[-4:]), np.median(np.abs(np.diff(earlier)))
    return bool(0 <= last < min(level / 2, 0.75 * min(earlier), level - 4 * noise))
