"""Reading from a log what became of the people on a plan's lists."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, Texts
from core.history.log.log import LogRows
from core.history.log.reading import read_log
from core.history.request import HistoryRequest
from core.history.table.keys import entry_keys


@dataclass(frozen=True)
class ListedRows:
    """A log's rows from some date on, with the keys by which a plan's record knows them."""

    keys: Texts
    file_rows: Ints  # where each is in the file
    rows: LogRows

    @classmethod
    def since(cls, request: HistoryRequest, time: int) -> Self:
        """Read the rows of the periods that start at `time`, in seconds, or later."""
        assert request.quantity.treatment
        series, log = read_log(request, request.quantity.treatment)
        first = series.clock.at(np.array([time], "datetime64[s]"))[0]
        entries = np.flatnonzero(log.periods >= first)
        keys = entry_keys(series, log.people[entries], log.periods[entries])
        return cls(keys, series.entries.rows[entries], LogRows(log, entries))

    def followed_up(self) -> tuple[Texts, Floats, Floats]:
        """Return the rows whose effect the log covers in full: their keys, and two sums over the `lasts` periods.

        The first is of their outcomes, signed so that more is better. The second is of their treatments. A later one
        counts for the share of its effect that is over by then, if effects fade evenly over `lasts` periods.
        """
        log = self.rows.log
        is_over = self.rows.periods + log.lasts <= log.with_outcomes[-1]
        entries, treated = self.rows.entries[is_over], 1.0 * (log.arms > 0)
        treatments = [
            (1 - (later / log.lasts) ** 2) * log.totals(treated, later, later)[0][entries]
            for later in range(log.lasts)
        ]
        return self.keys[is_over], log.sign * log.sums_ahead[entries], np.sum(treatments, axis=0)
