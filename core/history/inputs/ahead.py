"""Inputs for an order that arrives some periods later: what the periods ahead brought in earlier weeks and years."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.history.inputs.built import HistoryInputs
from core.history.inputs.timeline import REACH, Timeline
from core.history.series.defaults import periods_per_year
from core.history.series.older_rows import YEARS, long_run
from core.rows.encoding import Input

SEASONS = 8  # how many of the seasons that are shorter than a year, such as weeks, are averaged
# Inputs in an item's own deviations are never magnified. Those on the season are all but constant in a training part
# with no yearly pattern, and a faint pattern in later years would otherwise count as a huge one.
LEAST_DEVIATION = 1.0


@dataclass(frozen=True)
class Totals:
    """Running totals of the items' values, from which the sum over any stretch of periods is a difference."""

    stamps: Ints  # (values,) ascending: an item's number times `span`, plus the periods since `origin`
    totals: Floats  # (values + 1,)
    origin: int
    span: int

    @classmethod
    def of(cls, items: Ints, periods: Ints, values: Floats) -> Self:
        """Build the running totals of `values`, which must be sorted by item and then by period."""
        origin, span = int(periods.min()), int(np.ptp(periods)) + 1
        return cls(
            items * np.int64(span) + (periods - origin), np.append(0.0, np.cumsum(values)), origin, span
        )

    def between(self, items: Ints, first: Ints, end: Ints) -> Floats:
        """Return the sum and the count of each item's values in the periods `first` to `end - 1`, (2, rows)."""
        starts = items * np.int64(self.span)
        low, high = (
            np.searchsorted(self.stamps, starts + (at - self.origin).clip(0, self.span))
            for at in (first, end)
        )
        return np.array([self.totals[high] - self.totals[low], high - low])


def recent_demand(timeline: Timeline) -> tuple[Floats, Floats]:
    """Return each row's recent mean demand, and its standard deviation divided by that mean.

    Both are (rows,), and 0 where the item sold nothing.
    """
    level, size = timeline.recent().own_scale
    return level, np.divide(size, level, out=np.zeros(len(level)), where=level > 0)


def looking_ahead(built: HistoryInputs, lead: Ints, every: int, terms: Sequence[Input]) -> HistoryInputs:
    """Return `built` plus inputs on the demand until and after an order's arrival, and the further inputs `terms`.

    Orders arrive `lead` (rows,) periods later, and last for `every` periods. If items have their own scales,
    those are multiplied by the seasonal factor at arrival, which replaces the month as an input.
    """
    timeline, pattern = built.timeline, built.yearly
    assert pattern is not None
    now = timeline.periods.astype(np.int64)
    unseen = np.minimum(now - timeline.history.lead, timeline.newest) + 1
    stretches = {
        "until arrival": (now, now + np.maximum(lead, 1)),
        "on arrival": (now + lead, now + lead + every),
    }
    until, arrival = (pattern.mean(*stretch, unseen) for stretch in stretches.values())

    lagged, kept = built.lagged, built.inputs
    adjusted = pattern.removed_from(timeline)
    level, size = (adjusted.levels, None) if lagged.own_scale is None else lagged.own_scale
    figures = {
        "level until arrival": level * until / arrival,
        "level with no season": level / arrival,
        **dict(_from_the_past(adjusted, stretches, unseen, level)),
    }
    added = []
    for figure, found in figures.items():
        values = np.where(np.isnan(found), level, found)
        if size is None:
            values = values * arrival
        else:
            values = np.divide(values - level, size, out=np.zeros(len(now)), where=size > 0).clip(
                -REACH, REACH
            )
        one = Input.from_past(str(lagged.inputs[0].past_of), figure, values)
        added.append(one if size is None else replace(one, least_deviation=LEAST_DEVIATION))
    if lagged.own_scale is not None:
        lagged = replace(lagged, own_scale=lagged.own_scale * arrival)
        kept = tuple(one for one in kept if not one.name.endswith(" (month)"))
    names = {one.name for one in (*added, *terms)}
    return replace(built, inputs=(*kept, *added, *terms), unchecked=built.unchecked | names, lagged=lagged)


def _from_the_past(
    timeline: Timeline, stretches: Mapping[str, tuple[Ints, Ints]], unseen: Ints, level: Floats
) -> Iterator[tuple[str, Floats]]:
    """Yield (name, values) for inputs that estimate an order's demand from earlier seasons, years and the long run.

    `stretches` has each row's first and end period "until arrival" and "on arrival", and `unseen` its first
    period that is not yet known. The values are (rows,), and NaN where the item has no such past.
    """
    known, items, year = timeline.known, timeline.items, periods_per_year(timeline.clock)
    sums, season = Totals.of(known.items, known.periods, known.targets), timeline.history.season or 1

    def earlier(first: Ints, end: Ints, cycle: int, count: int) -> Floats:
        """Return each item's mean over the periods `first` to `end`, moved back by whole cycles of `cycle` periods.

        It pools the newest `count` such stretches that lie wholly in the known past.
        """
        backs = ((number - (unseen - end) // cycle) * cycle for number in range(count))
        return _mean(sum((sums.between(items, first - back, end - back) for back in backs), np.zeros((2, 1))))

    for when, (first, end) in stretches.items():
        if season not in (1, year):
            yield f"{when}, in recent seasons", earlier(first, end, season, SEASONS)
    if year:
        first, end = stretches["on arrival"]
        around, window = year // 26, max(timeline.history.windows or (1,))
        yield "on arrival, in earlier years", earlier(first - around, end + around, year, YEARS)
        yield "level, in earlier years", earlier(unseen + 1 - window, unseen + 1, year, YEARS)

    # Steady demand is best planned by its long run, since a recent mean's noise adds up over the lead time.
    far_back = items, unseen - long_run(timeline.clock), unseen
    mean = _mean(sums.between(*far_back))
    squares = _mean(Totals.of(known.items, known.periods, known.targets**2).between(*far_back))
    yield "long-run mean", mean
    yield "level plus long-run deviation", level + np.sqrt((squares - mean**2).clip(0))


def _mean(totals: Floats) -> Floats:
    return np.divide(totals[0], totals[1], out=np.full(totals.shape[1], np.nan), where=totals[1] > 0)
