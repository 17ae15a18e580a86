"""The order of a study's instances and items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts
from core.errors import InputError, Key, Notice, listing
from core.problems.template import Template
from core.rows.keys import first_rows, instance_and_item_codes, key_names
from core.rows.options import Data
from core.rows.request import ReadRequest
from core.rows.rows import Rows


def row_numbers(rows: Rows) -> Texts:
    """Return "1", "2" and so on, as the names of rows that have no key."""
    return (np.arange(len(rows)) + 1).astype(str).astype(object)


def instance_order(rows: Rows, key: Sequence[str]) -> tuple[Ints, Ints | None]:
    """Order instances by their `key` columns: by date, or else by number, or else as they come.

    `rows` has one row for each. Returns the sorting indices, and the sorted times in seconds, or None without
    dates.
    """
    dates = [rows.dates(column).astype(np.int64) for column in key if rows.look(column) == "date"]
    numbers = [pd.to_numeric(rows.text(column), errors="coerce") for column in key]
    numbers = [values for values in numbers if not np.isnan(values).any()]
    by = dates + numbers if dates or len(numbers) == len(key) else []
    order = np.lexsort(by[::-1]) if by else np.arange(len(rows))
    return order, dates[0][order] if dates else None


def periods_in_order(request: ReadRequest) -> tuple[ReadRequest, tuple[Notice, ...]]:
    """Sort each instance's rows by time if its items are periods, named by dates, numbers or times of day.

    Returns the request, and a warning if any period had to move.
    """
    rows, data, template = request.rows, request.data, request.template
    if not (data.instance and data.item) or not (template.schedules or template.instance_size(request.files)):
        return request, ()
    instances, items = instance_and_item_codes(rows, data.instance, data.item)
    distinct = rows.take(first_rows(items))
    clock = pd.Series(key_names(distinct, data.item)).str.extract(r"^(\d\d?):(\d\d)").astype(float).dropna()
    if len(clock) == len(distinct):
        order: Ints = np.lexsort((clock[1], clock[0]))
    elif all(rows.look(column) in ("date", "number") for column in data.item):
        order, _ = instance_order(distinct, data.item)
    else:
        return request, ()
    by = np.lexsort((np.argsort(order)[items], instances))
    if np.array_equal(by, np.argsort(instances, kind="stable")):
        return request, ()
    if not template.schedules and all(rows.look(column) == "number" for column in data.item):
        return replace(request, rows=rows.take(by)), ()  # a model's numbered items need not be periods
    message = (
        f"The periods in {rows.file()} are not all in order, so they are taken in this one: "
        f"{listing(key_names(distinct.take(order), data.item))}. If that is wrong, number them in order of time."
    )
    return replace(request, rows=rows.take(by)), (Notice("stamps_out_of_order", message),)


def listed_parameters(rows: Rows, template: Template) -> list[str]:
    """List the names of the parameters that a study gives as a list of constants, one for each item."""
    return [
        name
        for name, mark in template.parameters().items()
        if isinstance(bound := getattr(template, name), tuple) and len(bound) > 1
        if mark.per == "item" and not mark.several and not all(map(rows.find, map(str, bound)))
    ]


def check_list_order(rows: Rows, data: Data, template: Template) -> None:
    """Refuse a parameter that is given as a list, a number per item, if instances order their items differently."""
    listed = listed_parameters(rows, template)
    if not listed or not data.item or data.items is not None:
        return
    instances, items = instance_and_item_codes(rows, data.instance, data.item)
    by = np.argsort(instances, kind="stable")
    if ((np.diff(instances[by]) == 0) & (np.diff(items[by]) < 0)).any():
        order = listing(key_names(rows.take(first_rows(items)), data.item))
        raise InputError(
            f"the items of {rows.file()} ({order}) come in different orders, so it is unclear which number of the "
            "list is whose. Put the numbers in a column, of that file or of an ",
            Key("items", table="data"),
            " file with a row per item, and name the column here.",
            code="ambiguous",
            at=("problem", listed[0]),
        )
