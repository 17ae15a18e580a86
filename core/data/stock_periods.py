"""What ordering from a stock count needs of a history: its items, when an order arrives, and the sales since a date."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, Texts
from core.data.dataset import Dataset
from core.history.inputs.timeline import Timeline
from core.history.series.series import Series


@dataclass(frozen=True)
class ItemPeriods:
    """Some rows of a history, each an item in a period."""

    series: Series
    timeline: Timeline

    @classmethod
    def of(cls, dataset: Dataset, rows: Ints) -> Self:
        assert dataset.history is not None, "a study of stock is refused without one"
        return cls(dataset.history.series, dataset.history.timeline.of_rows(rows))

    @property
    def names(self) -> Texts:
        """(rows,) The name of each row's item."""
        return self.series.names[self.timeline.items]

    @property
    def time(self) -> int:
        """When the first row's period starts, in seconds on the local clock."""
        return int(self.series.clock.starts(self.timeline.periods[:1]).astype(np.int64)[0])

    def later(self, steps: Ints) -> Texts:
        """(rows,) Name the period that comes some `steps` after each row's. Closed periods do not count."""
        opening, items = self.series.opening, self.timeline.items
        periods, left = self.timeline.periods.astype(np.int64), steps.copy()
        # An item that is decided outside its usual days goes by those of the whole shop.
        has_own_days = opening.is_on_offer(items, periods) & opening.is_open(periods)
        has_own_days &= self.series.history.missing == "skip"
        while len(going := np.flatnonzero(left > 0)):
            periods[going] += opening.stride
            is_offered = opening.is_on_offer(items[going], periods[going]) | ~has_own_days[going]
            left[going] -= is_offered & opening.is_open(periods[going])
        return self.series.clock.spell(periods)

    def sales_since(self, time: int) -> Floats | None:
        """Return the sales of each row's item from `time` until just before the rows' period, (rows, periods).

        `time` is in seconds on the local clock. A closed period is NaN. Returns None if the file does not
        cover all those periods.
        """
        series, now = self.series, int(self.timeline.periods.min())
        first = int(series.clock.at(np.array([time], "datetime64[s]"))[0])
        missed = np.arange(self.timeline.newest, now, series.opening.stride)[1:]
        if series.periods.min() > first or series.opening.is_open(missed).any():
            return None
        since = series.known.take((series.known.periods >= first) & (series.known.periods < now))
        sales = np.full((len(series.names), now - first), np.nan)
        sales[since.items, since.periods - first] = since.targets
        return sales[self.timeline.items]
