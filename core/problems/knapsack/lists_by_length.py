"""The best list of items for every length, in the Lagrangian relaxation: a price on weight replaces the capacity.

With the length fixed, a quota is a minimum count, and greedy selection is exact. So each group contributes its
best few items, and one count per group describes a list.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.side_constraints.limits import SLACK


class Pool(NamedTuple):
    """One knapsack instance: the items that may be chosen, their groups' limits, and the capacity (`room`)."""

    values: Floats
    weights: Floats
    required: Bools
    group: Ints
    starts: Ints  # (groups + 1,) where each group begins in a ranking
    fewest: Ints  # (groups,) the required items
    most: Ints  # (groups,)
    quota: Floats  # (groups,)
    room: float


@njit(cache=True)
def least_count(required: int, quota: float, length: int) -> int:
    return max(required, int(np.ceil(quota * length - SLACK)))


@njit(cache=True)
def by_group(pool: Pool, order: Ints) -> Ints:
    """Return the positions in `order`, (items,), sorted by their items' group, and rising within a group."""
    places, filled = np.empty(len(order), np.int64), pool.starts.copy()
    for place, item in enumerate(order):
        places[filled[pool.group[item]]] = place
        filled[pool.group[item]] += 1
    return places


@njit(cache=True)
def best_lists(pool: Pool, order: Ints, shortest: int, values: Floats, weights: Floats) -> Ints:
    """Find the best selection of each length from `shortest` on, by the ranking `order` and the groups' rules.

    Their totals are written to `values` and `weights`, with an infinite weight where a length is impossible.
    Returns the last selection's count per group, (groups,). `order` must put required items first.
    """
    places, groups = by_group(pool, order), len(pool.most)
    starts, most = pool.starts, pool.most
    # Sums of each group's first members. Running totals would gather errors as members come and go.
    sums = np.zeros((len(order) + groups, 2))
    for g in range(groups):
        for at in range(starts[g], starts[g + 1]):
            sums[at + g + 1, 0] = sums[at + g, 0] + pool.values[order[places[at]]]
            sums[at + g + 1, 1] = sums[at + g, 1] + pool.weights[order[places[at]]]
    counts, least = np.zeros(groups, np.int64), np.empty(groups, np.int64)
    for length in range(shortest, shortest + len(values)):
        needed, possible = 0, True
        for g in range(groups):
            least[g] = least_count(pool.fewest[g], pool.quota[g], length)
            needed += least[g]
            possible &= least[g] <= most[g]
        value, weight, total = 0.0, 0.0, 0
        if not possible or needed > length:
            values[length - shortest], weights[length - shortest] = 0.0, np.inf
            continue
        for g in range(groups):
            counts[g] = max(counts[g], least[g])
            total += counts[g]
        for _ in range(total - length):
            worst, last = 0, -1
            for g in range(groups):
                if counts[g] > least[g] and places[starts[g] + counts[g] - 1] > last:
                    worst, last = g, places[starts[g] + counts[g] - 1]
            counts[worst] -= 1
        for _ in range(length - total):
            best, first = 0, len(order)
            for g in range(groups):
                if counts[g] < most[g] and places[starts[g] + counts[g]] < first:
                    best, first = g, places[starts[g] + counts[g]]
            counts[best] += 1
        for g in range(groups):
            value += sums[starts[g] + g + counts[g], 0]
            weight += sums[starts[g] + g + counts[g], 1]
        values[length - shortest], weights[length - shortest] = value, weight
    return counts


@njit(cache=True)
def best_list(pool: Pool, order: Ints, length: int) -> Bools:
    left = best_lists(pool, order, length, np.empty(1), np.empty(1))
    chosen = np.zeros(len(order), np.bool_)
    for item in order:
        chosen[item] = left[pool.group[item]] > 0
        left[pool.group[item]] -= 1
    return chosen


@njit(cache=True)
def total(amounts: Floats, chosen: Bools) -> float:
    result = 0.0
    for item in range(len(chosen)):
        result += amounts[item] * chosen[item]
    return result
