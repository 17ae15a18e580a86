"""Inputs for an order that arrives some periods later: what the periods ahead brought in earlier weeks and years."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.history.inputs.built import HistoryInputs
from core.history.inputs.timeline import REACH, Timeline
from core.history.series.defaults import periods_per_year
from core.history.series.older_rows import YEARS, long_run
from core.rows.encoding import Input

SEASONS = 8  # how many of the seasons that are shorter than a year, such as weeks, are averaged


@dataclass(frozen=True)
class Totals:
    """Running totals of several series, from which the sum over any stretch of periods is a difference."""

    stamps: Ints  # (values,) ascending: a series' number times `span`, plus the period
    totals: Floats  # (values + 1,)
    span: int

    @classmethod
    def of(cls, series: Ints, periods: Ints, values: Floats) -> Self:
        """The values must be sorted by series and period, and the periods count from 0."""
        span = int(periods.max()) + 1
        return cls(series * np.int64(span) + periods, np.append(0.0, np.cumsum(values)), span)

    def between(self, series: Ints | int, first: Ints, end: Ints) -> Floats:
        """(2, rows) The sum and the number of a series' values from the period `first` up to `end`."""
        low, high = (
            np.searchsorted(self.stamps, series * np.int64(self.span) + at.clip(0, self.span))
            for at in (first, end)
        )
        return np.array([self.totals[high] - self.totals[low], high - low])


def recent_demand(timeline: Timeline) -> tuple[Floats, Floats]:
    """(rows,) each: the item's recent mean, and its standard deviation as a share of that. 0 where it sold nothing."""
    level, size = timeline.recent().own_scale
    return level, np.divide(size, level, out=np.zeros(len(level)), where=level > 0)


def ahead_inputs(built: HistoryInputs, lead: Ints, every: int) -> Iterator[Input]:
    """Build the inputs for rows whose orders arrive `lead` (rows,) periods later, and last for `every` periods."""
    timeline, scale, name = built.timeline, built.lagged.own_scale, str(built.lagged.inputs[0].past_of)
    known, history, clock = timeline.known, timeline.history, timeline.clock
    origin = int(known.periods.min())
    order = np.argsort(timeline.items, kind="stable")  # in which the searches run through memory only once
    items, now, lead = timeline.items[order], timeline.periods[order] - np.int64(origin), lead[order]
    seen = (
        np.minimum(now - history.lead, timeline.newest - origin) + 1
    )  # the first period that a row cannot see
    level, size = (timeline.levels[order], 1.0) if scale is None else scale[:, order]
    periods, year = known.periods - np.int64(origin), periods_per_year(clock)

    own = Totals.of(known.items, periods, known.targets)
    sold, present = np.bincount(periods, known.targets), np.bincount(periods)
    everyone = Totals.of(
        np.zeros(1, np.int64), np.flatnonzero(present), sold[present > 0] / present[present > 0]
    )

    def mean(total: Floats, count: Floats) -> Floats:
        return np.divide(total, count, out=np.full(len(now), np.nan), where=count > 0)

    def earlier(totals: Totals, series: Ints | int, first: Ints, end: Ints, cycle: int, count: int) -> Floats:
        """The mean over a stretch of periods, in the newest `count` cycles in which all of it is known."""
        newest = -((seen - now - lead - every) // cycle) * cycle
        backs = (newest + cycle * number for number in range(count))
        return mean(
            *sum((totals.between(series, first - back, end - back) for back in backs), np.zeros((2, 1)))
        )

    def as_input(figure: str, values: Floats) -> Input:
        """Where nothing is known, the level stands in."""
        values, placed = np.where(np.isnan(values), level, values), np.empty(len(order))
        if scale is not None:
            values = np.divide(values - level, size, out=np.zeros(len(order)), where=size > 0).clip(
                -REACH, REACH
            )
        placed[order] = values
        return Input.from_past(name, figure, placed)

    stretches = {
        "until arrival": (now, now + np.maximum(lead, 1)),
        "on arrival": (now + lead, now + lead + every),
    }
    season, windows = history.season or 1, history.windows or (1,)
    for when, (first, end) in stretches.items():
        if 1 < season < year:
            yield as_input(f"{when}, in recent seasons", earlier(own, items, first, end, season, SEASONS))
        if year:
            yield as_input(f"{when}, in earlier years", earlier(own, items, first, end, year, YEARS))
    if year:
        # All the items together show a yearly pattern that one item's few sales cannot.
        lately = earlier(everyone, 0, seen - max(windows), seen, year, YEARS)
        for when, (first, end) in (stretches | {"lately": (seen - min(windows), seen)}).items():
            factor = mean(earlier(everyone, 0, first, end, year, YEARS), np.nan_to_num(lately))
            yield as_input(f"{when}, by all items' earlier years", level * factor)

    # Steady demand is best planned by its long run, since a recent mean's noise adds up over the lead time.
    far_back = seen - long_run(clock), seen
    usual = mean(*own.between(items, *far_back))
    squares = mean(*Totals.of(known.items, periods, known.targets**2).between(items, *far_back))
    yield as_input("long-run mean", usual)
    yield as_input("level plus long-run deviation", level + np.sqrt((squares - usual**2).clip(0)))
