"""Refusing an item that is the sum of the others. A history has left such items out already."""

import numpy as np

from core.arrays import Floats, owners
from core.data.dataset import Dataset
from core.errors import InputError, Location, listing
from core.rows.totals import total_items


def refuse_totals(dataset: Dataset, targets: Floats) -> None:
    """Refuse an item whose `targets` (rows, outputs) are the sum of the others'.

    A problem with fixed items is not checked: in a network or a model, one number may well be the sum of others.
    """
    layout, ((_, source), *others) = dataset.layout, dataset.targets
    if others or not source.observed or dataset.template.same_items or dataset.history or not layout.items:
        return
    if layout.items_in_columns and targets.shape[1] == len(layout.items):
        instances, items = np.divmod(np.arange(targets.size), targets.shape[1])
    elif layout.item_codes is not None and targets.shape[1] == 1:
        instances, items = owners(layout.offsets), layout.item_codes
    else:
        return
    names = np.array(layout.items, dtype=object)
    if (totals := total_items(names, items, instances, targets.ravel())).any():
        remedy = "Leave its column out of the problem" if layout.items_in_columns else "Remove its rows"
        raise InputError(
            Location(layout.rows.file()),
            f": {listing(names[totals], most=3)} is a total of the other items, and would compete with them. "
            f"{remedy}.",
            code="suspect_value",
        )
