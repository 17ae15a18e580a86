"""Strongly correlated knapsacks, whose values are linear in the weights, as when weight is a predictor's only input.

These are the worst for any bound that looks at value per weight. But k items of total weight W are worth
slope · W + intercept · k, so each count has an upper bound, and a packing that reaches the highest one is optimal.
"""

from itertools import combinations
from math import comb

import numpy as np

from core.arrays import Floats, Ints
from core.problems.knapsack.kernel import usable_capacity
from core.problems.side_constraints.limits import SLACK

SUBSETS = 50_000  # the most sets of one size that may leave the packing, or enter it
LARGEST_SWAP = 4


def pack_strongly_correlated(values: Floats, weights: Floats, capacity: float) -> Floats | None:
    """Solve a knapsack whose values are a rising linear function of the weights.

    Returns the optimal choice (items,), or None if the values are not on such a line or no swap reaches the bound.
    """
    centred = weights - weights.mean()
    if not centred.any() or (slope := centred @ values / (centred @ centred)) <= 0:
        return None
    intercept = values.mean() - slope * weights.mean()
    tolerance = SLACK * capacity
    if np.abs(values - slope * weights - intercept).sum() > slope * tolerance:
        return None
    order = np.argsort(weights, kind="stable")
    room = usable_capacity(capacity + tolerance / 2, weights, order)
    totals = np.concatenate([[0.0], np.cumsum(weights[order])])
    counts = np.flatnonzero(totals <= room)
    fullest = np.minimum(totals[-1] - totals[len(order) - counts], room)
    count = int((slope * fullest + intercept * counts).argmax())

    # Start from the heaviest run of consecutive items that fits, then fill the remaining room by swapping.
    runs = totals[count:] - totals[: len(totals) - count]
    start = np.flatnonzero(runs <= room)[-1]
    inside = order[start : start + count]
    outside = np.concatenate([order[:start], order[start + count :]])
    for size in range(LARGEST_SWAP + 1):
        chosen = np.zeros(len(order))
        chosen[inside] = 1.0
        if size:
            _swap(chosen, weights, _subsets(inside, size), _subsets(outside, size), room - runs[start])
        if fullest[count] - tolerance <= chosen @ weights <= capacity + tolerance:
            return chosen
    return None


def _swap(chosen: Floats, weights: Floats, leaving: Ints, entering: Ints, spare: float) -> None:
    """Make the one exchange in `chosen` that adds the most weight, but no more than `spare`, if any adds some.

    It swaps a row of `leaving` for a row of `entering`. Both are (subsets, size), and hold items' indices.
    """
    if not (len(leaving) and len(entering)):
        return
    entering = entering[np.argsort(weights[entering].sum(axis=1), kind="stable")]
    lost, gained = weights[leaving].sum(axis=1), weights[entering].sum(axis=1)
    partner = np.searchsorted(gained, lost + spare, side="right") - 1
    added = np.where(partner >= 0, gained[partner] - lost, 0.0)
    if added.max() > 0:
        chosen[leaving[added.argmax()]], chosen[entering[partner[added.argmax()]]] = 0.0, 1.0


def _subsets(items: Ints, size: int) -> Ints:
    """List the subsets of `items` that have `size` members, (subsets, size).

    If there would be more than `SUBSETS`, only an evenly spaced sample of the items is used.
    """
    used = len(items)
    while comb(used, size) > SUBSETS:
        used = used * 9 // 10
    spaced = items[np.linspace(0, len(items) - 1, used).astype(int)]
    return spaced[np.array(list(combinations(range(used), size)), dtype=np.int64).reshape(-1, size)]
