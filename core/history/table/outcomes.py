"""Reading outcomes from a history's file, for a plan that has decided some of its periods."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Texts
from core.history.dates.stamps import read_clock
from core.history.entries.reading import read_targets, rows_with_targets
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.history.table.keys import entry_keys
from core.rows.keys import JOINT, folded, key_names

Awaited: TypeAlias = Callable[[Texts], Sequence[Texts]]
"""The starts of some periods -> the keys that still lack an outcome, an array for each list of items."""


def read_outcomes(request: HistoryRequest, awaited: Awaited = lambda periods: ()) -> tuple[Texts, Floats]:
    """Read a history's file of outcomes. Returns the key (period and item) and the value of each entry.

    A blank means "not yet known", and is left out. With `missing = "zero"`, the keys that are `awaited`
    get 0 if they have no row in a period that the file covers.
    """
    rows, data, history = request.rows, request.data, request.options
    # A file of outcomes may hold any dates, so a gap in it is no fault.
    data = data.model_copy(
        update={"history": history.model_copy(update={"missing": history.missing or "skip"})}
    )
    has_target = rows_with_targets(read_targets(request))
    given = rows.take(np.flatnonzero(has_target)) if has_target.any() else rows
    series = Series.read(replace(request, rows=given, data=data))
    keys, values = entry_keys(series, series.known.items, series.known.periods), series.known.targets
    if history.missing == "zero":
        keys, values = _with_absent_as_zero(series, keys, values, awaited)
    if has_target.all():
        return keys, values
    is_known = ~_stems(keys).isin(_row_keys(request, np.flatnonzero(~has_target)))
    return keys[is_known], values[is_known]


def sales_before_returns(request: HistoryRequest) -> tuple[Texts, Floats] | None:
    """Return the keys and values of `read_outcomes` with every return (negative row) counted as 0.

    Returns None if the file has no returns, or is no file of transactions.
    """
    rows, quantity = request.rows, request.quantity
    if (
        request.options.repeats != "sum"
        or quantity.parameter.least != 0
        or not (read_targets(request) < 0).any()
    ):
        return None
    for column in map(rows.column, quantity.columns):
        rows = rows.with_made(column, rows.numbers(column).clip(0), rows.sources([column]))
    return read_outcomes(replace(request, rows=rows, strict=False))


def _with_absent_as_zero(
    series: Series, keys: Texts, values: Floats, awaited: Awaited
) -> tuple[Texts, Floats]:
    """Return the `keys` and `values` plus a 0 for each `awaited` key that has no row in a period which the file covers.

    An array of `awaited` is skipped if the file has none of its items, as for another shop. Zeros for a
    period with no row at all are dropped unless they are awaited.
    """
    known, names = series.known, pd.Index(folded(series.names))
    starts = series.clock.spell(np.unique(known.periods), offsets=False)
    parts = (_stems(own).str.partition(JOINT).assign(key=own) for own in awaited(starts) if len(own))
    covered = [part["key"][part[0].isin(starts)] for part in parts if part[2].isin(names).any()]
    waiting = np.concatenate([np.array([], object), *covered])
    absent = waiting[~_stems(waiting).isin(keys)]
    # A date with no row at all may only have been left out of this file, so it corrects no outcome.
    is_said = np.isin(known.periods, known.written_periods) | pd.Series(keys).isin(_stems(waiting))
    return np.append(keys[is_said], absent), np.append(values[is_said], np.zeros(len(absent)))


def _row_keys(request: HistoryRequest, chosen: Ints) -> Texts:
    """Return the keys (period and item) of the file's `chosen` rows.

    In a file with a column per item, a row gives one key for each item.
    """
    rows, data = request.rows, request.data
    clock, periods = read_clock(rows, data, request.options)
    starts = clock.spell(periods[chosen], offsets=False) + JOINT
    if data.item:
        return starts + folded(key_names(rows.take(chosen), data.item))
    return np.add.outer(starts, folded(request.quantity.columns)).ravel()


def _stems(keys: Texts) -> pd.Series:
    """Strip the " #2" that a plan's record adds to the key of a repeated hour, when the clocks go back."""
    return pd.Series(keys, dtype=object).str.removesuffix(" #2")
