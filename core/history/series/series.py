"""A history's file as complete series: its gaps closed, and the periods to decide added."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from core.arrays import Ints, Texts, sorted_distinct
from core.errors import InputError, Location, Notice, listing
from core.history.columns.planned import ordinary_rows
from core.history.dates.clock import Clock, Horizons
from core.history.dates.public_holidays import regional_holidays
from core.history.dates.stamps import read_clock, refuse_missing_year, stamp_rows
from core.history.dates.suspect_stamps import ask_for_timezone, refuse_stray_dates
from core.history.entries.cleaning import cleaned, totals_among
from core.history.entries.entries import Entries, close_gaps, constant_within
from core.history.entries.reading import read_entries, read_targets, rows_with_targets, without_repeats
from core.history.entries.silences import are_within, closures, is_out_of_date
from core.history.entries.step_change import StepChange, at_shorter_step, shorter_step_notice
from core.history.entries.unfinished import without_unfinished
from core.history.entries.week_labels import with_dates_marked
from core.history.request import Ahead, HistoryRequest
from core.history.series import warnings
from core.history.series.defaults import with_defaults
from core.history.series.older_rows import long_run, periods_needed, with_older
from core.history.series.opening import OpeningTimes, days_of_month
from core.history.series.upcoming import UpcomingPeriods
from core.rows.keys import positions
from core.rows.options import History
from core.rows.rows import Rows

FEWEST_CYCLES, FEWEST_PERIODS = 4, 8  # a file with fewer does not show its own opening times


@dataclass(frozen=True)
class Series:
    """Each item's values over time, cleaned and with their gaps closed."""

    history: History  # with its defaults filled in
    horizons: Horizons
    periods: Ints  # (the file's rows,)
    stamp_rows: Ints  # a few of the file's rows, which have every spelling of a date between them
    names: Texts  # (items,)
    totals: Texts  # those of them that are sums of others
    entries: Entries
    coming: Entries | None = None  # for a new file: the entries to decide, which follow the others
    notices: tuple[Notice, ...] = ()
    parts_of_period: int = 1  # how many of its periods make one of those that the study states

    @classmethod
    def read(cls, request: HistoryRequest) -> Self:
        """Read a file's dates and values, clean them, close their gaps, and add any periods to decide."""
        rows, data, history = request.rows, request.data, request.options
        history, parts = at_shorter_step(request, history)
        clock, periods = read_clock(rows, data, history)
        targets = read_targets(request)
        has_target = rows_with_targets(targets)
        if request.strict:
            refuse_missing_year(rows, data.instance[0])
            refuse_stray_dates(rows, data.instance[0], has_target)
            ask_for_timezone(rows, data, history, clock)
        change = StepChange.find(request, targets)
        if change and request.strict:
            change.check(request, history, clock)
        if history.period is None and days_of_month(sorted_distinct(periods), clock):
            history = history.model_copy(update={"missing": "skip"})  # the days between are no periods
        history = with_defaults(history, clock, int(np.ptp(periods)) + 1)
        items, entries = read_entries(request, history, clock, periods, targets)
        names = np.array(items, dtype=object)
        # A new file may be too short to do without the study's own history.
        of_study: Callable[[Ahead], Self] = cache(lambda ahead: cls.read(ahead.study()))
        totals = totals_among(entries, names, request, lambda ahead: of_study(ahead).totals)
        entries, left_out = cleaned(entries, names, totals, request, history, clock)
        entries = without_repeats(entries, history)
        entries, spread = change.spread(request, entries, clock) if change else (entries, [])
        entries, unfinished = without_unfinished(request, history, clock, entries, has_target)
        history, clock = with_dates_marked(request, history, clock, entries)
        stamps = stamp_rows(rows, data.instance[0], clock, periods)
        horizons, file = Horizons.of(clock, history.horizon), rows.file()
        series = cls(history, horizons, periods, stamps, names, names[totals], entries)
        ahead = request.ahead
        series = series._with_next(request, ahead, of_study) if ahead else series._closed(entries, request)
        notices = (
            *left_out,
            *warnings.closed_stretches(series.known.written_periods, history, clock, file),
            *([shorter_step_notice(request, clock)] if parts > 1 else spread),
            *unfinished,
            *(regional_holidays(history.country) if request.strict else ()),
            *series.notices,
        )
        return replace(series, notices=notices, parts_of_period=parts)

    @property
    def clock(self) -> Clock:
        return self.horizons.clock

    @property
    def parts(self) -> tuple[Entries, ...]:
        """The entries of the past and then, if there are any, those of the periods to decide."""
        return (self.entries,) if self.coming is None else (self.entries, self.coming)

    @property
    def recent_entries(self) -> Entries:
        """The entries of the past that become rows: in a study, those of the last `history.recent` horizons."""
        if self.history.recent is None or self.coming is not None:
            return self.entries
        horizons = self.horizons.containing(self.entries.periods)
        return self.entries.take(horizons > horizons.max() - self.history.recent)

    @cached_property
    def known(self) -> Entries:
        """The entries that have a value."""
        return self.entries.take(~np.isnan(self.entries.targets))

    @cached_property
    def opening(self) -> OpeningTimes:
        """The times at which each item usually has a row."""
        written = self.known.take(self.known.written)
        return OpeningTimes.of(written, len(self.names), self.clock, skips=self.history.missing == "skip")

    def is_constant_per_item(self, rows: Rows, column: str) -> bool:
        """Whether a column of the history's file has one value for each item, as its name or its supplier has."""
        items = np.concatenate([entries.items[entries.written] for entries in self.parts])
        written = np.concatenate([entries.rows[entries.written] for entries in self.parts])
        return constant_within(items, rows.coded(column).codes[written])

    def change_in(self, rows: Rows, column: str) -> int:
        """Find a row whose cell in `column` differs from that in its item's previous row. There must be one."""
        entries = Entries.joined(*(part.take(part.written) for part in self.parts))
        changes = (np.diff(rows.coded(column).codes[entries.rows]) != 0) & (np.diff(entries.items) == 0)
        return int(entries.rows[changes.argmax() + 1])

    def cut_short(self) -> Ints:
        """Return the numbers of the horizons (days or weeks) that the file holds only a part of.

        Only its first and its last can be among them.
        """
        periods = self.known.written_periods
        numbers, firsts = np.unique(self.horizons.containing(periods), return_index=True)
        if len(numbers) < 2:
            return numbers[:0]
        start = self.clock.on_wall(self.horizons.firsts(numbers))
        begins, ends = (self.clock.on_wall(periods[at]) - start for at in (firsts, np.roll(firsts, -1) - 1))
        return numbers[[0, -1]][[begins[0] > begins[1:].max(), ends[-1] < ends[:-1].min()]]

    def _closed(self, entries: Entries, request: HistoryRequest) -> Self:
        """Return a copy that holds these `entries`, with their gaps handled as `history.missing` says.

        Long closures are not filled with zeros.
        """
        if self.history.horizon and self.history.missing == "zero":
            entries = replace(self, entries=entries)._with_zero_edges()
        filled = close_gaps(entries, self.history, self.clock, self.names, request)
        if len(shut := closures(entries.written_periods, self.history)):
            filled = filled.take(~are_within(filled.periods, shut))
        return replace(self, entries=filled)

    def _with_zero_edges(self) -> Entries:
        """Return the entries with a 0 at the start of each item's first day or week, and at the end of the file's last.

        The periods before the first sale and after the last then count as gaps. No 0 is added where there is
        a value, or where the file holds only part of that day or week.
        """
        entries, short = self.entries, self.cut_short()
        after = np.append(entries.offsets[:-1], entries.periods.argmax())
        horizons = self.horizons.containing(entries.periods[after])
        edges = np.append(self.horizons.firsts(horizons[:-1]), self.horizons.firsts(horizons[-1:] + 1) - 1)
        absent = (edges != entries.periods[after]) & ~np.isin(horizons, short)
        return entries.added(after[absent], edges[absent], 0.0)

    def _with_next(self, request: HistoryRequest, ahead: Ahead, of_study: Callable[[Ahead], Self]) -> Self:
        """Return a copy with a new file's past in `entries`, and the entries to decide in `coming`.

        A past that is too short is extended with the study's own series, which `of_study` reads.
        """
        entries, history, file = self.entries, self.history, request.rows.file()
        horizons, known = self.horizons.containing(entries.periods), ~np.isnan(entries.targets)
        first = None if ahead.start is None else int(self.horizons.calendar.at(np.array([ahead.start]))[0])
        coming = horizons > horizons[known].max() if first is None else horizons >= first
        if not (known & ~coming).any():
            begins = self.clock.spell(entries.periods.min(keepdims=True))[0]
            raise InputError(
                Location(file),
                f" begins on {begins}, so it has no past to decide from. Choose a later date.",
                code="too_little_data",
            )
        given = replace(entries.take(coming), targets=np.full(coming.sum(), np.nan))
        if first is not None and first not in horizons:
            given = given.take(np.zeros(len(given), bool))
        # Without a chosen date, the periods up to the rows to decide are gaps like any other.
        up_to_given = not history.horizon and first is None
        if up_to_given and len(given) and history.missing == "zero":  # unless the file is merely out of date
            up_to_given = not is_out_of_date(
                entries.take(known).written_periods, given.periods.min(), history
            )
        past = self._closed(entries.take(known | coming if up_to_given else known & ~coming), request)

        opening, notices = past.opening, list[Notice]()
        if history.missing and not past._shows_opening_times():
            study = of_study(ahead)
            opening = study.opening.for_items(positions(self.names, study.names), self.clock)
            notices += self._absent_items(study, file)
        # Goods that keep also sell nothing while the shelf is empty, which is when they most need an order.
        zeros_show_an_end = request.quantity.parameter.counts and not request.template.carries_over
        upcoming = UpcomingPeriods(
            past.known,
            given,
            ordinary_rows(request, entries),
            self.names,
            history,
            self.horizons,
            opening,
            items_may_end=not request.template.same_items,
            zeros_end_items=history.clean and zeros_show_an_end,
        )
        decided = upcoming.entries(ahead.count, first)
        notices += upcoming.notices(decided, file, date_chosen=first is not None)
        longer = past.known
        span = decided.periods.min() - longer.periods.min()
        wanted = max(periods_needed(history), long_run(self.clock) * request.template.carries_over)
        if span < wanted and _count_alike((study := of_study(ahead)).clock, self.clock):
            longer = with_older(longer, study.known, positions(study.names, self.names), self.clock.cycle)
        if span < periods_needed(history):
            notices += warnings.short_past(past.known, longer, decided, history, self.clock, file)
        return replace(self, entries=longer, coming=decided, notices=tuple(notices))

    def _shows_opening_times(self) -> bool:
        written = self.known.written_periods
        return len(written) >= FEWEST_PERIODS and int(np.ptp(written)) >= FEWEST_CYCLES * self.clock.cycle

    def _absent_items(self, study: Self, file: str) -> Iterator[Notice]:
        """Warn of the items that the study's history ends with, and that a new file lacks."""
        newest = study.known.take(study.known.written & (study.known.periods == study.known.periods.max()))
        if len(absent := study.names[newest.items][positions(study.names[newest.items], self.names) < 0]):
            yield Notice(
                "items_left_out",
                f"Nothing is decided for {listing(absent)}: the study's history ends with it, "
                f"but {file} has no row for it.",
            )


def _count_alike(one: Clock, other: Clock) -> bool:
    """Whether two clocks give the same numbers to the same periods."""
    return bool(one.zone) == bool(other.zone) and replace(one, zone=None) == replace(other, zone=None)
