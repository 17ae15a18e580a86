"""The periods to decide after a history's last target, and the items that are due in them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Ints, Texts
from core.errors import Location, Notice, listing
from core.history.dates.clock import Horizons
from core.history.entries.entries import Entries, look_back
from core.history.entries.silences import CHANCE, is_out_of_date
from core.history.series.opening import REGULAR, OpeningTimes
from core.rows.options import History


@dataclass(frozen=True)
class UpcomingPeriods:
    """Chooses the periods that come next and the items to decide in them, and warns of those left out."""

    past: Entries  # with its gaps closed
    given: Entries  # the file's rows for periods to come. They say what to decide, unless all are special
    ordinary: Bools  # (the file's rows,) see `ordinary_rows`
    names: Texts  # (items,)
    history: History
    horizons: Horizons
    opening: OpeningTimes
    items_may_end: bool
    zeros_end_items: bool

    def entries(self, count: int, first: int | None) -> Entries:
        """Return an entry for each item and period to decide, in `count` horizons (periods, days or weeks).

        These are `first`, if given, and those for which the file has rows to decide, followed by the next
        open ones.
        """
        given = self.horizons.containing(self.given.periods)
        chosen = sorted({*given.tolist(), *([] if first is None else [first])})[:count]
        while len(chosen) < count:
            chosen.append(self._following(chosen[-1] if chosen else self._newest))
        return Entries.joined(*(self._entries_of(one, self.given.take(given == one)) for one in chosen))

    def notices(self, coming: Entries, file: str, *, date_chosen: bool) -> Iterator[Notice]:
        """Warn of items that get no decision, of a file that is out of date, and of a date that is a guess."""
        yield from self._about_items(coming, file)
        clock, first = self.horizons.clock, self.horizons.containing(coming.periods.min(keepdims=True))
        name, noun = self.horizons.calendar.spell(first)[0], self.horizons.calendar.noun
        written = self.past.written_periods
        if date_chosen or self.history.horizon or (len(self.given) and self._is_out_of_date(coming)):
            if first[0] >= self._following(self._newest) + self.history.lead:
                yield Notice(
                    "stale_history",
                    Location(file),
                    f" has no value after {clock.spell(written[-1:])[0]}, so the {noun} of {name} is decided from "
                    "older values than the run was trained with. Bring the file up to date.",
                )
        elif self.history.missing == "skip" and not len(self.given):
            expected = np.arange(written[-12:][0], written[-1] + 1, self.opening.stride)
            if 2 * len(written[-12:]) < self.opening.is_open(expected).sum():
                yield Notice(
                    "next_date_unclear",
                    f"The dates of {file} follow no pattern that tells which comes next, so {name} is a guess. "
                    "Choose the date to decide for.",
                )

    def _is_out_of_date(self, coming: Entries) -> bool:
        return is_out_of_date(self.past.written_periods, coming.periods.min(), self.history)

    @property
    def _newest(self) -> int:
        return int(self.horizons.containing(self.past.periods[self.past.lasts].max(keepdims=True))[0])

    def _following(self, horizon: int) -> int:
        """Return the number of the next horizon (period, day or week) after this one in which any item is on offer.

        If none is found, it is simply the next.
        """
        step = 1 if self.history.horizon else self.opening.stride
        later = range(horizon + step, horizon + step * (max(self.horizons.clock.cycle, 62) + 1), step)
        due = ((one, self._due(self._alive, self.horizons.periods(one))) for one in later)
        return next((one for one, entries in due if self.opening.is_open(entries.periods).any()), later[0])

    def _about_items(self, coming: Entries, file: str) -> Iterator[Notice]:
        """Warn of the items that get no decision, or perhaps should get none."""
        clock, written, stopped = self.horizons.clock, self._written, self._without_sales
        lasts = written.take(written.lasts)
        recent = lasts.items[lasts.periods.max() - lasts.periods <= look_back(self.history)]
        left_out = np.setdiff1d(recent, coming.items)
        advice = f"To choose the items yourself, add a row to {file} for each one to decide, with its value left blank."
        if len(ended := np.setdiff1d(left_out, stopped)):
            if self.history.missing is None:
                why = 'with no row on the last date. If that is only a gap, set missing = "zero" or "skip"'
            else:
                why = "taken as ended or closed"
            yield Notice(
                "items_left_out",
                f"Nothing is decided for {listing(self.names[ended])}, {why}. {advice}",
            )
        if len(silent := np.intersect1d(left_out, stopped)):
            seen = written.take(np.isin(written.items, silent) & (written.targets != 0))
            since = clock.spell((seen if len(seen) else written).periods.max(keepdims=True))[0]
            yield Notice(
                "items_left_out",
                f"Nothing is decided for {listing(self.names[silent])}, which came regularly and has had no row, or "
                f"only zeros, since {since}. It is taken to have stopped. {advice}",
            )
        if len(unsold := np.intersect1d(self._at_zero, coming.items)):
            yield Notice(
                "item_at_zero",
                f"{listing(self.names[unsold])} used to be above 0 regularly, and has not been lately. If it has "
                "stopped, disregard its decision.",
            )

    def _entries_of(self, horizon: int, given: Entries) -> Entries:
        """Return the entries to decide in one horizon: those `given` in the file, and those of other due items.

        The given rows name all the items to decide, unless gaps count as zero or the rows only announce
        something special, such as a promotion.
        """
        periods, missing = self.horizons.periods(horizon), self.history.missing
        is_list = self.ordinary[given.rows].any()
        if is_list and missing == "skip":
            return given
        items = np.unique(given.items)
        if missing == "zero" or not is_list:
            items = np.union1d(items, self._alive)
        due = self._due(items, periods)
        due = due if len(due) else self._all(items, periods)  # a closed day that was asked for by its date
        size = np.int64(len(self.names))
        return Entries.joined(
            given, due.take(~np.isin(due.periods * size + due.items, given.periods * size + given.items))
        )

    def _due(self, items: Ints, periods: Ints) -> Entries:
        """Make the entries to decide for these items and periods.

        If the history skips its gaps, an item gets none at the times when it usually has no row.
        """
        every = self._all(items, periods)
        if self.history.missing != "skip":
            return every
        return every.take(
            self.opening.is_open(every.periods) & self.opening.is_on_offer(every.items, every.periods)
        )

    def _all(self, items: Ints, periods: Ints) -> Entries:
        """Make an entry with no target for every pair of these items and periods.

        It takes its other columns from the item's `_latest` row.
        """
        latest = self._latest.take(np.repeat(np.searchsorted(self._latest.items, items), len(periods)))
        unknown = np.full(len(latest), np.nan)
        return replace(
            latest, periods=np.tile(periods, len(items)), targets=unknown, written=~np.isnan(unknown)
        )

    @cached_property
    def _latest(self) -> Entries:
        """Each item's latest entry on which nothing special, such as a promotion, applies, or else just its latest.

        The periods to decide copy their other columns from it.
        """
        both = Entries.joined(self.past.take(self.past.lasts), self.given)
        latest = both.take(both.lasts)
        if (is_ordinary := self.ordinary[latest.rows]).all():
            return latest
        usual = self.past.take(self.ordinary[self.past.rows])
        usual = usual.take(
            np.intersect1d(usual.lasts, np.flatnonzero(np.isin(usual.items, latest.items[~is_ordinary])))
        )
        return latest.take(~np.isin(latest.items, usual.items)).joined(usual)

    @cached_property
    def _alive(self) -> Ints:
        """The items that are still sold at the end of the history, and so get a decision."""
        lasts = self.past.take(self.past.lasts)
        allowed = look_back(self.history) if self.history.missing == "skip" else 0
        alive = lasts.items[lasts.periods.max() - lasts.periods <= allowed]
        going_on = np.setdiff1d(alive, self._without_sales)
        return going_on if self.items_may_end and len(going_on) else alive

    @cached_property
    def _written(self) -> Entries:
        return self.past.take(self.past.written)

    @cached_property
    def _at_zero(self) -> Ints:
        """The items that used to be above 0 regularly, and are no longer."""
        return self._stopped(self._written, self._written.targets != 0)

    @cached_property
    def _without_sales(self) -> Ints:
        """The items that used to have rows regularly, and no longer do.

        Where the targets are counts, a 0 says the same as no row.
        """
        without_rows = self._stopped(self._written, np.ones(len(self._written), bool))
        return np.union1d(without_rows, self._at_zero) if self.zeros_end_items else without_rows

    def _stopped(self, entries: Entries, are_seen: Bools) -> Ints:
        """Return the numbers of the items that seem to have stopped.

        They had entries marked in `are_seen` regularly, and then none for so long that chance is no
        explanation.
        """
        clock, opened, stopped = self.horizons.clock, self.past.written_periods, []
        quiet_by = opened[-1] - (5 * clock.per_day or 3)
        going_on = entries.items[are_seen & (entries.periods > quiet_by)]
        for item in np.setdiff1d(entries.items[entries.lasts], going_on).tolist():
            span = entries.span(item, item + 1)
            if not len(own := entries.periods[span][are_seen[span]]):
                continue
            period = own[-1]
            since = max(period + 1 - look_back(self.history), own[0])
            chances = opened[np.searchsorted(opened, since) :]
            chances = chances[self.opening.is_on_offer(np.full(len(chances), item), chances)]
            rate = min(np.sum(own >= since), earlier := np.sum(chances <= period)) / (earlier + 1)
            if rate >= REGULAR and (1 - rate) ** np.sum(chances > period) < CHANCE:
                stopped.append(item)
        return np.array(stopped, dtype=np.int64)
