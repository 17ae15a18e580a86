"""Items of a history that training never saw.

On a shared scale, a predictor carries much of an item's level in its identity. With none, a new item would be
predicted like the average item. So it borrows the identity of the known item whose recent mean is nearest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts
from core.errors import Notice, listing
from core.history.entries.entries import look_back
from core.history.inputs.timeline import Timeline
from core.history.series.series import Series
from core.options import limits
from core.rows.encoding import Encoder, Input

IDENTITY = "item (identity)"
ALIKE = 1.5  # the greatest ratio of two recent means at which one item is a fair guide to the other


def identity_input(series: Series, items: Ints) -> Iterator[Input]:
    """Yield the categorical input that says which item each row is.

    Yield nothing for a study with `scale = "own"` that has more items than a category may have levels.
    """
    is_study = series.coming is None
    if not (is_study and series.history.scale == "own" and len(series.names) > limits.CATEGORIES.value):
        yield replace(Input.of_text(IDENTITY, series.names).take(items), wording="Usual for this item")


def seen_items(encoder: Encoder) -> Sequence[str]:
    """Return the folded names of the items that training saw, if they are an input."""
    return encoder.levels.get(IDENTITY, ())


def with_stand_ins(
    inputs: Sequence[Input], timeline: Timeline, encoder: Encoder, rows: Ints
) -> Sequence[Input]:
    """Return the inputs with each new item among `rows` relabelled as the known item whose recent mean is nearest.

    An item is new if the `encoder` never saw it. Only the input that names the item changes.
    """
    if not (new := _are_new(inputs, encoder, rows)).any():
        return inputs
    pairs = _pairs(timeline, rows, new).dropna()
    source = np.arange(len(timeline.items))
    source[pairs["row"].to_numpy(dtype=np.int64)] = pairs["known_row"].to_numpy(dtype=np.int64)
    return [replace(one, values=one.values[source]) if one.name == IDENTITY else one for one in inputs]


def new_items(
    inputs: Sequence[Input], timeline: Timeline, items: Texts, encoder: Encoder, rows: Ints
) -> Iterator[Notice]:
    """Warn of the items among `rows` that training never saw, and say how they are predicted."""
    if not (new := _are_new(inputs, encoder, rows)).any():
        return
    names = items[timeline.items]
    if timeline.history.scale == "own":
        yield Notice(
            "new_item",
            f"Training never saw {listing(pd.unique(names[rows[new]]))}. A new item is predicted from its own past "
            "alone, and with none it is expected to be 0. Check its decisions.",
        )
        return
    pairs = _pairs(timeline, rows, new)
    alike = pairs.loc[(pairs["mean"] / pairs["known_mean"]).between(1 / ALIKE, ALIKE), "row"]
    advice = "so check its decisions"
    if len(unlike := np.setdiff1d(rows[new], alike)):
        advice = f"but none is near {listing(pd.unique(names[unlike]))}: do not rely on its prediction there"
    yield Notice(
        "new_item",
        f"Training never saw {listing(pd.unique(names[rows[new]]))}. A trained predictor treats a new item like "
        f"the known one whose recent mean is nearest, {advice}. To learn from it, run the study on newer data.",
    )


def _pairs(timeline: Timeline, rows: Ints, new: np.ndarray) -> pd.DataFrame:
    """Pair each row of a `new` item with the known item's row, in the same period, whose recent mean is nearest.

    The frame has `row`, `mean`, `known_row` and `known_mean`. Rows with no past are left out, and `known_row`
    is NaN where the period has no known item.
    """
    means = timeline.means(look_back(timeline.history))[rows]
    table = pd.DataFrame({"row": rows, "period": timeline.periods[rows], "mean": means, "new": new})
    table = table.dropna().sort_values("mean", kind="stable")
    known = table[~table["new"]].rename(columns={"row": "known_row", "mean": "known_mean"})
    return pd.merge_asof(
        table[table["new"]], known, left_on="mean", right_on="known_mean", by="period", direction="nearest"
    )


def _are_new(inputs: Sequence[Input], encoder: Encoder, rows: Ints) -> np.ndarray:
    if IDENTITY not in encoder.levels:
        return np.zeros(len(rows), bool)
    identity = next(one for one in inputs if one.name == IDENTITY)
    return encoder.known(identity)[identity.values[rows]] < 0
