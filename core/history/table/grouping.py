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
    """The entries in the order of the long table's rows, and their grouping into an instance for each period."""
    entries = series.parts[-1]
    if request.ahead and request.ahead.past:
        first = sorted_distinct(series.known.periods)[-request.ahead.past :][0]
        entries = entries.joined(series.known.take(series.known.periods >= first))
    entries = entries.take(order_by(entries.periods, item_ranks(request, series)[entries.items]))
    distinct = sorted_distinct(entries.periods)
    starts = np.searchsorted(entries.periods, distinct.astype(entries.periods.dtype))
    return entries, Grouping(
        offsets=np.append(starts, len(entries)),
        names=period_names(request, series, distinct),
        items=tuple(series.names),
        item_codes=entries.items,
        item_names=ItemNames(series.names, entries.items),
    )


def item_ranks(request: HistoryRequest, series: Series) -> Ints:
    """(items,) Each item's place in an instance: alphabetical, so that the file's order changes nothing."""
    if request.template.same_items:
        return np.arange(len(series.names))
    return np.argsort(np.argsort(folded(series.names), kind="stable"))
