"""Items of a history that training never saw.

A predictor carries much of an item's level in its identity. With none, a newcomer would be predicted like the
average item, whatever it has sold. So it borrows the identity of the known item whose recent mean is nearest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.data.arrangement import Arrangement
from core.data.encoding import Encoder, Input
from core.data.entries import patience
from core.data.timeline import Timeline
from core.errors import Notice, listing

IDENTITY = "item (identity)"


def with_stand_ins(
    inputs: Sequence[Input], timeline: Timeline | None, encoder: Encoder, rows: Ints
) -> Sequence[Input]:
    """The inputs, in which the newcomers among `rows` have their borrowed identities."""
    if timeline is None or not (new := _are_new(inputs, encoder, rows)).any():
        return inputs
    means = timeline.means(patience(timeline.history))
    table = pd.DataFrame({"row": rows, "period": timeline.periods[rows], "mean": means[rows], "new": new})
    table = table.dropna().sort_values("mean", kind="stable")
    nearest = pd.merge_asof(
        table[table["new"]], table[~table["new"]], on="mean", by="period", direction="nearest"
    ).dropna()
    source = np.arange(len(means))
    source[nearest["row_x"].to_numpy(dtype=np.int64)] = nearest["row_y"].to_numpy(dtype=np.int64)
    return [replace(one, values=one.values[source]) if one.name == IDENTITY else one for one in inputs]


def new_items(arranged: Arrangement, encoder: Encoder, rows: Ints) -> Iterator[Notice]:
    if arranged.timeline is None or arranged.item_names is None:
        return
    if len(names := pd.unique(arranged.item_names[rows[_are_new(arranged.built, encoder, rows)]])):
        yield Notice(
            "new_item",
            f"Training never saw {listing(names)}. A trained predictor treats a new item like the known one "
            "whose recent mean is nearest, so check its decisions. To learn from it, run the study on newer data.",
        )


def _are_new(inputs: Sequence[Input], encoder: Encoder, rows: Ints) -> np.ndarray:
    identity = next(one for one in inputs if one.name == IDENTITY)
    return encoder.known(identity)[identity.values[rows]] < 0
