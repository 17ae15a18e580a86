"""Finding a history's sold-out entries, as a plan's record, a column or a file of flags tells them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, sorted_distinct
from core.errors import InputError, Key, Location, Notice, counted, listing
from core.history.exports.shapes import melted
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.history.table.entry_rows import by_item
from core.history.table.keys import entry_keys
from core.problems.binding import Parameter
from core.rows.bounds import check_bounds
from core.rows.censoring import are_listed, are_marked, read_sell_outs
from core.rows.keys import JOINT, folded, key_names, key_values, positions, with_leading_zeros
from core.rows.rows import Rows

FLAG = Parameter(least=0, most=1, whole=True)


def sold_out_entries(request: HistoryRequest, series: Series) -> tuple[Bools, list[Notice]]:
    """Return whether each entry's sales are only a lower bound on its demand (entries,), and any warnings."""
    entries, rows, notices = series.entries, request.rows, list[Notice]()

    def values_of(columns: tuple[str, ...]) -> Floats:
        if len(columns) == 1:
            values = rows.numbers(columns[0])[entries.rows]
        else:
            values = by_item(rows.take(entries.rows), columns, entries.items.clip(max=len(columns) - 1))
        return np.where(entries.written, values, np.nan)

    sold_out = are_marked(request.template, rows, entries.targets, values_of)
    if (sell_outs := read_sell_outs(request.files, request.data)) is not None:
        sold_out |= _listed(series, sell_outs)
    if file := request.template.flags_file:
        flagged, notices = _flagged(request, series, file)
        sold_out |= flagged
    return sold_out & ~np.isnan(entries.targets), notices


def _listed(series: Series, sell_outs: pd.DataFrame) -> Bools:
    entries, periods = series.entries, sorted_distinct(series.entries.periods)
    # Keys take long to spell, so only the entries of listed periods get one.
    starts = pd.Index(folded(series.clock.spell(periods, offsets=False)))
    periods = periods[starts.isin([key.partition(JOINT)[0] for key in sell_outs["key"]])]
    listed = np.isin(entries.periods, periods)
    near = entries.take(listed.copy())
    listed[listed] = are_listed(sell_outs, entry_keys(series, near.items, near.periods), near.targets)
    return listed


def _flagged(request: HistoryRequest, series: Series, file: str) -> tuple[Bools, list[Notice]]:
    """Mark the entries that are 0 in a file with a row per item and a column per date, and warn if it ends early.

    Any entries that the file lacks were in stock.
    """
    table, template, entries = request.files.table(file, request.data), request.template, series.entries
    if len(table.dated_columns()) < 2:
        raise InputError(
            Location(table.name),
            " must have a row for each item and a column for each date. Flags that stand beside the sales are named "
            "by their column, in ",
            Key("in_stock"),
            ".",
            code="missing_column",
        )
    name = request.quantity.name
    flags, data, _ = melted(Rows.of(table), request.data, template.model_copy(update={name: None}))
    flags.require(data.item)
    flags = with_leading_zeros(flags, data.item, folded(series.names).tolist())
    check_bounds(flags, name, flags.numbers(name), "in_stock", FLAG, predicted=False)
    names = key_names(flags, data.item or table.columns[:1])
    codes, distinct = pd.factorize(names)
    items = positions(distinct, series.names)[codes]
    if request.strict and (items < 0).all():
        raise InputError(
            Location(table.name),
            f" has none of the items of {request.rows.file()}. It has {listing(distinct)}.",
            code="mismatch",
        )
    dates = key_values(flags, data.instance[0], dated=True).pruned()
    periods, count = series.clock.at(dates.values)[dates.codes].astype(np.int64), len(series.names)
    # A new file may begin after the study's flags end.
    if request.strict and not request.ahead and not np.isin(periods, sorted_distinct(entries.periods)).any():
        raise InputError(
            Location(table.name), f" has none of the dates of {request.rows.file()}.", code="mismatch"
        )
    out = (flags.numbers(name) == 0) & (items >= 0)
    flagged = np.isin(entries.periods * np.int64(count) + entries.items, periods[out] * count + items[out])
    return flagged, list(_ending_early(request, series, table.name, int(periods.max())))


def _ending_early(request: HistoryRequest, series: Series, file: str, last: int) -> Iterator[Notice]:
    """Warn if there are sales after the `last` period of the flags, unless a plan has found its own sell-outs."""
    later = sorted_distinct(series.known.periods[series.known.periods > last])
    if len(later) and request.data.sold_out is None:
        yield Notice(
            "flags_end_early",
            f"{file} has no flags for the last {counted(len(later), series.clock.noun)} of {request.rows.file()}, so "
            "those sales count as the whole demand. If anything sold out then, its orders will be too small. "
            + ("Give newer flags (--in-stock FILE)." if request.ahead else "Add those dates."),
        )
