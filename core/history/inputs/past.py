"""Looking up earlier values and their means for many rows at once, by a table of positions and running sums."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, as_slice, order_by

# A table of positions with more entries than this for each row takes longer than searching.
TABLE_PER_ROW = 16


class Past:
    """Known values sorted by series and time, and for each row the stretch `start:end` of them that it may see.

    `series`, `times` and `values` describe the known values, in order of time. `own_series` and `cutoffs` are
    (rows,). Times count from 0, and are all less than `span`.
    """

    def __init__(
        self, series: Ints, times: Ints, values: Floats, span: int, own_series: Ints, cutoffs: Ints
    ) -> None:
        order = as_slice(order_by(series))
        self._series = series[order]
        self._stamps = self._series * np.int64(span + 1) + times[order]
        self._own = own_series * np.int64(span + 1)
        self.values = np.append(values[order], np.nan)
        self._totals: dict[Callable[[Floats], Floats], Floats] = {}
        self.start, self.end = self.through(-1), self.through(cutoffs)

    def through(self, times: Ints | int) -> Ints:
        """Return for each row the index in `values` just past its series' last value at or before `times`."""
        stamps = self._own + np.maximum(times, -1)
        if self._positions is None:
            return np.searchsorted(self._stamps, stamps, side="right")
        stamps -= self._stamps[0] - 1
        return self._positions.take(stamps, mode="clip")

    def newest(self, end: Ints) -> Floats:
        """Return for each row the value just before its index `end`, or NaN if its series has none there."""
        return np.where(end > self.start, self.values[end - 1], np.nan)

    def mean_from(self, low: Ints, of: Callable[[Floats], Floats] = np.asarray) -> Floats:
        """Return each row's mean of the values from position `low` to its `end`, after applying the function `of`.

        If that stretch is empty, the newest value alone is taken. It is NaN where the row has no past.
        """
        if of not in self._totals:
            # Summed within each series, so that not even rounding passes from one to the next.
            totals = (
                pd.Series(of(self.values[:-1]), copy=False).groupby(self._groups, observed=False).cumsum()
            )
            self._totals[of] = np.append(totals, np.nan)
        low, totals = np.maximum(np.minimum(low, self.end - 1), self.start), self._totals[of]
        total = totals[self.end - 1] - np.where(low > self.start, totals[low - 1], 0.0)
        return np.where(self.end > low, total / np.maximum(self.end - low, 1), np.nan)

    @cached_property
    def _positions(self) -> Ints | None:
        """How many values there are up to each stamp, from just before the first. None if that would not pay."""
        if not len(self._stamps) or self._stamps[-1] - self._stamps[0] > TABLE_PER_ROW * len(self._own):
            return None
        return np.arange(len(self.values)).repeat(np.concatenate([[1], np.diff(self._stamps), [1]]))

    @cached_property
    def _groups(self) -> pd.Categorical:
        """The series in a form that pandas can group by without hashing."""
        first, last = self._series[[0, -1]] if len(self._series) else (0, 0)
        return pd.Categorical.from_codes(
            self._series - first, pd.RangeIndex(last - first + 1), validate=False
        )
