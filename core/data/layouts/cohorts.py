"""The list layout: one pool of rows, which each part of the split shuffles into lists of about `cohort_size`."""

from typing import Self

import numpy as np

from core.arrays import Ints
from core.data.layouts.layout import Layout
from core.data.layouts.long import named_items
from core.data.parts import Part
from core.errors import InputError, Key
from core.rows.keys import instance_and_item_codes
from core.rows.request import ReadRequest


class Cohorts(Layout):
    name = "list"
    summary = "one long list, shuffled into shorter lists"
    deals_rows = True

    @classmethod
    def arrange(cls, request: ReadRequest) -> Self:
        if request.template.same_items or request.template.schedules:
            items = (
                "its periods in order" if request.template.schedules else "the same items in every instance"
            )
            need = f"The template '{request.template.name}' needs {items}"
            raise InputError(
                f"{need}, so it cannot go with ", Key("cohort_size"), ".", code="conflicting_options"
            )
        rows, names = named_items(request, instance_and_item_codes(request.rows, (), request.data.item)[1])
        return cls(
            data=request.data, rows=rows, offsets=np.arange(len(rows) + 1), names=names, item_names=names
        )

    def part(self, units: Ints, name: str, rng: np.random.Generator) -> Part:
        count = max(1, round(len(units) / (self.data.cohort_size or 1)))
        names = np.array([f"{name} {number + 1}" for number in range(count)], dtype=object)
        return Part(rng.permutation(units), np.arange(count + 1) * len(units) // count, names)

    def whole(self) -> Part:
        """All the rows as one list, whatever their number."""
        return Part(np.arange(len(self.rows)), np.array([0, len(self.rows)]), np.array(["1"], dtype=object))
