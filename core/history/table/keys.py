"""The keys of a history's rows and instances. They name a period by its start, however a file writes it."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Ints, Texts
from core.history.dates.stamps import read_clock
from core.history.inputs.timeline import Timeline
from core.history.series.series import Series
from core.rows.keys import JOINT, combined, folded, key_codes
from core.rows.options import Data
from core.rows.rows import Rows


@dataclass(frozen=True)
class PeriodKeys:
    """The `Keys` of a history: a row is known by its period's start and its item, however dates are spelled."""

    rows: Rows
    data: Data
    series: Series
    timeline: Timeline

    complete = True  # an item has one row for each period

    def of_rows(self, rows: Ints) -> Texts:
        return entry_keys(self.series, self.timeline.items[rows], self.timeline.periods[rows])

    def of_instances(self, first_rows: Ints, names: Texts) -> Texts:
        if self.series.history.horizon:
            return folded(names)
        return self.series.clock.spell(self.timeline.periods[first_rows])

    def shared_with(self, other: Rows) -> Ints:
        clock, periods = read_clock(other, self.data, self.series.history)
        if not (clock.zone and self.series.clock.zone):
            periods = self.series.clock.at(other.dates(self.data.instance[0]))
        items = key_codes([other, self.rows], self.data.item, fold=True)
        return combined(np.concatenate([periods, self.timeline.periods]), items)


def entry_keys(series: Series, items: Ints, periods: Ints) -> Texts:
    """The key of each entry: its period's start on the local clock, and its item."""
    return series.clock.spell(periods, offsets=False) + JOINT + folded(series.names)[items]
