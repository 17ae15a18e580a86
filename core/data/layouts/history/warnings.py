"""Warnings about a history that can be read, but perhaps not as its owner meant it."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from core.arrays import Ints
from core.data.files.extreme_values import WITHIN_ITEM, extreme_value, widely_spread
from core.data.layouts.history.entries import Entries, patience
from core.data.layouts.history.periods import Clock, Horizons
from core.data.layouts.history.reading import target_columns
from core.data.layouts.layout import Request
from core.data.options import History
from core.errors import Notice
from core.problems.binding import fault_in

MOST_NAMED = 3  # suspect values


def suspect_targets(entries: Entries, request: Request) -> Iterator[Notice]:
    """Values that cannot be meant. A study refuses those out of bounds, but to a decision they are only inputs."""
    template, columns = request.template, target_columns(request.template)

    def place(entry: int, start: int = 0) -> str:
        column = columns[entries.items[start + entry] % len(columns)]  # a wide file has one for each item
        return request.rows.place(entries.rows[start + entry], column)

    offsets = entries.offsets
    spread = widely_spread(entries.targets, offsets, WITHIN_ITEM)
    by_item = (
        extreme_value(entries.targets[start:end], WITHIN_ITEM, partial(place, start=start))
        for start, end in zip(offsets[spread], offsets[spread + 1], strict=True)
    )
    yield from islice(chain.from_iterable(by_item), MOST_NAMED)
    if request.ahead and (fault := fault_in(entries.targets, template.parameters()[template.predict[0]])):
        entry, rule = fault
        yield Notice(
            "suspect_value",
            f"{place(entry)}: {entries.targets[entry]:g} {rule}. Training never saw such a value, and it can "
            "mislead the decision. Correct it.",
        )


def long_silence(written: Ints, history: History, clock: Clock, file: str) -> Iterator[Notice]:
    """One mistyped year is enough to add years of zeros. `written` are the periods that have a row, in order."""
    steps = np.diff(written)
    if history.missing == "zero" and steps.max(initial=0) > patience(history) + 1:
        before, after = clock.spell(written[steps.argmax() :][:2])
        yield Notice(
            "long_gap",
            f"{file} has no row between {before} and {after}, so those {steps.max() - 1:,} {clock.noun}s "
            'count as zero. Check the two dates, or use missing = "skip".',
        )


def lead_too_long(entries: Entries, history: History, horizons: Horizons, file: str) -> Iterator[Notice]:
    if (span := int(np.ptp(horizons.holding(entries.periods))) + 1) <= history.lead:
        nouns = f"{horizons.calendar.noun}s"
        yield Notice(
            "short_history",
            f"{file} covers {span:,} {nouns}, so with lead = {history.lead} no decision in it has a past to look "
            f"at. 'lead' counts {nouns}.",
        )


def about_next(
    past: Entries, coming: Entries, history: History, clock: Clock, file: str, *, date_chosen: bool
) -> Iterator[Notice]:
    """About the past from which the `coming` entries are decided."""
    (oldest, newest), first = past.written_periods[[0, -1]], coming.periods.min()
    if past.periods.max() > newest and not history.horizon and not date_chosen:
        last, start = clock.spell(np.array([newest, first]))
        yield Notice(
            "stale_history",
            f"{file} has no value after {last}, so every {clock.noun} between that and {start} counts as "
            "zero. If that is wrong, bring the file up to date.",
        )
    needed = max(
        (*(history.lags or ()), *(history.lead - 1 + window for window in history.windows or ())), default=0
    )
    if (held := first - oldest) < needed:
        yield Notice(
            "short_history",
            f"{file} reaches back {held:,} of the {needed:,} {clock.noun}s that this run looks at, so means "
            "stand in for the rest. Give it the older rows too.",
        )
