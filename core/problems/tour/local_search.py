"""A good round trip, found quickly. The better it is, the sooner the exact search can rule the others out."""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

LONGEST_MOVE = 3  # the most nodes that are moved together
SURELY_LESS = 1 - 1e-12  # rounding must not make a move and its reverse both look like gains


@njit(cache=True)
def good_order(matrix: Floats, nodes: int, missing: float) -> Ints:
    """Return a good order in which to visit the nodes, (nodes,): nearest neighbour, then 2-opt and Or-opt.

    The cost from i to j is in row i and the j-th of the last `nodes` columns of `matrix`. An edge that does
    not exist is taken to cost `missing`.
    """
    entrance = len(matrix) - nodes
    costs, order = np.empty((nodes, nodes)), np.empty(nodes, dtype=np.int64)
    for tail in range(nodes):
        order[tail] = tail
        for head in range(nodes):
            costs[tail, head] = min(matrix[tail, entrance + head], missing)
    for position in range(1, nodes):
        onward = costs[order[position - 1]]
        for later in range(position + 1, nodes):
            if onward[order[later]] < onward[order[position]]:
                order[position], order[later] = order[later], order[position]
    while (not entrance and _reverse_stretches(costs, order)) | _move_stretches(costs, order):
        pass
    return order


@njit(cache=True)
def _reverse_stretches(costs: Floats, order: Ints) -> bool:
    """One pass of 2-opt, for symmetric costs. Returns whether it saved anything."""
    saved = False
    for start in range(len(order) - 2):
        for stop in range(start + 2, len(order)):
            before, first, last, after = order[start - 1], order[start], order[stop - 1], order[stop]
            old = costs[before, first] + costs[last, after]
            if costs[before, last] + costs[first, after] < SURELY_LESS * old:
                _reverse(order, start, stop)
                saved = True
    return saved


@njit(cache=True)
def _move_stretches(costs: Floats, order: Ints) -> bool:
    """Do one pass of Or-opt on the trip `order`, in place, and return whether it saved anything.

    Each move swaps two neighbouring runs of nodes, one of which is short.
    """
    saved, nodes = False, len(order)
    for start in range(nodes - 2):
        for middle in range(start + 1, nodes - 1):
            farthest = nodes if middle - start <= LONGEST_MOVE else min(middle + LONGEST_MOVE + 1, nodes)
            for stop in range(middle + 1, farthest):
                a, b, c = order[start - 1], order[middle - 1], order[stop - 1]
                after_a, after_b, after_c = order[start], order[middle], order[stop]
                old = costs[a, after_a] + costs[b, after_b] + costs[c, after_c]
                if costs[a, after_b] + costs[c, after_a] + costs[b, after_c] < SURELY_LESS * old:
                    _reverse(order, start, middle)
                    _reverse(order, middle, stop)
                    _reverse(order, start, stop)
                    saved = True
    return saved


@njit(cache=True)
def _reverse(order: Ints, start: int, stop: int) -> None:
    for step in range((stop - start) // 2):
        order[start + step], order[stop - 1 - step] = order[stop - 1 - step], order[start + step]
