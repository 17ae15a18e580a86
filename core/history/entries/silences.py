"""Finding long stretches without any row. They count as closures, even where other gaps count as zeros."""

import numpy as np

from core.arrays import Bools, Ints
from core.history.entries.entries import look_back
from core.rows.options import History

CHANCE = 0.001  # a silence that is less likely than this, at the usual rate of rows, has a cause


def closures(written: Ints, history: History) -> Ints:
    """(closures, 2) The periods before and after each silence that is too long for chance, as when a shop is shut.

    `written` are the periods that have a row, in order. Slow sales have long silences too, and those are zeros.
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
    """Whether each period lies strictly inside one of some `closures`."""
    edges = (stretches + np.array([1, 0])).ravel()
    return np.asarray(np.searchsorted(edges, periods, side="right") % 2 == 1)


def is_out_of_date(written: Ints, first: int, history: History) -> bool:
    """Whether the silence from the last value to the `first` period to decide is longer than the file's usual ones."""
    usual = np.diff(written)[~np.isin(written[:-1], closures(written, history)[:, 0])]
    return bool(first - written[-1] > usual.max(initial=1))
