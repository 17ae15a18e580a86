"""The items of a study's rows: their names, and their order."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Ints, Selection, Texts
from core.errors import InputError, Key
from core.rows.keys import positions
from core.rows.options import Data
from core.rows.request import ReadRequest


@dataclass(frozen=True)
class ItemNames:
    """Each row's item name, held as codes. Workers can share an array of codes, but not one of strings."""

    names: Texts  # (items,)
    codes: Ints  # (rows,)

    def __getitem__(self, rows: Selection) -> Texts:
        return self.names[self.codes[rows]]


def order_items(distinct: Texts, codes: Ints, request: ReadRequest) -> tuple[tuple[str, ...], Ints]:
    """Order the `distinct` items as in training, or as in the items file, or else as they come.

    Returns their names, and the `codes` renumbered to match.
    """
    if trained := request.trained_items:
        place = positions(distinct, trained)
        new = place < 0
        place[new] = len(trained) + np.arange(new.sum())
        return (*trained, *distinct[new]), place[codes]
    if request.items_file is None:
        return tuple(distinct), codes
    order = request.items_file.order(distinct)
    return tuple(distinct[order]), np.argsort(order)[codes]


def refuse_item_key(data: Data) -> None:
    """Refuse the option `item` if it is set. Call this for a file whose every row is a whole instance."""
    if data.item:
        raise InputError(
            "each row is a whole instance here, so it has no item. For a row per item, predict one column, and set ",
            Key("instance"),
            " or ",
            Key("cohort_size"),
            ".",
            code="conflicting_options",
            at=("data", "item"),
        )
