"""Each item's past targets, as far as they were known when a decision was made."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, offsets_of, owners
from core.history.dates.clock import Clock, Horizons
from core.history.entries.entries import Entries, look_back
from core.history.inputs.past import Past
from core.history.inputs.spans import on_average, span
from core.history.inputs.spikes import without_spikes
from core.rows.encoding import Input
from core.rows.options import History

SEASONS = 26  # how many earlier values of the same season `last` and `quantile` can see
REACH = 6.0  # an earlier value counts as at most this many standard deviations from the item's level


def _are_zero(values: Floats) -> Floats:
    return (values == 0).astype(float)


def _add_up_exactly(values: Floats) -> bool:
    """Tell whether the values are whole, and so small that no sum of them or of their squares is rounded."""
    squares = np.einsum("i,i", values, values)  # `@` would wake BLAS's threads, which then spin
    return bool(squares < 2**53 and (values == values.astype(np.int32)).all())


@dataclass(frozen=True)
class Timeline:
    """For some rows, each an item in a period: the values of that item which were known when it was decided.

    A row's *cutoff* is the newest period that it may see. Nothing here reads past it, so no input gives a target
    away.
    """

    history: History  # with its defaults filled in
    horizons: Horizons
    known: Entries  # every entry that has a target, even if it is in no instance
    newest: int  # the last period in which any item has a target
    items: Ints  # (rows,)
    periods: Ints  # (rows,)
    parts: int = 1  # how many periods make one of those that the run was trained in, and names its inputs by
    _pasts: dict[tuple[int, bool], Past] = field(default_factory=dict, init=False)

    @property
    def clock(self) -> Clock:
        return self.horizons.clock

    def of_rows(self, rows: Ints) -> Self:
        """Return the timeline of only these rows. It shares the known values with this one."""
        return replace(self, items=self.items[rows], periods=self.periods[rows])

    def for_inputs(self) -> Self:
        """Return the timeline to build inputs from: with spikes capped if `scale` is "own", and otherwise this one."""
        if self.history.scale == "shared":
            return self
        return replace(self, known=without_spikes(self.known, look_back(self.history)))

    def inputs(self, name: str) -> Iterator[Input]:
        """Yield the lags and means of each row's item as inputs named `name (...)`.

        With `scale = "own"` they are standardised by `own_scale`, and two are added: the value 0 standardised
        in the same way, and the recent share of zeros.
        """
        if self.history.scale == "shared":
            yield from (Input.from_past(name, *found) for found in self._earlier_values())
        else:
            level, size = self.own_scale
            for what, values, when in (*self._earlier_values(), ("0", np.zeros(len(level)), "")):
                sizes = np.divide(values - level, size, out=np.zeros(len(level)), where=size > 0)
                yield Input.from_past(name, what, sizes.clip(-REACH, REACH), when, relative=True)
            zeros = self._past(1).mean_from(
                self._past(1).through(self._cutoffs - self._level_window), _are_zero
            )
            yield Input.from_past(name, "share of zeros", np.nan_to_num(zeros))

    def in_own_units(self, one: Input) -> Input:
        """Return one of `inputs` in the targets' units, as it was before it was standardised.

        Any other input is returned unchanged.
        """
        if one.past_of is None or self.history.scale == "shared":
            return one
        if one.figure == "0":  # how far 0 lies from the level says how high the level is
            return Input.from_past(one.past_of, "level", self.for_inputs().own_scale[0])
        own = (Input.from_past(one.past_of, *found) for found in self._earlier_values())
        return next((other for other in own if other.figure == one.figure), one)

    @cached_property
    def own_scale(self) -> tuple[Floats, Floats]:
        """The recent mean of each row's item, and its standard deviation over twice as long a window.

        Both are (rows,), and 0 with no past.
        """
        past = self._past(1)
        low = past.through(self._cutoffs - 2 * self._level_window)
        mean, count = past.mean_from(low), np.maximum(past.end - low, 1)
        # A few values say little about their spread, so the level stands in for it at first.
        variance = (past.mean_from(low, np.square) - mean**2).clip(0) + (mean / (2 * count)) ** 2
        return np.nan_to_num(self.means(self._level_window)), np.nan_to_num(np.sqrt(variance))

    @cached_property
    def levels(self) -> Floats:
        """(rows,) The mean of each row's item over the longest of the `windows`, or 0 with no past.

        Spikes are not capped.
        """
        return np.nan_to_num(self.recent().means(self._level_window))

    def _earlier_values(self) -> Iterator[tuple[str, Floats, str]]:
        """Each lag and mean: its name, its values (rows,) in the targets' units, and what it is in words."""
        history, clock, day = self.history, self.clock, self.clock.per_day
        for lag in history.lags or ():
            yield f"lag {lag // self.parts}", self._lag(lag), f"{span(lag, clock)} ago"
        for window in history.windows or ():
            yield f"mean of {window // self.parts}", self.means(window), on_average(window, clock)
        if history.horizon:
            yield "newest", self._past(1).newest(self._past(1).end), "most recently"
        if self._has_only_lags:
            return
        yield "long mean", self.means(4 * self._level_window), on_average(4 * self._level_window, clock)
        for count in (7, 28) if day > 1 else ():
            when = f"at this time of day, {on_average(count * day, clock)}"
            yield f"this time of day, mean of {count}", self.recurring_mean(day, count), when
        for count in (2, 6, 20) if day > 1 else ():
            when = f"at this time, on average over the last {count} such days"
            yield (
                f"this time on like days, mean of {count}",
                self.recurring_mean(day, count, like_days=True),
                when,
            )
        cycle = 7 * day or history.season or 1
        place = (
            "on this weekday, " if day == 1 else "at this time of the week, " if day else "in this season, "
        )
        for count in (4, 13):
            when = place * (cycle > 1) + on_average(count * cycle, clock)
            yield f"this time of the season, mean of {count}", self.recurring_mean(cycle, count), when

    @property
    def _level_window(self) -> int:
        return max(self.history.windows or (look_back(self.history),))

    def means(self, window: int) -> Floats:
        """Return the mean of each row's item over the last `window` periods that the row may see, (rows,).

        If those have no value, the newest earlier one is taken. It is NaN where the item has no past.
        """
        return self._past(1).mean_from(self._past(1).through(self._cutoffs - window))

    def seasons(self, rows: Ints) -> Floats:
        """Return for each row its item's known targets at the same place in the season, such as the same weekday.

        The shape is (rows, SEASONS), newest first and padded with NaN. With no such target, the item's mean
        so far comes first.
        """
        recent = self._for_seasons
        past = recent._past(self.history.season or 1)
        back = past.end[rows, None] - 1 - np.arange(SEASONS)
        values = past.values[np.where(back >= past.start[rows, None], back, -1)]
        values[:, 0] = np.where(np.isnan(values[:, 0]), recent._so_far[rows], values[:, 0])
        return values

    @cached_property
    def _for_seasons(self) -> Self:
        return self.recent(SEASONS * (self.history.season or 1))

    def recent(self, reach: int = 0) -> Self:
        """Return a timeline without the old values that no input needs, which gives the same inputs faster.

        It keeps at least `reach` periods before what each row may last see. An item with a recent gap keeps
        all its values, since older ones may have to stand in. So do all items if the targets have fractions,
        whose running sums would be rounded differently.
        """
        known, history = self.known, self.history
        cycle = max(7 * self.clock.per_day, history.season or 1)
        reach = max(reach, *(history.lags or ()), 4 * self._level_window, 13 * cycle) + 2 * cycle
        reach += look_back(history) if history.scale == "own" else 0  # what a spike is held against
        kept = reach + max(self.newest - self._origin - int(self._cutoffs.min()), 0)
        lasts, sizes = known.lasts, np.diff(known.lasts, prepend=-1)
        unbroken = (sizes > kept) & (known.periods[lasts] - known.periods[(lasts - kept).clip(0)] == kept)
        if not unbroken.any() or not _add_up_exactly(known.targets):
            return self
        offsets = offsets_of(np.where(unbroken, kept, sizes))
        newest = (lasts + 1 - offsets[1:])[owners(offsets)] + np.arange(offsets[-1])
        return replace(self, known=known.take(newest))

    def pasts(self, rows: Ints) -> Iterator[tuple[Floats, int]]:
        """Yield for each row its item's known targets, and how many periods after the last of them the row is.

        The targets are oldest first, with NaN for a skipped period. They reach back 366 periods, or six weeks
        if that is more.
        """
        known, reach = self.known, max(366, 42 * self.clock.per_day)
        for item, period, cutoff in zip(
            self.items[rows], self.periods[rows], self._cutoffs[rows] + self._origin, strict=True
        ):
            own = known.take(known.span(item, item + 1))
            own = own.take(slice(*np.searchsorted(own.periods, [cutoff - reach, cutoff], "right")))
            back = cutoff - own.periods
            past = np.full(back.max(initial=-1) + 1, np.nan)
            past[-1 - back] = own.targets
            yield past, int(period - cutoff)

    def _lag(self, lag: int) -> Floats:
        """Return for each row its item's value `lag` periods earlier, (rows,).

        If that period has none, the newest value before it stands in, from the same weekday or time of day
        where that applies. Failing that, the item's mean so far does.
        """
        cycles = () if self._has_only_lags else (self.history.season or 1, self.clock.per_day or 1)
        past = self._past(next((cycle for cycle in cycles if lag % cycle == 0), 1))
        times = np.minimum(self.clock.before(self.periods, lag) - self._origin, self._cutoffs)
        return self._or_so_far(past.newest(past.through(times)))

    def recurring_mean(self, cycle: int, count: int, like_days: bool = False) -> Floats:
        """Return for each row the mean of its item's last `count` values at the same place in a cycle, (rows,).

        `cycle` is in periods. `like_days` keeps weekends and working days apart. With no such value, the
        item's mean so far stands in.
        """
        past = self._past(cycle, like_days)
        return self._or_so_far(past.mean_from(past.end - count))

    def _or_so_far(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self._so_far, values)

    @cached_property
    def _so_far(self) -> Floats:
        """(rows,) The mean of all that is known of the item, which stands in where a value is missing."""
        return self._past(1).mean_from(self._past(1).start)

    @cached_property
    def _origin(self) -> int:
        return int(self.known.periods.min(initial=self.periods.min()))

    @cached_property
    def _cutoffs(self) -> Ints:
        """(rows,) The newest period whose value each row may use, counted from `_origin`.

        A cutoff later than the file's last value is moved back to that value's period. With
        `history.missing`, it is moved only if it is over a `clock.cycle` later, and with `_has_only_lags`
        never.
        """
        cutoffs, end = self.horizons.cutoffs(self.periods, self.history.lead), self.newest
        if not self._has_only_lags:
            cutoffs = np.where(
                cutoffs > end + (self.clock.cycle if self.history.missing else 0), end, cutoffs
            )
        return cutoffs - self._origin

    @property
    def _has_only_lags(self) -> bool:
        """Whether the inputs are the lags and windows alone."""
        return self.history.scale == "shared" and not self.history.horizon

    def _past(self, cycle: int, like_days: bool = False) -> Past:
        """Return a `Past` in which each row sees only its item's values at the same place in a `cycle` of periods.

        `like_days` also keeps weekends apart from working days, whose hours follow another pattern.
        """

        def series(items: Ints, periods: Ints) -> Ints:
            numbers = items * np.int64(cycle) + self.clock.on_wall(periods) % cycle if cycle > 1 else items
            return 2 * numbers + self.clock.is_weekend(periods) if like_days else numbers

        if (cycle, like_days) not in self._pasts:
            known = self.known
            length = int(max(self.newest, self.periods.max())) - self._origin + 1
            theirs, own = series(known.items, known.periods), series(self.items, self.periods)
            times = known.periods - self._origin
            self._pasts[cycle, like_days] = Past(theirs, times, known.targets, length, own, self._cutoffs)
        return self._pasts[cycle, like_days]
