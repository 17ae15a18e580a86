"""From the rows of a history's file to its entries."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints, Texts, narrowed, order_by, side_by_side, sorted_distinct
from core.errors import InputError, Location
from core.history.dates.clock import Clock
from core.history.dates.stamps import read_clock
from core.history.entries.entries import Entries, constant_within
from core.history.entries.repeats import refuse_repeated_periods
from core.history.request import HistoryRequest
from core.rows.items import order_items, refuse_item_key
from core.rows.keys import (
    coded_keys,
    combined,
    first_rows,
    key_codes,
    positions,
)
from core.rows.options import Data, History
from core.rows.rows import Rows


def varies_within_keys(rows: Rows, data: Data, history: History, columns: Sequence[str]) -> list[str]:
    """List those of `columns` that differ among the rows which are combined for one item and period.

    Numeric columns that are averaged (`is_averaged`) do not count.
    """
    columns = [column for column in columns if not is_averaged(rows, history, column)]
    if history.repeats == "refuse" or not columns:
        return []
    keys = combined(read_clock(rows, data, history)[1], key_codes([rows], data.item, fold=True))
    return [column for column in columns if not constant_within(keys, rows.coded(column).codes)]


def is_averaged(rows: Rows, history: History, column: str) -> bool:
    """Tell whether a column is averaged over each item and period, as numeric ones are with `repeats = "mean"`."""
    return history.repeats == "mean" and rows.look(column) == "number"


def read_targets(request: HistoryRequest) -> Floats:
    """Read the history's target columns, such as its sales, (rows, columns), with NaN where blank."""
    return side_by_side([request.rows.numbers(column) for column in request.quantity.columns])


def rows_with_targets(targets: Floats) -> Bools:
    """(rows,) Which rows of `read_targets` have any value."""
    return np.asarray(~np.isnan(targets).all(axis=1))


def read_entries(
    request: HistoryRequest, history: History, clock: Clock, periods: Ints, targets: Floats
) -> tuple[tuple[str, ...], Entries]:
    """Return the items' names, and an entry (item, period, value) for each target in the file.

    `periods` is (rows,) and `targets` (rows, columns). Repeats of an item and period are not yet combined.
    """
    rows, data, columns = request.rows, request.data, request.quantity.columns
    if not (has_target := rows_with_targets(targets)).any():
        raise InputError(
            Location(rows.file(columns[0])),
            f": '{columns[0]}' is empty, but a history needs its past values.",
            code="no_data",
        )
    coming = (periods > periods.max(where=has_target, initial=periods.min())) & (request.ahead is not None)
    # In the wide layout a blank is how an item is absent. In the long one, the row would be.
    if len(columns) > 1:
        refuse_item_key(data)
    elif (faulty := ~has_target & ~coming).any():
        raise InputError(
            rows.place(faulty.argmax(), columns[0]),
            ": the value to predict is blank. Fill it in or remove the row. Only the rows after the last date "
            "with a value may be blank.",
            code="blank_value",
        )
    items, codes = read_items(request, history) if data.item else (columns, np.zeros(len(rows), np.int8))
    order = _by_item(codes, periods)
    entries = Entries(
        codes[order].astype(np.int32), periods[order], targets[:, 0][order], order, np.ones(len(rows), bool)
    )
    adds_prices = request.strict and request.predicts_prices and history.repeats == "sum"
    if (history.repeats == "refuse" or adds_prices) and not _are_first(entries).all():
        refuse_repeated_periods(request, clock, periods, codes)
    if len(columns) > 1:
        entries = _for_each_column(entries, targets[order], coming[order], history)
    entries.targets[entries.targets == 0] = 0.0  # a file may say -0
    return items, entries


def read_items(request: HistoryRequest, history: History) -> tuple[tuple[str, ...], Ints]:
    """Return the items' distinct names, and each row's index into them, (rows,)."""
    written = coded_keys(request.rows, request.data.item)
    firsts = np.sort(first_rows(written.codes))
    spellings = written.codes[firsts]
    codes = key_codes([request.rows.take(firsts)], request.data.item, fold=True)
    names = least_by(codes, written.values[spellings]).to_numpy(dtype=object)
    # A run may know a horizon's periods as its items, and then has no order for the series.
    if history.horizon and not np.any(positions(names, request.trained_items) >= 0):
        request = replace(request, trained_items=())
    by_spelling = np.zeros(len(written.values), np.int64)
    items, by_spelling[spellings] = order_items(names, codes, request)
    return items, narrowed(by_spelling)[written.codes]


def _by_item(items: Ints, periods: Ints) -> Ints:
    """Return the indices that sort rows by item, and then by period."""
    count = int(items.max()) + 1
    lists_all = len(items) % count == 0 and len(sorted_distinct(items[:count])) == count
    if lists_all and (items[count:] == items[:-count]).all() and (periods[1:] >= periods[:-1]).all():
        places = np.argsort(items[:count]).astype(np.int32)
        return np.add.outer(places, np.arange(0, len(items), count, dtype=np.int32)).ravel()
    return order_by(items, periods).astype(np.int32)


def _for_each_column(rows: Entries, targets: Floats, coming: Bools, history: History) -> Entries:
    """Split each entry of a file with a column per item into one for each item. `targets` is (rows, items)."""
    present = ~np.isnan(targets)
    if coming.any():
        newest = np.where(present, rows.periods[:, None], rows.periods.min() - 1).max(axis=0)
        allowed = max(history.windows or (1,)) if history.missing else 0
        present |= coming[:, None] & (newest.max() - newest <= allowed)
    item, row = np.nonzero(present.T)
    return replace(rows.take(row), items=item, targets=targets[row, item])


def _are_first(entries: Entries) -> Bools:
    """Which entries are the first of their item and period."""
    first = np.append(True, entries.periods[1:] != entries.periods[:-1])
    first[entries.offsets[:-1]] = True
    return first


def without_repeats(entries: Entries, history: History) -> Entries:
    """Add up or average the entries of one item and period. The result points to the first of their rows."""
    if (starts := _are_first(entries)).all():
        return entries
    # Sorted by value, so that not even the rounding of a sum depends on the order of the file.
    order = np.argsort(entries.targets)
    groups = pd.Series(entries.targets[order]).groupby(starts.cumsum()[order])
    targets = groups.mean() if history.repeats == "mean" else groups.sum(min_count=1)
    return replace(entries.take(starts), targets=targets.to_numpy())


def least_by(groups: Ints, texts: Texts) -> pd.Series:
    """Return the alphabetically first of each group's `texts`, as a series indexed by the group's number."""
    order = np.argsort(texts)
    firsts = order[first_rows(groups[order])]
    return pd.Series(texts[firsts], index=groups[firsts], dtype=object)
