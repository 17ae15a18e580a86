"""The interface of a layout: which rows make an instance, and what its items are called."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from core.arrays import Ints, Texts, select
from core.data.parts import Part
from core.rows.items import ItemNames
from core.rows.options import Data
from core.rows.request import ReadRequest
from core.rows.rows import Rows


@dataclass(frozen=True, kw_only=True)
class Layout(ABC):
    """A study's rows sorted into *units*, which the split assigns to its parts.

    A unit is an instance, or with `deals_rows` a single row. A subclass needs only `name`, `summary` and
    `arrange`. The defaults suit a row per item of an instance.
    """

    name: ClassVar[str]  # a study asks for it with `layout = name`
    summary: ClassVar[str]  # what a row is, such as "a row per decision"
    items_in_columns: ClassVar[bool] = False  # whether one row holds all the items of an instance
    deals_rows: ClassVar[bool] = False  # whether each fold makes its own instances out of single rows

    data: Data  # the study's `[data]` table
    rows: Rows  # each unit's rows lie together, and the units are in order
    offsets: Ints  # (units + 1,) into the rows
    names: Texts  # (units,)
    times: Ints | None = None  # (units,) seconds, if the instances are dated
    # (units,) How many of the units just before each one still await their targets when it is decided. None for none.
    overlaps: Ints | None = None
    items: tuple[str, ...] = ()  # those that recur, in the order that a list of numbers refers to
    item_codes: Ints | None = None  # (rows,) each row's position in `items`, or else in its instance
    item_names: Texts | ItemNames | None = None  # (rows,) as written, where a row is an item

    @classmethod
    @abstractmethod
    def arrange(cls, request: ReadRequest) -> Self:
        """Sort the request's rows into units. Raise `InputError` for rows that do not fit this layout."""

    def __len__(self) -> int:
        return len(self.names)

    @property
    def items_per_row(self) -> int:
        return len(self.items) if self.items_in_columns else 1

    def part(self, units: Ints, name: str, rng: np.random.Generator) -> Part:
        """Return these `units` as a `Part` of instances. `name` is the part's, such as "train".

        Only a layout that shuffles rows into instances uses `name` and `rng`.
        """
        return Part(*select(self.offsets, units), self.names[units])

    def whole(self) -> Part:
        """Return all the rows as one `Part` of instances, with no split. This is how new rows are decided."""
        return Part(np.arange(len(self.rows)), self.offsets, self.names)
