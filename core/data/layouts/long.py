"""The long layout: each row is an item, and the rows with the same instance key make an instance."""

from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts, offsets_of, order_by, owners
from core.data.layouts.layout import Layout
from core.data.layouts.ordering import instance_order, row_numbers
from core.errors import InputError, Key, Location
from core.rows.items import order_items
from core.rows.keys import first_rows, instance_and_item_codes, key_names, paired, refuse_repeats
from core.rows.request import ReadRequest
from core.rows.rows import Rows


class Long(Layout):
    name = "long"
    summary = "a row per item of a decision"

    @classmethod
    def arrange(cls, request: ReadRequest) -> Self:
        data, same_items = request.data, request.template.same_items
        if not data.instance:
            meaning = ": the column that says which rows belong to one decision."
            raise InputError("Set ", Key("instance", table="data"), meaning, code="missing_option")
        instances, codes = instance_and_item_codes(request.rows, data.instance, data.item)
        rows, names = named_items(request, paired(instances, codes))
        if data.item:
            items, codes = order_items(names[first_rows(codes)], codes, request)
        else:
            items, codes = (), pd.Series(instances).groupby(instances).cumcount().to_numpy()

        firsts = first_rows(instances)
        order, times = instance_order(rows.take(firsts), data.instance)
        rank = np.argsort(order)[instances]
        by = order_by(rank, codes) if same_items else order_by(rank)
        layout = cls(
            data=data,
            rows=rows.take(by),
            offsets=offsets_of(np.bincount(rank)),
            names=key_names(rows.take(firsts[order]), data.instance),
            times=times,
            items=items,
            item_codes=codes[by],
            item_names=names[by],
        )
        require_same_items(layout, request)
        return layout


def named_items(request: ReadRequest, keys: Ints) -> tuple[Rows, Texts]:
    """Return the rows joined with any items file, and each row's item name, or its row number without `item`.

    `keys` (rows,) numbers each row's instance and item together. A repeat among them is refused.
    """
    rows, data, items_file = request.rows, request.data, request.items_file
    if not data.item:
        if request.template.same_items or items_file is not None:
            meaning = ": the column that says which item each row is about."
            raise InputError("Set ", Key("item", table="data"), meaning, code="missing_option")
        return rows, row_numbers(rows)
    advice = "Remove one of them, or add a column to the key that tells them apart."
    refuse_repeats(rows, (*data.instance, *data.item), keys, advice)
    names = key_names(rows, data.item)
    return rows if items_file is None else items_file.join(rows, names), names


def require_same_items(layout: Layout, request: ReadRequest) -> None:
    """Refuse a new or a missing item, if the template needs the same items in every instance."""
    if not request.template.same_items or layout.item_codes is None:
        return
    file, need = (
        layout.rows.file(),
        f"The template '{request.template.name}' needs the same items in every instance.",
    )
    if request.trained_items and len(layout.items) > len(request.trained_items):
        raise InputError(Location(file), f": the item '{layout.items[-1]}' is new. {need}", code="mismatch")
    if (short := np.diff(layout.offsets) < len(layout.items)).any():
        present = layout.item_codes[owners(layout.offsets) == short.argmax()]
        absent = layout.items[np.setdiff1d(np.arange(len(layout.items)), present)[0]]
        raise InputError(
            Location(file),
            f": '{layout.names[short.argmax()]}' has no row for '{absent}'. {need}",
            code="missing_rows",
        )
