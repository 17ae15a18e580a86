"""Each person's outcomes and treatments over time, and what can be looked up before and after a row."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, order_by, sorted_distinct

BLANK = -1  # the arm of a row whose treatment is still to be decided
_COLUMNS = ("people", "periods", "outcomes", "arms")


@dataclass(frozen=True)
class Log:
    """A log as parallel arrays with an entry for each person and period, sorted by person and then by period."""

    people: Ints
    periods: Ints
    outcomes: Floats  # NaN where blank
    arms: Ints  # 0 for no treatment, then each treatment's number, or BLANK
    lasts: int  # for how many periods a treatment's effect is counted
    sign: int  # 1 if a higher outcome is better, and else -1
    absent_is_zero: bool  # whether a period with no outcome counts as 0. Otherwise it counts as no change
    windows: tuple[int, ...]  # how far the inputs look back
    _recent: dict[int, Floats] = field(default_factory=dict, init=False)

    def take(self, entries: np.ndarray) -> Self:
        """Return the log of some entries, given as a mask or as positions that keep it sorted."""
        return replace(self, **{name: getattr(self, name)[entries] for name in _COLUMNS})

    def with_period(self, period: int, people: Ints, outcomes: Floats, arms: Ints) -> Self:
        """Return the log with an entry for each of some people in a later period."""
        added = zip(_COLUMNS, (people, np.full(len(people), period), outcomes, arms), strict=True)
        columns: dict[str, Any] = {name: np.append(getattr(self, name), values) for name, values in added}
        longer = replace(self, **columns)
        return longer.take(order_by(longer.people))

    @cached_property
    def states(self) -> Floats:
        """(entries,) Each outcome with its blanks filled: by 0, or else by the person's last one or the median."""
        if self.absent_is_zero or not np.isnan(self.outcomes).any():
            return np.nan_to_num(self.outcomes)
        carried = pd.Series(self.outcomes).groupby(self.people).ffill()
        return carried.fillna(np.nanquantile(self.outcomes, 0.5, method="lower")).to_numpy()

    @cached_property
    def with_outcomes(self) -> Ints:
        """The periods in which anyone has an outcome, in order."""
        return sorted_distinct(self.periods[~np.isnan(self.outcomes)])

    @cached_property
    def is_binary(self) -> bool:
        return bool(((self.states == 0) | (self.states == 1)).all())

    @cached_property
    def waited(self) -> Floats:
        """(entries,) The periods since the person's last earlier treatment, or infinity if there was none."""
        entries = np.arange(len(self.people))
        last = np.append(-1, np.maximum.accumulate(np.where(self.arms > 0, entries, -1))[:-1])
        is_own = (last >= 0) & (self.people[last] == self.people)
        return np.where(is_own, self.periods - self.periods[last], np.inf)

    def totals(self, values: Floats, first: int, last: int) -> tuple[Floats, Ints]:
        """Sum each person's `values`, (entries,), from `first` to `last` periods after each entry.

        Returns the sums, and how many values each has. Blanks are left out, and negative periods lie before.
        """
        sums, counts = np.zeros(len(values)), np.zeros(len(values), np.int32)
        is_known, values = ~np.isnan(values), np.nan_to_num(values)
        # With missed periods, an entry that lies k periods away is at most k places away.
        for step in range(min(first, 1), max(last, -1) + 1):
            own, other = _shifted(len(values), step)
            apart = self.periods[other] - self.periods[own]
            counted = (self.people[other] == self.people[own]) & (apart >= first) & (apart <= last)
            sums[own] += counted * values[other]
            counts[own] += counted & is_known[other]
        return sums, counts

    def means(self, values: Floats, first: int, last: int, otherwise: Floats | float) -> Floats:
        """Average what `totals` sums, (entries,). Where that has no value, `otherwise` stands in."""
        sums, counts = self.totals(values, first, last)
        return np.where(counts > 0, sums / np.maximum(counts, 1), otherwise)

    def recent_states(self, count: int) -> Floats:
        """(entries,) The mean of the person's states over the last `count` periods, this one included."""
        if count not in self._recent:
            self._recent[count] = self.means(self.states, 1 - count, 0, self.states)
        return self._recent[count]

    @cached_property
    def sums_ahead(self) -> Floats:
        """(entries,) The sum of the person's outcomes over the next `lasts` periods."""
        sums, counts = self.totals(self.outcomes, 1, self.lasts)
        return sums if self.absent_is_zero else sums + (self.lasts - counts) * self.states

    @cached_property
    def next_outcomes(self) -> Floats:
        """(entries,) The person's outcome in the next period, or NaN if the log has none."""
        return self.means(self.outcomes, 1, 1, np.nan)


@dataclass(frozen=True)
class LogRows:
    """Some rows of a study or of a new file, as entries of their `Log`. Every array is (rows,)."""

    log: Log
    entries: Ints

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, entries=self.entries[rows])

    @property
    def people(self) -> Ints:
        return self.log.people[self.entries]

    @property
    def periods(self) -> Ints:
        return self.log.periods[self.entries]

    @property
    def states(self) -> Floats:
        return self.log.states[self.entries]

    @property
    def waited(self) -> Floats:
        return self.log.waited[self.entries]

    @property
    def arms(self) -> Ints:
        """What each row was given. Like `next_outcomes`, it is for training, and unknown when deciding."""
        return self.log.arms[self.entries]

    @property
    def next_outcomes(self) -> Floats:
        return self.log.next_outcomes[self.entries]


def _shifted(size: int, step: int) -> tuple[slice, slice]:
    """Return two slices that pair each position with the one `step` places after it."""
    step = max(min(step, size), -size)
    return slice(max(-step, 0), size - max(step, 0)), slice(max(step, 0), size - max(-step, 0))
