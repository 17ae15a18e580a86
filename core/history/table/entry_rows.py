"""From a history's entries back to its file: a row for each entry, and a name for each period."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts, sorted_distinct
from core.errors import InputError, Location
from core.history.columns.calendar_rules import Rule
from core.history.columns.planned import PlannedCells
from core.history.columns.roles import are_filled, rows_with_constant
from core.history.dates.clock import are_month_ends
from core.history.entries.entries import Entries, constant_within
from core.history.entries.reading import is_averaged, least_by
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.problems.template import Template
from core.rows.keys import (
    first_rows,
    key_codes,
)
from core.rows.rows import Rows, View


def rows_for_entries(
    request: HistoryRequest, series: Series, entries: Entries, used: Sequence[str], rules: Mapping[str, Rule]
) -> Rows:
    """Return a row of the file's columns for each entry, making one up where the file has none.

    A made-up row must not stand out, or its blanks would give its zero away. So of the `used` columns, it
    computes those with `rules` from the date, copies those that all items share from that period's rows, and
    takes the rest from the item's latest row.
    """
    rows, periods = _with_constants(request, [name for name in used if name not in rules]), series.periods
    long = with_means(replace(request, rows=rows), periods, used).take(entries.rows)
    if not used or (entries.written.all() and not rules):
        return long
    if request.ahead is None or request.ahead.planned is None:
        require_ahead(rows, series, [name for name in used if name not in rules])
    firsts = first_rows(periods)
    latest = firsts[np.searchsorted(periods[firsts], entries.periods, side="right").clip(1) - 1]
    by_period = rows.take(latest).views
    for name, column in zip(used, map(rows.column, used), strict=True):
        if name in rules:
            made = {key: values for key, values in long.made.items() if key != column}
            view = _by_rule(rows, series, column, rules[name], entries.periods)
            long = replace(long, made=made).with_views({column: view})
        elif not series.is_constant_per_item(rows, column) and constant_within(
            periods, rows.coded(column).codes
        ):
            long = long.with_views({column: by_period[column]})
    return long


def planned_cells(
    request: HistoryRequest, series: Series, entries: Entries, used: Sequence[str]
) -> PlannedCells:
    """Find the cells to be filled in for the periods to decide: those of the `used` columns that change over time."""
    rows = _with_constants(request, used)
    changing = [
        name for name in dict.fromkeys(map(rows.column, used)) if not series.is_constant_per_item(rows, name)
    ]
    shared = [name for name in changing if constant_within(series.periods, rows.coded(name).codes)]
    coming = np.flatnonzero(entries.periods > series.known.periods.max())
    periods = entries.periods[coming]
    return PlannedCells(
        file=rows,
        shared=shared,
        own=[name for name in changing if name not in shared],
        rows=coming,
        periods=series.clock.spell(periods),
        items=series.names[entries.items[coming]],
        unwritten=~np.isin(periods, series.periods),
    )


def lacking_for_a_period(rows: Rows, series: Series, used: Sequence[str]) -> list[str]:
    """Those of the `used` columns that have one value for each period, but lack it for some period."""
    if not used or (series.coming is None and series.entries.written.all()):
        return []
    firsts = rows.take(first_rows(series.periods))
    periods = sorted_distinct(series.periods)
    has_rows = np.isin(sorted_distinct(series.parts[-1].periods), periods).all()
    are_past = periods <= series.known.periods.max()

    def is_lacking(column: str) -> bool:
        filled = are_filled(firsts, column)
        # Where the past has blanks too, a blank is a value, as in a column that marks the weekends.
        return not has_rows or (filled[are_past].all() and not filled.all())

    return [
        name for name in used if is_lacking(name) and constant_within(series.periods, rows.coded(name).codes)
    ]


def _by_rule(rows: Rows, series: Series, column: str, rule: Rule, periods: Ints) -> View:
    """A column's cell for each of some periods: the file's own if it has one, and otherwise the rule's."""
    (codes, distinct), firsts = pd.factorize(periods), first_rows(series.periods)
    written = pd.Series(rows.take(firsts).categories(column), series.periods[firsts], dtype=object)
    own = written.reindex(distinct, fill_value="").to_numpy(object)
    cells = np.where(own == "", rule(pd.DatetimeIndex(series.clock.starts(distinct))), own)
    table = rows.views[column].table.derived(column, list(cells), np.zeros(len(cells), np.int64))
    return View(table, column, codes)


