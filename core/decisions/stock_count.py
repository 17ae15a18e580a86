"""A count of the stock, from which the orders of goods that keep are decided.

An item's *pipeline* is its stock on hand, and then what arrives at the start of each coming period. Arrays of them are
(items, 1 + periods), row by row with the items to decide, and NaN where nothing is known.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.episodes import with_stock
from core.data.stock_periods import ItemPeriods
from core.decisions.preparing import PreparedRequest
from core.errors import InputError, Location, Notice, counted, listing, suggestion
from core.options.names import folded
from core.rows.keys import key_codes, key_names, loose, positions, refuse_repeats
from core.rows.rows import Rows
from core.tables import Dialect
from core.tables.guessed_encoding import guessed_encoding

_ON_HAND, _DUE = re.compile(r"on[ _-]?hand"), re.compile(r"due[ _-]?(\d*)")


def read_count(prepared: PreparedRequest) -> tuple[Floats, list[Notice]]:
    """Read the request's stock file. Return each item's stock, (items, 1 + periods), and the warnings about the file.

    Column 0 is what is on hand, and the others what is due in each period. What the file does not give is NaN, and
    so is everything if there is no file.
    """
    if len(prepared.part) > 1:
        raise InputError(
            "Each order depends on the stock that the last one leaves, so only the next period can be decided.",
            code="not_applicable",
        )
    lead = prepared.instances.known["lead_time"].astype(np.int64)
    pipelines = np.full((len(lead), 1 + max(lead.max(), 1)), np.nan)
    if (name := prepared.request.stock) is None:
        return pipelines, []
    # The count may come from another program than the sales, so only what its own cells cannot show is carried over.
    stated = prepared.request.dialect or prepared.study_rows.study.data
    rows = Rows.of(table := prepared.request.files.table(name, Dialect(decimal=stated.decimal)))
    on_hand = _on_hand_column(rows)
    stock = rows.filled(rows.column(on_hand), "the stock")
    found = _rows_of_items(rows, prepared)
    items = np.flatnonzero(found >= 0)
    if getattr(prepared.dataset.template, "unmet", None) != "backordered":
        _refuse_negative(rows, on_hand, stock, "Count it again, or write 0.")
    pipelines[items, 0] = stock[found[items]]
    for period, column in _due_columns(rows).items():
        due = np.nan_to_num(rows.numbers(column))
        _refuse_negative(rows, column, due, "Write 0 if nothing is due.")
        for item in items[(due[found[items]] > 0) & (lead[items] < period)][:1]:
            latest = f"due_{lead[item]}" if lead[item] else "on_hand"
            raise InputError(
                rows.place(found[item], column),
                f": an order of '{to_order(prepared).names[item]}' is due in period {period}, but its lead time is "
                f"{lead[item]}, so no earlier order can take that long. due_1 is what arrives at the start of the "
                "period that is decided. Correct the column or the lead time. If the delivery is late, add it to "
                f"{latest}, and give a count each time until it has come.",
                code="mismatch",
            )
        if period < pipelines.shape[1]:
            pipelines[items, period] = due[found[items]]
    return pipelines, list(guessed_encoding(table))


def ordering_from(prepared: PreparedRequest, pipelines: Floats, notices: list[Notice]) -> PreparedRequest:
    """Return the request with this stock, on hand and due, to order from. Refuse an item whose stock is unknown.

    `pipelines` is (items, 1 + periods): what is on hand, then what is due. `notices` join the request's warnings.
    """
    _refuse_uncounted(prepared, pipelines[:, 0])
    known = prepared.instances.known
    lead = known["lead_time"].astype(np.int64)
    if (unsaid := np.isnan(pipelines[:, 1:]).all(axis=1) & (lead > 0)).any():
        message = (
            f"Nothing is taken to be on order for {counted(int(unsaid.sum()), 'item')}, since the stock count has no "
            "column due_1, due_2 and so on. If earlier orders are still on their way, add them, or this list buys "
            "them again."
        )
        notices = [*notices, Notice("nothing_due", message)]
    on_hand, due = pipelines[:, 0].copy(), np.nan_to_num(pipelines[:, 1:])
    arrives, dates = pd.factorize(to_order(prepared).later(lead))
    # A count takes the place of the number by which a replay follows an item.
    per_item = {name: values for name, values in known.per_item.items() if name != "series"}
    per_item |= {"on_hand": on_hand, "due": due, "arrives": len(known.labels) + arrives}
    # A policy's own outlook holds its margin, and may be no forecast at all.
    forecast = replace(known, per_item=per_item | {"demands": known["usual"]}, labels=(*known.labels, *dates))
    return replace(
        prepared,
        to_decide=with_stock(prepared.instances, on_hand, due),
        forecast=forecast,
        predicted=forecast,
        warnings=[*prepared.warnings, *notices],
    )


def to_order(prepared: PreparedRequest) -> ItemPeriods:
    """Return the items that the request orders for, with the period that it decides."""
    return ItemPeriods.of(prepared.dataset, prepared.part.rows)


def _rows_of_items(rows: Rows, prepared: PreparedRequest) -> Ints:
    """(items,) The file's row for each item to decide, or -1. Refuse a row whose item has no sales history."""
    names, key = to_order(prepared).series.names, prepared.study_rows.study.data.item
    if not key and len(names) == len(rows) == 1:
        return np.zeros(1, np.int64)
    if not key or (rows.find("item") and not all(map(rows.find, key))):
        key = (rows.find("item") or next(iter(rows.views)),)
    key = tuple(map(rows.column, key))
    refuse_repeats(rows, key, key_codes([rows], key), "Give each item one row.")
    items = positions(listed := key_names(rows, key), names)
    if (items < 0).any() and pd.Index(respelled := loose(names)).is_unique:
        items = positions(loose(listed), respelled)
    for row in np.flatnonzero(items < 0)[:1]:
        raise InputError(
            rows.place(row, key[-1]),
            f": {prepared.rows.file()} has no sales of '{listed[row]}'. {suggestion(listed[row], names)} "
            "If it is new, remove its row, and order it by hand until it has sold.",
            code="unknown_name",
        )
    refuse_repeats(rows, key, items, "Give each item one row.")
    return pd.Index(items).get_indexer(pd.Index(prepared.instances.known["series"]))


