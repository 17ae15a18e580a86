"""Cleaning a history: totals are left out, returns are taken off, and impossible values or names are refused.

All of it is settled before rows are added up, so that a message can quote the file's own cell.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from core.arrays import Bools, Texts
from core.errors import InputError, Key, Location, Notice, listing
from core.history.dates.clock import Clock
from core.history.entries.entries import Entries
from core.history.entries.reading import without_repeats
from core.history.entries.returns import without_returns
from core.history.request import Ahead, HistoryRequest
from core.options.names import similar_pairs
from core.rows.bounds import check_bounds
from core.rows.extreme_values import BEYOND_DOUBT, WITHIN_ITEM, extreme_value, widely_spread
from core.rows.keys import positions
from core.rows.options import History
from core.rows.totals import FEWEST_INSTANCES, total_items

MOST_NAMED = 3


def cleaned(
    entries: Entries, names: Texts, totals: Bools, request: HistoryRequest, history: History, clock: Clock
) -> tuple[Entries, list[Notice]]:
    """Drop the items marked in `totals`, and take returns off earlier sales. Returns the entries and warnings.

    Near-duplicate item names and impossible values are refused. With `history.clean` off, the totals are
    kept.
    """
    if history.clean and request.strict and request.data.item:
        _refuse_two_spellings(entries, names, request, history)
    entries, left_out = _without_totals(entries, names, totals, history)
    entries, returns = _with_returns_settled(entries, request, history, clock)
    return entries, [*left_out, *returns, *_extreme_values(entries, request)]


def _refuse_two_spellings(entries: Entries, names: Texts, request: HistoryRequest, history: History) -> None:
    """Refuse two nearly equal names, unless each has a row on the same date, which shows them to be two items."""
    for pair in similar_pairs(names):
        one, other = (entries.take(entries.span(item, item + 1)) for item in positions(pair, names))
        side_by_side = history.repeats == "refuse" and np.isin(one.periods, other.periods).any()
        if len(one) and len(other) and not side_by_side:
            place = request.rows.place(min(one, other, key=len).rows[0], request.data.item[-1])
            raise InputError(
                place,
                f": '{pair[0]}' and '{pair[1]}' may be one item, whose past would be split in two. If they are "
                "one, spell them alike. If they are two, make their names differ more.",
                code="suspect_value",
            )


def totals_among(
    entries: Entries, names: Texts, request: HistoryRequest, of_study: Callable[[Ahead], Texts]
) -> Bools:
    """Mark the items that are sums of other items, such as a row "Total", (items,).

    A new file may be too short to show that, so there the totals found in the study's own file (`of_study`) count too.
    """
    if request.template.same_items:  # in a fixed network or model, one number may well be the sum of others
        return np.zeros(len(names), bool)
    totals = total_items(names, entries.items, entries.periods, entries.targets)
    if request.ahead and len(entries.written_periods) < FEWEST_INSTANCES + request.ahead.count:
        totals |= positions(names, of_study(request.ahead)) >= 0
    return totals


def _without_totals(
    entries: Entries, names: Texts, totals: Bools, history: History
) -> tuple[Entries, list[Notice]]:
    if not totals[entries.items[entries.lasts]].any():
        return entries, []
    found = f"{listing(names[totals], most=MOST_NAMED)} is a total of the other items"
    if not history.clean:
        kept = f"{found}, and competes with them. Remove its rows, or run the study again with "
        return entries, [Notice("total_item", kept, Key("clean", True), ".")]
    return entries.take(~totals[entries.items]), [Notice("total_left_out", f"{found}, and is left out.")]


def _with_returns_settled(
    entries: Entries, request: HistoryRequest, history: History, clock: Clock
) -> tuple[Entries, list[Notice]]:
    """Take negative values off earlier sales, in a file of transactions whose target cannot be below 0.

    Returns the entries and a warning if there were any. In any other file, a value out of bounds is refused.
    """
    if history.repeats != "sum" or request.quantity.parameter.least != 0:
        if request.strict:
            _refuse_out_of_bounds(request)
        return entries, []
    if request.ahead and request.ahead.start:  # nothing from the chosen date on is known, not even a return
        later = entries.periods >= clock.at(np.array([request.ahead.start]))[0]
        entries = replace(entries, targets=np.where(later, entries.targets.clip(0), entries.targets))
    # Without cleaning, a return counts against its own period, as long as no period's sum falls below 0.
    counted = entries if history.clean else without_repeats(entries, history)
    if not (counted.targets < 0).any():
        return entries, []
    return without_returns(entries), [_about_returns(entries, request)]


def _place(entries: Entries, request: HistoryRequest, entry: int, start: int = 0) -> Location:
    columns = request.quantity.columns  # a wide file has one for each item
    return request.rows.place(
        entries.rows[start + entry], columns[entries.items[start + entry] % len(columns)]
    )


def _about_returns(entries: Entries, request: HistoryRequest) -> Notice:
    largest, count = int(np.nanargmin(entries.targets)), int((entries.targets < 0).sum())
    others = f" So is every value below 0, of which the file has {count:,}." if count > 1 else ""
    return Notice(
        "returns",
        _place(entries, request, largest),
        f": {entries.targets[largest]:,.15g} is read as a return, and is taken off the item's earlier "
        f"sales.{others}",
    )


def _refuse_out_of_bounds(request: HistoryRequest) -> None:
    rows, name, mark = request.rows, request.quantity.name, request.quantity.parameter
    for column in map(rows.column, request.quantity.columns):
        try:
            check_bounds(rows, column, rows.numbers(column), name, mark, predicted=True)
        except InputError as error:
            advice = (" ", Key("repeats", "sum"), " takes returns off for you.") if mark.least == 0 else ()
            raise InputError(*error.parts, *advice, code=error.code) from None


def _extreme_values(entries: Entries, request: HistoryRequest) -> list[Notice]:
    """Return warnings of values that are over WITHIN_ITEM times their item's usual size.

    If the request is strict, one over BEYOND_DOUBT times that size is refused.
    """

    def beyond(times: int) -> Iterator[Notice]:
        spread, offsets = widely_spread(entries.targets, entries.offsets, times), entries.offsets
        for start, end in zip(offsets[spread], offsets[spread + 1], strict=True):
            place = partial(_place, entries, request, start=start)
            yield from extreme_value(entries.targets[start:end], times, place)

    suspect = list(islice(beyond(WITHIN_ITEM), MOST_NAMED))
    if suspect and request.strict and (certain := next(beyond(BEYOND_DOUBT), None)):
        raise InputError(*certain.parts, code="suspect_value")
    return suspect
