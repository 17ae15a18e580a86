"""Decisions among several offers. Each is the number of the offer given, counted from 1, or 0 for none."""

import numpy as np

from core.arrays import Floats


def offers_given(decisions: Floats, offers: int) -> Floats:
    """Turn decisions, (items,), into a matrix (items, offers) with a 1 for the offer that each item gets."""
    return (decisions[:, None] == np.arange(1, offers + 1)).astype(np.float64)


def of_offer_given(values: Floats, decisions: Floats) -> Floats:
    """Pick from `values`, (items, offers), the one for each item's offer. It is 0 where the item gets none."""
    return np.where(decisions > 0, values[np.arange(len(values)), decisions.astype(np.int64) - 1], 0.0)
