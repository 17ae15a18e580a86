"""When a history is open: which weekdays, hours or days of the month its items usually have rows for."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Bools, Ints, sorted_distinct
from core.history.dates.clock import Clock
from core.history.entries.entries import Entries

RECENT_CYCLES = 8
SELDOM = 0.25  # a weekday with rows on at most this share of its recent dates is nearly always closed,
REGULAR = 0.75  # provided that the other weekdays have rows on this share of theirs
MOST_DAYS_OF_MONTH = 4


@dataclass(frozen=True)
class OpeningTimes:
    """The times at which a history is closed, and at which each of its items is not on offer.

    A *slot* is a place in the clock's cycle, such as Sunday, or Sunday at 08:00.
    """

    clock: Clock
    closed: Bools  # (slots,) for all items
    absent: Bools  # (items, slots) when each item is not on offer
    stride: int  # 2 for fortnights, if the study counts them in weeks
    days_of_month: tuple[int, ...]  # the only ones that are open, if so. 0 is a month's last day

    @classmethod
    def of(cls, written: Entries, count: int, clock: Clock, *, skips: bool) -> Self:
        """Find the opening times of `count` items from the entries that a file has.

        If the history `skips` its gaps, a slot that never had a row is closed too.
        """
        distinct = written.written_periods
        days = days_of_month(distinct, clock)
        stride = int(np.gcd.reduce(np.diff(distinct))) if skips and len(distinct) > 3 else 1
        if days or stride > 1:
            return cls(clock, np.zeros(clock.cycle, bool), np.zeros((count, clock.cycle), bool), stride, days)
        wall = sorted_distinct(clock.on_wall(distinct))
        (closed,) = _closed(np.zeros_like(wall), wall, 1, clock.cycle, skips)
        return cls(
            clock,
            closed,
            _closed(written.items, clock.on_wall(written.periods), count, clock.cycle, skips),
            1,
            (),
        )

    def for_items(self, positions: Ints, clock: Clock) -> Self:
        """Return these opening times for another file's items, whose indices here are `positions`.

        A new item has -1, and is on offer at all times.
        """
        return replace(self, clock=clock, absent=self.absent[positions] & (positions >= 0)[:, None])

    def is_open(self, periods: Ints) -> Bools:
        """Whether anything is open in each period."""
        if self.days_of_month:
            dates = pd.DatetimeIndex(self.clock.starts(periods))
            return dates.day.isin(self.days_of_month) | (dates.is_month_end & (0 in self.days_of_month))
        return ~self.closed[self._slots(periods)]

    def is_on_offer(self, items: Ints, periods: Ints) -> Bools:
        """Tell for each pair of `items[i]` and `periods[i]` whether the item is usually on offer at that time."""
        return ~self.absent[items, self._slots(periods)]

    def _slots(self, periods: Ints) -> Ints:
        return self.clock.on_wall(periods) % self.clock.cycle


def _closed(items: Ints, wall: Ints, count: int, cycle: int, skips: bool) -> Bools:
    """Mark for each item the times of the cycle, such as Sundays, at which it is closed, (count, cycle).

    `items` and `wall` are the item and the wall-clock period of each row, sorted by item. A time is closed if
    it has seldom had a row lately while the others regularly have, or with `skips`, if it never had one.
    """
    first, last = np.full(count, wall.max() + 1), np.full(count, wall.min() - 1)
    starts = np.searchsorted(items, np.arange(count + 1, dtype=items.dtype))
    seen = np.flatnonzero(np.diff(starts))
    first[seen], last[seen] = np.minimum.reduceat(wall, starts[seen]), np.maximum.reduceat(wall, starts[seen])

    def since(cycles: int) -> Ints:
        return np.maximum(first, last + 1 - cycles * cycle)

    def chances(cycles: int) -> Ints:
        """Count how often each slot, such as Sunday, occurred in each item's last `cycles` cycles, (items, slots)."""
        slots = np.arange(cycle)
        return (last[:, None] - slots) // cycle - (since(cycles)[:, None] - 1 - slots) // cycle

    def tally(rows: Ints | slice) -> Ints:
        return np.bincount(items[rows] * cycle + wall[rows] % cycle, minlength=count * cycle).reshape(
            count, cycle
        )

    newest = np.flatnonzero(wall >= since(RECENT_CYCLES).repeat(np.diff(starts)))
    recent, recent_chances = tally(newest), chances(RECENT_CYCLES)
    share = recent / np.maximum(recent_chances, 1)
    regular = np.square(share).sum(axis=1, keepdims=True) >= REGULAR * share.sum(axis=1, keepdims=True)
    newly_open = tally(newest[wall[newest] >= since(2)[items[newest]]]) == 2
    seldom = regular & (recent_chances >= 3) & (share <= SELDOM) & ~newly_open
    if not skips:
        return seldom
    return seldom | ((tally(slice(None)) == 0) & (chances(int(np.ptp(wall)) + 1) > 0))


def days_of_month(distinct: Ints, clock: Clock) -> tuple[int, ...]:
    """Return the few days of the month on which all the `distinct` periods fall, such as (1, 15), or else ().

    0 stands for a month's last day. The result is () unless the clock counts single days.
    """
    if (clock.period, clock.stride) != ("day", 1):
        return ()
    dates = pd.DatetimeIndex(clock.starts(distinct))
    for numbers in (dates.day, np.where(dates.is_month_end, 0, dates.day)):
        days, counts = np.unique(numbers, return_counts=True)
        if len(days) <= MOST_DAYS_OF_MONTH and counts.min() >= 2:
            return tuple(days.tolist())
    return ()
