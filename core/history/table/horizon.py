"""Grouping a time series that is decided a day or a week at a time. Its periods are then an instance's items."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints, Texts, offsets_of, order_by
from core.errors import InputError, Key, Location, Notice, listing
from core.history.dates.stamps import marks_ends
from core.history.dates.zones import HOUR
from core.history.entries.entries import Entries
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.history.table.grouping import Grouping, item_ranks
from core.rows.items import order_items
from core.rows.keys import JOINT, combined, key_codes


def by_horizon(request: HistoryRequest, series: Series) -> tuple[Entries, Grouping]:
    """Group entries into one instance per day or week. Returns them in the instances' order, and their `Grouping`.

    With several series, such as stores, a schedule or a model of fixed size gets an instance for each. Days
    or weeks that are incomplete or of the wrong length are left out.
    """
    template, clock = request.template, series.clock
    entries = Entries.joined(series.recent_entries, *series.parts[1:])
    size = template.instance_size(request.files)
    one_series = template.schedules or size is not None or len(series.names) == 1
    ranks, horizons = item_ranks(request, series)[entries.items], series.horizons.containing(entries.periods)
    order = order_by(horizons, ranks, entries.periods)
    order = order[~np.isin(horizons[order], series.cut_short())]
    entries, horizons = entries.take(order), horizons[order]
    instances = combined(horizons - horizons.min(), entries.items * one_series)

    sizes = np.bincount(instances)
    firsts = offsets_of(sizes)[:-1]
    names = series.horizons.calendar.spell(horizons[firsts])
    if one_series and len(series.names) > 1:
        names = names + JOINT + series.names[entries.items[firsts]]
    if size is None and template.same_items:
        size = int(np.bincount(sizes).argmax())
    fits = np.ones(len(sizes), bool) if size is None else sizes == size
    notices = [*_edge_notices(request, series), *_order_notices(request, series)]
    notices += _other_lengths(request, series, names, sizes, fits, np.isnan(entries.targets[firsts]), size)
    entries, horizons = entries.take(fits[instances]), horizons[fits[instances]]

    midnights = series.horizons.calendar.starts(horizons)
    hours = (clock.starts(entries.periods) - midnights).astype(np.int64) / HOUR
    given = {"start": hours, "length": np.full(len(entries), clock.seconds / HOUR)}
    parameters = {
        name: given[mark.calendar]
        for name, mark in template.parameters().items()
        if mark.calendar and not template.bound_columns(name)
    }
    item_names = clock.spell(entries.periods)
    if not one_series:
        item_names = series.names[entries.items] + JOINT + item_names
    items, codes = _recurring_items(request, series, entries, hours, one_series)
    return entries, Grouping(
        offsets_of(sizes[fits]),
        names[fits],
        items,
        codes,
        item_names,
        parameters,
        tuple(notices),
    )


def _recurring_items(
    request: HistoryRequest, series: Series, entries: Entries, hours: Floats, one_series: bool
) -> tuple[tuple[str, ...], Ints]:
    """Name the items that recur in every day or week. Returns the names, and each entry's index into them.

    With `one_series` per instance they are times, such as 08:00. Otherwise they are the series, such as
    stores, or each series at each time if the template needs the same items in every instance.
    """
    if not one_series and not request.template.same_items:
        return tuple(series.names), entries.items
    distinct, codes = np.unique(hours, return_inverse=True)
    monday = pd.Timestamp("2024-01-01")
    spelling = (
        "%H:%M" if series.history.horizon == "day" else "%a %H:%M" if series.clock.per_day > 1 else "%a"
    )
    slots = (monday + pd.to_timedelta(distinct, unit="h")).strftime(spelling).to_numpy(dtype=object)
    if not one_series:
        slots, codes = (series.names[:, None] + JOINT + slots).ravel(), entries.items * len(slots) + codes
    return order_items(slots, codes, replace(request, items_file=None))


def _other_lengths(
    request: HistoryRequest,
    series: Series,
    names: Texts,
    sizes: Ints,
    fits: Bools,
    coming: Bools,
    size: int | None,
) -> Iterator[Notice]:
    """Warn that the days or weeks without the `size` periods that the problem needs are left out.

    Refuse them if one is to be decided, or if none has that size.
    """
    horizon, nouns = series.history.horizon, f"{series.clock.noun}s"
    if not fits.any() or (coming & ~fits).any():
        odd = int((coming & ~fits).argmax())
        raise InputError(
            Location(request.rows.file()),
            f": the {horizon} of {names[odd]} has {sizes[odd]} {nouns}, but this problem is written for {size}.",
            code="mismatch",
        )
    if not fits.all() and not request.ahead:
        yield Notice(
            "horizon_length",
            f"This problem is written for {size} {nouns}, so the {horizon}s of another length are left out: "
            f"{listing(names[~fits])}.",
        )


def _edge_notices(request: HistoryRequest, series: Series) -> Iterator[Notice]:
    """Warn of the days or weeks that lack some of their periods, and refuse missing prices that were filled with 0."""
    horizons, file, horizon = series.horizons, request.rows.file(), series.history.horizon
    short, written = series.cut_short(), series.known.written_periods
    _refuse_zero_prices(request, series)
    if request.ahead:
        if horizons.containing(written[-1:])[0] in short:
            yield Notice(
                "partial_horizon",
                Location(file),
                f" stops at {series.clock.spell(written[-1:])[0]}, before the {horizon} is over. The next "
                f"{horizon} is decided from less than the run was trained with.",
            )
        return
    if len(short):
        yield Notice(
            "partial_horizon",
            Location(file),
            f" holds only a part of the {horizon} of {listing(horizons.calendar.spell(short))}, which is left "
            f"out. Its values still serve as the past of later {horizon}s.",
        )
    if series.history.missing and series.history.repeats in ("refuse", "mean"):
        absent = np.setdiff1d(np.arange(written[0], written[-1]), written, assume_unique=True)
        if series.history.missing == "skip":
            absent = absent[np.isin(horizons.containing(absent), horizons.containing(written))]
        if len(absent := absent[series.opening.is_open(absent)]):
            treatment = (
                "count as zero" if series.history.missing == "zero" else f"are left out of their {horizon}"
            )
            yield Notice(
                "absent_periods",
                Location(file),
                f" has no row for {listing(series.clock.spell(absent), most=3)}. Such {series.clock.noun}s "
                f"{treatment}.",
            )


def _refuse_zero_prices(request: HistoryRequest, series: Series) -> None:
    """Refuse gaps that were filled with a price of 0, at which a schedule would buy all it can."""
    known = series.known
    if request.strict and request.predicts_prices and not known.written.all():
        raise InputError(
            Location(request.rows.file()),
            f" has no price for {series.clock.spell(known.periods[~known.written])[0]}, and an absent price is "
            "not 0. Leave such periods out with ",
            Key("missing", "skip"),
            ".",
            code="missing_rows",
        )


def _order_notices(request: HistoryRequest, series: Series) -> Iterator[Notice]:
    rows, column = request.rows, request.data.instance[0]
    if marks_ends(rows, column):
        yield Notice(
            "stamps_mark_ends",
            f"The times in {rows.file()} run up to 24:00, so each is read as the end of its {series.clock.noun}. "
            "Decisions name a period by its start.",
        )
    steps = pd.Series(series.periods).groupby(key_codes([rows], request.data.item, fold=True)).diff()
    if series.history.repeats == "refuse" and (steps < 0).any() and (steps > 0).any():
        row = int(min(steps < 0, steps > 0, key=np.sum).argmax())
        yield Notice(
            "stamps_out_of_order",
            rows.place(row, column),
            f": '{rows.text(column)[row]}' is out of order. The rows are sorted by time.",
        )
