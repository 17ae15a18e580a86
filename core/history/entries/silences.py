"""Finding long stretches without any row. They count as closures, even where other gaps count as zeros."""

import numpy as np

from core.arrays import Bools, Ints
from core.history.entries.entries import look_back
from core.rows.options import History

CHANCE = 0.001  # a silence that is less likely than this, at the usual rate of rows, has a cause


def closures(written: Ints, history: History) -> Ints:
    """Find the gaps without any row that are too long for chance, as when a shop is shut.

    Returns the periods just before and after each, (closures, 2). `written` are the periods that have a row,
    in order. There are none unless `history.clean` is on and `history.missing` is "zero".
    """
    gaps = np.diff(written).astype(np.int64) - 1
    are_long = gaps > look_back(history)
    if not (history.clean and history.missing == "zero" and are_long.any()):
        return np.empty((0, 2), np.int64)
    # The other silences show how often a period has no row. The longest is the one in doubt.
    usual = gaps[gaps <= max(look_back(history), np.quantile(gaps, 0.9, method="lower"))]
    quiet = (usual.sum() + 1) / (usual.sum() + len(usual) + 2)
    before = np.flatnonzero(are_long & (len(gaps) * quiet**gaps < CHANCE))
    return np.column_stack([written[before], written[before + 1]])


def are_within(periods: Ints, stretches: Ints) -> Bools:
    """Mark the periods that lie strictly between the two ends of any of the `stretches`, (stretches, 2)."""
    edges = (stretches + np.array([1, 0])).ravel()
    return np.asarray(np.searchsorted(edges, periods, side="right") % 2 == 1)


def is_out_of_date(written: Ints, first: int, history: History) -> bool:
    """Tell whether the gap from the last `written` period to the `first` to decide exceeds every earlier gap.

    Gaps that are `closures` do not count.
    """
    usual = np.diff(written)[~np.isin(written[:-1], closures(written, history)[:, 0])]
    return bool(first - written[-1] > usual.max(initial=1))
