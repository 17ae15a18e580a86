"""Computing the lags and means of a history of any size, a few items at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, offsets_of, order_by
from core.history.inputs.timeline import Timeline
from core.rows.encoding import Input

BLOCK_ENTRIES = 2**17
# Past this many rows, inputs on their items' own scales are kept to seven digits. They are most of the memory.
MOST_ROWS_IN_DOUBLE = 1_000_000


@dataclass(frozen=True)
class LagInputs:
    """The inputs from each item's own past, such as lags and means, and the scale by which they are standardised."""

    inputs: tuple[Input, ...]
    own_scale: Floats | None  # (2, rows) the level and the size, unless the items share one scale

    @classmethod
    def of(cls, timeline: Timeline, name: str) -> Self:
        """Compute the lags and means of all the rows of a timeline, as inputs named `name (...)`."""
        count, columns = len(timeline.items), dict[str, Input]()
        own_scale = np.empty((2, count)) if timeline.history.scale == "own" else None
        precision = np.float32 if own_scale is not None and count > MOST_ROWS_IN_DOUBLE else np.float64
        for rows, part in _by_items(timeline.recent()):
            for one in part.inputs(name):
                if one.name not in columns:
                    columns[one.name] = replace(one, values=np.empty(count, precision))
                columns[one.name].values[rows] = one.values
            if own_scale is not None:
                own_scale[0, rows], own_scale[1, rows] = part.own_scale
        return cls(tuple(columns.values()), own_scale)


def _by_items(timeline: Timeline) -> Iterator[tuple[Ints, Timeline]]:
    """Yield (row indices, their timeline) for a few items at a time, so that the work fits the CPU's cache."""
    known, items = timeline.known, timeline.items
    order, row_offsets = order_by(items), offsets_of(np.bincount(items))
    bounds = np.unique([0, *known.items[::BLOCK_ENTRIES].clip(max=items.max()), items.max() + 1])
    for first, end in pairwise(bounds):
        if len(rows := order[row_offsets[first] : row_offsets[end]]):
            own = known.take(known.span(first, end))
            part = replace(timeline, known=own, items=items[rows], periods=timeline.periods[rows])
            yield rows, part.for_inputs()
