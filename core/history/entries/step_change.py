"""Files whose step changes, as day-ahead prices went from hours to quarter hours."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, offsets_of, owners
from core.errors import InputError, Key, Location, Notice
from core.history.dates.clock import SECONDS, Clock, infer_period
from core.history.dates.stamps import marks_ends, read_clock
from core.history.dates.zones import DAY, HOUR
from core.history.entries.entries import Entries
from core.history.request import HistoryRequest
from core.rows.options import History, Period

FEWEST_STEPS = 12  # of the longer kind, in one stretch. Fewer may be gaps
COMPARED = 28 * DAY  # the values this near to the change show whether they are totals
_LONGER: tuple[Period, ...] = ("week", "day", "hour", "30min")


def at_shorter_step(request: HistoryRequest, history: History) -> tuple[History, int]:
    """Shorten the study's period if a file of prices has a finer one, such as quarter hours in place of hours.

    Returns the options with their lags, windows and season rescaled, and how many new periods make an old
    one. For any other file they are unchanged, and that number is 1.
    """
    stated = history.period
    if (
        not request.predicts_prices
        or stated not in ("30min", "hour")
        or history.stride
        or history.repeats == "mean"
    ):
        return history, 1
    own = read_clock(request.rows, request.data, history.model_copy(update={"period": None}))[0].period
    if own not in ("15min", "30min") or SECONDS[own] >= SECONDS[stated]:
        return history, 1
    parts = SECONDS[stated] // SECONDS[own]
    longer = {
        "period": own,
        "lags": history.lags and tuple(parts * lag for lag in history.lags),
        "windows": history.windows and tuple(parts * window for window in history.windows),
        "season": history.season and parts * history.season,
    }
    return history.model_copy(update=longer), parts


def shorter_step_notice(request: HistoryRequest, clock: Clock) -> Notice:
    """Make the warning that the file's prices are decided in shorter periods than the study's."""
    return Notice(
        "step_changed",
        Location(request.rows.file()),
        f" has a price for each {clock.noun}, so each {clock.noun} is decided. To keep the study's longer period, "
        "set ",
        Key("repeats", "mean"),
        ".",
    )


@dataclass(frozen=True)
class StepChange:
    """A change in a file's time step, such as from hours to quarter hours, so that some rows cover longer periods."""

    longer: Period
    on_longer: Bools  # (rows,) whether a row stands for a whole longer period
    totals: bool  # whether the values grow with their period, as sales do and prices do not
    row: int  # the first after the change

    @classmethod
    def find(cls, request: HistoryRequest, targets: Floats) -> Self | None:
        """The file's change of step, or None if it has none. `targets` is (rows, columns)."""
        dates, spellings = request.rows.coded_dates(request.data.instance[0]).pruned()
        stamps, positions = np.unique(dates.astype(np.int64), return_inverse=True)
        steps, shorter = np.diff(stamps), infer_period(stamps.astype("datetime64[s]"))
        for longer in (one for one in _LONGER if SECONDS[one] > SECONDS.get(shorter, np.inf)):
            if (on_longer := _in_stretch(steps, SECONDS[longer])).any() and not on_longer.all():
                change, codes = int(np.argmax(on_longer != on_longer[0])), positions[spellings]
                # Only like times are compared, since a stall that opened on Saturdays alone may now open daily.
                alike = (stamps - stamps[on_longer][0]) % SECONDS[longer] == 0
                near = alike & (np.abs(stamps - stamps[change]) <= COMPARED)
                long, short = (np.abs(targets[(near & side)[codes]]) for side in (on_longer, ~on_longer))
                parts = SECONDS[longer] / SECONDS[shorter]
                totals = not request.predicts_prices and _mean(long) > np.sqrt(parts) * _mean(short)
                return cls(longer, on_longer[codes], totals, int(np.argmax(codes == change)))
        return None

    def check(self, request: HistoryRequest, history: History, clock: Clock) -> None:
        """Refuse options under which rows of the two period lengths would be combined wrongly.

        That is mixing totals of both lengths, adding up levels such as prices, or averaging totals.
        """
        right = "sum" if self.totals else "mean"
        if clock.period == "month" or clock.seconds >= SECONDS[self.longer]:
            if history.repeats in (right, "count") or (clock.per_day <= 1 and self.longer != clock.period):
                return
        elif not self.totals or history.period:
            return
        rows, column, noun = request.rows, request.data.instance[0], Clock(self.longer).noun
        values = "are totals of their periods" if self.totals else "keep their level, so they are no totals"
        raise InputError(
            rows.place(self.row, column),
            f": the step changes at '{rows.text(column)[self.row]}'. Some rows stand for a whole {noun} and "
            f"others for a part of one, and the values {values}. Count them all by the {noun} with ",
            *(() if clock.period == self.longer else (Key("period", self.longer), " and ")),
            Key("repeats", right),
            ", or keep only the rows of one step.",
            code="ambiguous",
        )

    def spread(self, request: HistoryRequest, entries: Entries, clock: Clock) -> tuple[Entries, list[Notice]]:
        """Copy the value of each row of an hour or half hour, such as a price, to each shorter period in it.

        Returns the entries and a warning. Totals, such as sales, and rows of longer periods are left as they
        are.
        """
        if self.totals or clock.per_day <= 24 or not clock.seconds < SECONDS[self.longer] <= HOUR:
            return entries, []
        rows, column = request.rows, request.data.instance[0]
        sizes = np.where(self.on_longer[entries.rows], SECONDS[self.longer] // clock.seconds, 1)
        whose = owners(offsets := offsets_of(sizes))
        first = offsets[1:] - 1 if marks_ends(rows, column) else offsets[:-1]  # the part that has the row
        parts = entries.take(whose)
        periods = parts.periods + (np.arange(len(whose)) - first[whose]).astype(parts.periods.dtype)
        notice = Notice(
            "step_changed",
            rows.place(self.row, column),
            f": the step changes at '{rows.text(column)[self.row]}'. The value of a whole "
            f"{Clock(self.longer).noun} counts for each of its {clock.noun}s.",
        )
        return replace(parts, periods=periods), [notice]


def _in_stretch(steps: Ints, length: int) -> Bools:
    """Mark the timestamps that lie in a long run whose `steps` are all `length`, or multiples of it at gaps.

    `steps` are the seconds between neighbours, so the result has one entry more.
    """
    fits = np.append(steps % length == 0, steps[-1:] % length == 0)
    stretches = np.cumsum(~fits)
    return fits & (np.bincount(stretches[:-1], steps == length, len(fits) + 1) >= FEWEST_STEPS)[stretches]


def _mean(values: Floats) -> float:
    return float(known.mean()) if len(known := values[~np.isnan(values)]) else np.nan