def _on_hand_column(rows: Rows) -> str:
    for column in rows.views:
        if _ON_HAND.fullmatch(folded(column)):
            return column
    raise InputError(
        Location(rows.file()),
        f" has no column 'on_hand', only {listing(rows.views)}. Give that name to the column of units in stock.",
        code="missing_column",
    )


def _due_columns(rows: Rows) -> dict[int, str]:
    """The file's columns of what is due, by the period in which it arrives, counted from 1."""
    columns: dict[int, str] = {}
    for column in rows.views:
        if match := _DUE.fullmatch(folded(column)):
            if not (period := int(match[1] or 0)) or period in columns:
                raise InputError(
                    Location(rows.file(), column=column),
                    " does not name a period of its own. Use due_1 for what arrives at the start of the period that "
                    "is decided, due_2 for the next, and so on.",
                    code="ambiguous",
                )
            columns[period] = column
    return columns


def _refuse_negative(rows: Rows, column: str, values: Floats, advice: str) -> None:
    for row in np.flatnonzero(values < 0)[:1]:
        raise InputError(
            rows.place(row, column),
            f": stock cannot be negative, but is {values[row]:g}. {advice}",
            code="bad_value",
        )


def _refuse_uncounted(prepared: PreparedRequest, on_hand: Floats) -> None:
    if not len(missing := to_order(prepared).names[np.isnan(on_hand)]):
        return
    if (file := prepared.request.stock) is not None:
        raise InputError(
            Location(prepared.request.files.table(file).name),
            f" has no row for {listing(missing)}. Add one, with 0 if there is none in stock, or leave the item out "
            "of the list.",
            code="missing_rows",
        )
    key = listing(prepared.study_rows.study.data.item or ["item"])
    which = "" if len(missing) == len(on_hand) else f" of {listing(missing)}"
    raise InputError(
        f"An order depends on what is in stock, so give a stock count{which} (--stock FILE). It needs the columns "
        f"{key} and 'on_hand', and 'due_1', 'due_2' and so on for what is already on its way.",
        code="missing_option",
    )
