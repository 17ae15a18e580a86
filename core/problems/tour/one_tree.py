"""The lower bound of Held and Karp (1971) on the cost of a round trip.

A 1-tree spans the nodes from 1 up, and joins node 0 to them by two edges. Every round trip is one, so the cheapest
1-tree is a bound. Adding a price per node to its edges changes all trips alike, but not all 1-trees. So raising
the prices of nodes with too many edges raises the bound, and often ends in a 1-tree that is a round trip.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

FIRST_RATE, DECAY, PATIENCE = 1.5, 0.6, 2  # the rate decays after so many steps without a better bound
MOMENTUM = 0.5
OVERSHOOT = 1.001  # steps that aim exactly at the best trip's cost would shrink before they reach it


@njit(cache=True)
def ascend(
    costs: Floats, keys: Floats, prices: Floats, aim: float, cutoff: float, steps: int
) -> tuple[float, Ints, Ints]:
    """Raise the Held-Karp lower bound by subgradient ascent on the nodes' multipliers `prices`, in place.

    Returns the best bound, which is inf if there is no 1-tree, its 1-tree's edges (nodes, 2), and the nodes'
    degrees. It stops at a round trip, or at a bound that reaches `cutoff`. `aim` is the best known trip's
    cost. `keys` are the `costs`, with -inf for a required edge and inf for one that is ruled out.
    """
    size = len(costs)
    tree, degrees = np.empty((size, 2), dtype=np.int64), np.empty(size, dtype=np.int64)
    trial, direction, distances = prices.copy(), np.zeros(size), np.empty(size)
    best, best_tree, best_degrees = -np.inf, tree.copy(), degrees.copy()
    rate, stalled = FIRST_RATE, 0
    for _ in range(steps):
        if not _cheapest_one_tree(keys, trial, tree, distances):
            return np.inf, tree, degrees
        bound, misfit, length = 0.0, 0, 0.0
        degrees[:] = 0
        for edge in range(size):
            bound += costs[tree[edge, 0], tree[edge, 1]]
            degrees[tree[edge, 0]] += 1
            degrees[tree[edge, 1]] += 1
        for node in range(size):
            excess = degrees[node] - 2
            bound += trial[node] * excess
            misfit += excess * excess
            direction[node] = excess + MOMENTUM * direction[node]
            length += direction[node] ** 2
        if misfit == 0 or bound >= cutoff:
            return bound, tree, degrees
        if bound > best:
            best, stalled = bound, 0
            tree, best_tree, degrees, best_degrees = best_tree, tree, best_degrees, degrees
            for node in range(size):
                prices[node] = trial[node]
        elif (stalled := stalled + 1) == PATIENCE:
            rate, stalled = rate * DECAY, 0
        step = rate * (aim * OVERSHOOT - bound) / max(length, misfit)  # Polyak's rule
        for node in range(size):
            trial[node] += step * direction[node]
    return best, best_tree, best_degrees


@njit(cache=True)
def _cheapest_one_tree(keys: Floats, prices: Floats, tree: Ints, distances: Floats) -> bool:
    """Write the edges of the cheapest 1-tree to `tree` (nodes, 2), and return whether there is one.

    An edge costs its entry in `keys` plus both its nodes' `prices`. During Prim's algorithm, the first
    `waiting` rows hold a node that is not yet joined and its nearest joined one, `distances` apart.
    """
    size = len(keys)
    for row in range(size - 2):
        tree[row, 0], tree[row, 1], distances[row] = row + 2, 1, np.inf
    joined = 1
    for waiting in range(size - 2, 0, -1):
        nearest, least = 0, np.inf
        # Unsigned indices skip the check for negative ones. Arithmetic replaces an `if` that the CPU predicts badly.
        own, price = keys[np.uint64(joined)], prices[np.uint64(joined)]
        for row in range(waiting):
            other = np.uint64(tree[row, 0])
            distance, known = own[other] + price + prices[other], distances[row]
            tree[row, 1] += (distance < known) * (joined - tree[row, 1])
            distances[row] = distance = min(distance, known)
            nearest += (distance < least) * (row - nearest)
            least = min(distance, least)
        if least == np.inf:
            return False
        joined, parent, last = tree[nearest, 0], tree[nearest, 1], waiting - 1
        tree[nearest, 0], tree[nearest, 1], distances[nearest] = tree[last, 0], tree[last, 1], distances[last]
        tree[last, 0], tree[last, 1] = joined, parent

    first, second, least, next_least = 0, 0, np.inf, np.inf
    for node in range(1, size):
        distance = keys[0, node] + prices[node]
        if distance < least:
            first, second, least, next_least = node, first, distance, least
        elif distance < next_least:
            second, next_least = node, distance
    tree[-2, 0], tree[-2, 1], tree[-1, 0], tree[-1, 1] = 0, first, 0, second
    return next_least < np.inf
