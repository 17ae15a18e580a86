"""The yearly pattern that a history's items share, as earlier years show it.

An order with a lead time must see a peak coming, and must not take the weeks after it for a new level. So each item's
past is divided by the pattern before its level and spread are measured.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.history.inputs.timeline import Timeline
from core.history.series.defaults import periods_per_year
from core.history.series.older_rows import YEARS

LOWEST = 0.2  # a factor near 0 would blow up the sales that are divided by it


@dataclass(frozen=True)
class YearlyPattern:
    """A seasonal factor for each period, shared by all items, and estimated from the same time in earlier years.

    It is 1 in the first year, and depends on no value later than half a year before its period.
    """

    factors: Floats  # (periods,) from `origin` until a year after the newest known one
    origin: int
    year: int  # in periods, or 0 if no whole number makes one

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        """Estimate each period's factor as the ratio of the items' mean to its yearly moving mean, in earlier years.

        The factors are shrunk towards 1 by their noise, which is what the items' own changes from period to
        period would add up to by chance. It is most of the variation of a few slow items, and little of that
        of hundreds.
        """
        known, year = timeline.known, periods_per_year(timeline.clock)
        origin = int(known.periods.min())
        if year < 2:
            return cls(np.ones(1), origin, 0)
        periods = known.periods - origin
        present = pd.Series(np.bincount(periods)).replace(0, np.nan)
        changes = np.diff(known.targets, prepend=0.0) * (np.diff(known.items, prepend=-1) == 0)
        means, by_chance = (
            np.bincount(periods, known.targets) / present,
            np.bincount(periods, changes**2) / present**2,
        )
        around = means.rolling(year, min_periods=2, center=True)
        noise = by_chance.rolling(year, min_periods=2, center=True).mean() / 2

        def in_earlier_years(values: pd.Series) -> pd.DataFrame:
            extended = values.replace(np.inf, np.nan).reindex(range(len(values) + year))
            return pd.concat([extended.shift(year * back) for back in range(1, YEARS + 1)], axis=1)

        ratios = in_earlier_years(means / around.mean())
        share = in_earlier_years((noise / around.var()).clip(upper=1)).mean(axis=1)
        trust = (1 - share) / (1 - share + share / ratios.count(axis=1))
        return cls((1 + trust * (ratios.mean(axis=1) - 1)).fillna(1.0).clip(LOWEST).to_numpy(), origin, year)

    def removed_from(self, timeline: Timeline) -> Timeline:
        """The timeline with its known values divided by their factors."""
        known = timeline.known
        factors = self.factors.take(known.periods - self.origin, mode="clip")
        return replace(timeline, known=replace(known, targets=known.targets / factors))

    def mean(self, first: Ints, end: Ints, unseen: Ints) -> Floats:
        """Return each row's mean seasonal factor over the periods from `first` to just before `end`, (rows,).

        `unseen` is its first unknown period. If the factors would depend on values from then on, an earlier
        year's are used.
        """
        if not self.year:
            return np.ones(len(first))
        back = self.origin - (unseen + self.year // 2 - end) // self.year * self.year * (
            end > unseen + self.year // 2
        )
        totals = np.append(0.0, np.cumsum(self.factors - 1))
        return 1 + (totals.take(end - back, mode="clip") - totals.take(first - back, mode="clip")) / (
            end - first
        )
