"""`Entries`, the form in which every step of the history stage holds its values, and the closing of their gaps."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Texts, offsets_of, order_by, owners, sorted_distinct
from core.errors import InputError, Key, Location
from core.history.dates.clock import Clock
from core.history.request import HistoryRequest
from core.options import limits
from core.rows.options import History


@dataclass(frozen=True)
class Entries:
    """A history's values as parallel arrays. An *entry* is one item's value in one period.

    They are sorted by item and then by period. The whole numbers may have 32 bits, so widen them before
    multiplying.
    """

    items: Ints
    periods: Ints
    targets: Floats  # NaN in the periods still to come
    rows: Ints  # the file's row; for an entry that the file lacks, the item's latest row before it
    written: np.ndarray  # whether the file has the entry

    def __len__(self) -> int:
        return len(self.items)

    def take(self, chosen: np.ndarray | slice) -> Self:
        if isinstance(chosen, np.ndarray) and chosen.dtype == bool and chosen.all():
            return self
        return type(self)(*(values[chosen] for values in self._columns))

    def joined(self, *others: Self) -> Self:
        """These entries and others, sorted together."""
        both = type(self)(*map(np.concatenate, zip(*(one._columns for one in (self, *others)), strict=True)))
        return both.take(order_by(both.items, both.periods))

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.items, self.periods, self.targets, self.rows, self.written

    @cached_property
    def lasts(self) -> Ints:
        """The index of each item's last entry, for the items that have any."""
        return np.flatnonzero(np.append(self.items[1:] != self.items[:-1], len(self) > 0))

    @property
    def offsets(self) -> Ints:
        """The index at which each item's entries begin, followed by the number of entries."""
        return np.append(0, self.lasts + 1)

    def span(self, first: int, end: int) -> slice:
        """Return the slice of the entries whose item number is at least `first` and less than `end`."""
        # With bounds of another type, NumPy would first convert all the entries.
        return slice(*np.searchsorted(self.items, np.array([first, end], self.items.dtype)))

    @cached_property
    def written_periods(self) -> Ints:
        """The periods for which the file has any of these entries, in order."""
        return sorted_distinct(self.periods if self.written.all() else self.periods[self.written])

    def added(self, after: Ints, periods: Ints, target: float) -> Self:
        """Return these entries plus one with the value `target` in each of `periods`.

        Each new entry takes its item and its row from the existing entry whose position is in `after`.
        """
        like = self.take(after)
        return self.joined(
            replace(
                like, periods=periods, targets=np.full(len(after), target), written=np.zeros(len(after), bool)
            )
        )


def look_back(history: History) -> int:
    """How many periods the longest lag, window or season spans. An item that is absent for longer has ended."""
    return max((*(history.windows or ()), *(history.lags or ()), history.season or 1))


def close_gaps(
    entries: Entries, history: History, clock: Clock, names: Texts, request: HistoryRequest
) -> Entries:
    """Deal with the periods in which an item has no entry, as the option `missing` says.

    With "zero" they get entries of 0, and with "skip" the entries are returned unchanged. If the option is not set, any
    gap is refused with an `InputError`. Periods before an item's first entry, or after it has ended, are no gaps.
    """
    if history.missing == "skip":
        return entries
    lasts, end, file = entries.lasts, entries.periods.max(), request.rows.file()
    gaps = np.diff(entries.periods, append=end)  # (entries,) how many periods are absent after each
    gaps -= 1
    silences = end - entries.periods[lasts]
    gaps[lasts] = np.where((history.missing == "zero") & (silences <= look_back(history)), silences, 0)
    if not gaps.any():
        return entries
    if history.missing is None:
        first = np.flatnonzero(gaps)[entries.periods[gaps > 0].argmin()]
        period = entries.periods[first : first + 1] + 1
        whose = f"'{names[entries.items[first]]}' on " if (entries.periods == period).any() else ""
        which = f"the first of {gaps.sum():,} gaps" if gaps.sum() > 1 else "its only gap"
        raise InputError(
            Location(file),
            f" has nothing for {whose}{clock.spell(period)[0]}, {which}. ",
            *_meanings_of_gap(request, history, entries.targets[entries.items == entries.items[first]]),
            code="missing_rows",
        )
    first, last = clock.spell(np.array([entries.periods.min(), end]))
    limits.ROWS.check(len(entries) + gaps.sum(), f"{file}, with every gap from {first} to {last} filled,")
    # A gap among the periods still to come is not yet a zero.
    coming = entries.periods[np.isnan(entries.targets)].min(initial=end + 1)
    starts = offsets_of(gaps + 1)
    before = owners(starts)  # for each entry to be, the newest one that there is
    since = (np.arange(len(before)) - starts[before]).astype(entries.periods.dtype)
    filled = entries.take(before)
    periods, targets = filled.periods + since, np.where(since, 0.0, filled.targets)
    targets[periods >= coming] = np.nan
    return replace(filled, periods=periods, targets=targets, written=filled.written & (since == 0))


def _meanings_of_gap(request: HistoryRequest, history: History, targets: Floats) -> tuple[str | Key, ...]:
    """The advice on how to set `missing`, with the likelier choice first.

    A value that never comes near 0 was hardly 0 in the gap, and a price never is.
    """
    zero = Key("missing", "zero"), " if nothing was sold or nobody came"
    skip = (
        Key("missing", "skip"),
        " if the value is not known, or there was nothing to decide, as on a closed day",
    )
    if request.predicts_prices:
        return "Add the price, or leave such periods out with ", skip[0], "."
    known = targets[~np.isnan(targets)]
    may_be_zero = (
        history.repeats in ("sum", "count") or not len(known) or known.min() <= max(2, known.mean() / 4)
    )
    first, second = (zero, skip) if may_be_zero else (skip, zero)
    return "Say what a gap means: ", *first, ", or ", *second, "."


def constant_within(groups: Ints, values: np.ndarray) -> bool:
    """Whether rows of the same group always have the same value."""
    codes = values if values.dtype.kind == "i" else pd.factorize(values)[0]
    groups = groups - groups.min(initial=0)
    some = np.empty(int(groups.max(initial=0)) + 1, codes.dtype)
    some[groups] = codes
    return bool((some[groups] == codes).all())
