"""Grouping a history's entries into instances, one for each period. `horizon.py` groups them by day or by week."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats, Ints, Texts, order_by, sorted_distinct
from core.errors import Notice
from core.history.entries.entries import Entries
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.history.table.entry_rows import period_names
from core.rows.items import ItemNames
from core.rows.keys import folded


@dataclass(frozen=True)
class Grouping:
    """Which rows of the long table make each instance, in date order, with the instances' and the items' names.

    For a new file, `Ahead.past` says how many past periods are included.
    """

    offsets: Ints  # (instances + 1,) into the rows
    names: Texts  # (instances,)
    items: tuple[str, ...]  # those that recur, in the order that a list of numbers refers to
    item_codes: Ints  # (rows,) each row's position in `items`
    item_names: Texts | ItemNames  # (rows,)
    parameters: Mapping[str, Floats] = field(default_factory=dict)  # (rows,) those that the calendar gives
    notices: tuple[Notice, ...] = ()


def by_period(request: HistoryRequest, series: Series) -> tuple[Entries, Grouping]:
    """Group entries into one instance per period. Returns them sorted by period and item, and their `Grouping`.

    For a new file, these are only the entries to decide and those of the last `Ahead.past` known periods.
    """
    entries = series.recent_entries if series.coming is None else series.coming
    if request.ahead and request.ahead.past:
        first = sorted_distinct(series.known.periods)[-request.ahead.past :][0]
        entries = entries.joined(series.known.take(series.known.periods >= first))
    entries = entries.take(order_by(entries.periods, item_ranks(request, series)[entries.items]))
    return entries, in_periods(request, series, entries)


def in_periods(request: HistoryRequest, series: Series, entries: Entries) -> Grouping:
    """Make an instance of each period of some entries, which are sorted by period."""
    distinct = sorted_distinct(entries.periods)
    starts = np.searchsorted(entries.periods, distinct.astype(entries.periods.dtype))
    return Grouping(
        offsets=np.append(starts, len(entries)),
        names=period_names(request, series, distinct),
        items=tuple(series.names),
        item_codes=entries.items,
        item_names=ItemNames(series.names, entries.items),
    )


def item_ranks(request: HistoryRequest, series: Series) -> Ints:
    """Return each item's place in an instance, (items,): alphabetical, so that the file's order changes nothing.

    If the template needs the same items in every instance, they keep their order.
    """
    if request.template.same_items:
        return np.arange(len(series.names))
    return np.argsort(np.argsort(folded(series.names), kind="stable"))