def require_ahead(rows: Rows, series: Series, columns: Sequence[str]) -> None:
    """Refuse to decide a period that has no row, if one of these columns changes over time."""
    if series.coming is None or not columns:
        return
    coming = sorted_distinct(series.coming.periods)
    if not len(absent := np.setdiff1d(coming, series.periods[series.periods >= coming[0]])):
        return
    for column in filter(None, map(rows.find, columns)):
        if not series.is_constant_per_item(rows, column):
            rows.kind(column)  # refuses a stray word, which may be the only reason why the column varies
            raise InputError(
                Location(rows.file()),
                f" has no row for {series.clock.spell(absent)[0]}, so '{column}' is not known for it: it changes "
                f"over time, as in row {rows.line(series.change_in(rows, column))}. Add rows for the periods to "
                "decide, with the value to predict left blank.",
                code="missing_rows",
            )


def _with_constants(request: HistoryRequest, used: Sequence[str]) -> Rows:
    """Return the file's rows with the few blanks filled in, in each `used` column that has one value per item."""
    rows = request.rows
    for column in map(rows.column, used):
        if not are_filled(rows, column).all():
            holders = rows_with_constant(rows, column, key_codes([rows], request.data.item, fold=True))
            if holders is not None:
                rows = rows.with_views({column: rows.take(holders).views[column]})
    return rows


def with_means(request: HistoryRequest, periods: Ints, used: Sequence[str]) -> Rows:
    """Return the file's rows with the numbers in the `used` columns averaged over each item and period.

    The rows are unchanged unless the history has `repeats = "mean"`.
    """
    rows, history = request.rows, request.options
    for column in [rows.column(name) for name in used if is_averaged(rows, history, name)]:
        together = [periods, key_codes([rows], request.data.item, fold=True)]
        means = pd.Series(rows.numbers(column)).groupby(together).transform("mean").to_numpy()
        rows = rows.with_made(column, means, rows.sources([column]))
    return rows


def melted_parameters(long: Rows, template: Template, entries: Entries, count: int) -> dict[str, np.ndarray]:
    """Gather each known parameter that has a column per item into one array, (rows,), by the parameter's name."""
    spread = {}
    for name, mark in template.parameters().items():
        bound = getattr(template, name)
        columns = (
            template.bound_columns(name) if isinstance(bound, tuple) and name not in template.predict else ()
        )
        if len(columns) == count and all(map(long.find, columns)):
            spread[name] = by_item(long, columns, entries.items, text=mark.text)
    return spread


def by_item(rows: Rows, columns: Sequence[str], items: Ints, *, text: bool = False) -> np.ndarray:
    """Given one of `columns` for each item, pick for each row the cell in the column of its own item, (rows,)."""
    values = np.empty(len(rows), dtype=object if text else np.float64)
    for item, own in pd.Series(items).groupby(items).indices.items():
        view = rows.views[rows.column(columns[item])]
        values[own] = (view.table.text if text else view.table.numbers)(view.column)[view.index[own]]
    return values


def period_names(request: HistoryRequest, series: Series, distinct: Ints) -> Texts:
    """Name each period as the file writes it, or else in ISO form.

    The ISO form is for a period with no row, with rows at several times, or with a serial number for its date.
    """
    clock, column = series.clock, request.data.instance[0]
    names = pd.Series(clock.spell(distinct, offsets=False), index=distinct, dtype=object)
    rows, periods = request.rows.take(series.stamp_rows), series.periods[series.stamp_rows]
    if clock.period == "month" and are_month_ends(rows.dates(column)):
        names[:] = np.datetime_as_string(clock.first_days(distinct + 1) - 1)
    if rows.look(column) == "date" and constant_within(periods, rows.dates(column)):
        names.update(least_by(periods, rows.text(column)))
    twice = names.duplicated(keep=False).to_numpy()  # the hour in which the clocks went back
    names[twice] = clock.spell(distinct[twice])
    return names.to_numpy(dtype=object)
