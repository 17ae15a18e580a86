"""The wide layout: each row is an instance, and has a column for each item."""

from typing import Self

import numpy as np

from core.data.layouts.layout import Layout
from core.data.layouts.ordering import instance_order, row_numbers
from core.problems.template import Template
from core.rows.items import refuse_item_key
from core.rows.items_file import ItemsFile
from core.rows.keys import key_codes, key_names, refuse_repeats
from core.rows.request import ReadRequest


class Wide(Layout):
    name = "wide"
    summary = "a row per decision"
    items_in_columns = True

    @classmethod
    def arrange(cls, request: ReadRequest) -> Self:
        rows, key = request.rows, request.data.instance
        refuse_item_key(request.data)
        if key:
            advice = "Each row is one decision here. Remove one of them, or add a column to the key."
            refuse_repeats(rows, key, key_codes([rows], key), advice)
        order, times = instance_order(rows, key)
        return cls(
            data=request.data,
            rows=rows.take(order),
            offsets=np.arange(len(rows) + 1),
            names=key_names(rows, key)[order] if key else row_numbers(rows),
            times=times,
            items=wide_items(request.template, request.items_file),
        )


def wide_items(template: Template, items_file: ItemsFile | None) -> tuple[str, ...]:
    """Return the items' names for a file with a column per item.

    They are the columns of the first predicted per-item parameter. Without one, they come from a known
    parameter with an entry per item, or else the items file, or else the first predicted parameter's columns.
    """
    marks = template.parameters()
    per_item = [name for name in (*template.predict, *marks) if marks[name].per == "item"]
    if per_item and per_item[0] in template.predict:
        return template.bound_columns(per_item[0])
    for name in per_item:
        if isinstance(bound := getattr(template, name), tuple):
            named = not marks[name].text and template.bound_columns(name)
            return named or tuple(str(number + 1) for number in range(len(bound)))
    if items_file is not None:
        return tuple(items_file.names)
    return template.bound_columns(template.predict[0])
