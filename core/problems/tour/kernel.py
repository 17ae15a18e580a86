"""The cheapest round trip, by branch and bound on the bound of Held and Karp (see one_tree.py).

A branch is a matrix of keys: an edge's cost while it is free, -inf once it is required, and inf once it is ruled out.
A directed graph is made undirected as by Jonker and Volgenant: each node becomes an exit and an entrance, which a
required edge joins.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.graph import renumber
from core.problems.tour.local_search import good_order
from core.problems.tour.one_tree import ascend

TOLERANCE = 1e-11  # a branch must promise to save this share of the best trip's cost
FIRST_STEPS, LATER_STEPS = 4, 1  # per node: the most 1-trees for the first bound, and for each branch's


@njit(cache=True)
def cheapest_tours(
    costs: Floats,
    tails: Ints,
    heads: Ints,
    eligible: Floats,
    offsets: Ints,
    labels: int,
    directed: bool,
    most_branches: int,
) -> tuple[Floats, Bools]:
    """Find each instance's cheapest round trip. Returns 1 for each of its edges, and which searches finished.

    An instance in which no round trip was found has only zeros.
    """
    used, proven = np.zeros(len(costs)), np.ones(len(offsets) - 1, dtype=np.bool_)
    slots = np.empty(labels, dtype=np.int64)
    for instance in range(len(proven)):
        start, stop = offsets[instance], offsets[instance + 1]
        ends, nodes = renumber(np.concatenate((tails[start:stop], heads[start:stop])), slots)
        if nodes < 3:
            continue
        size, entrance = (2 * nodes, nodes) if directed else (nodes, 0)
        matrix, edges = np.full((size, size), np.inf), np.full((size, size), -1)
        for edge in range(start, stop):
            tail, head = ends[edge - start], entrance + ends[stop - start + edge - start]
            if eligible[edge] and tails[edge] != heads[edge] and costs[edge] < matrix[tail, head]:
                matrix[tail, head] = matrix[head, tail] = costs[edge]
                edges[tail, head] = edges[head, tail] = edge
        trip, proven[instance] = _search(matrix, nodes, most_branches)
        for position in range(len(trip)):
            taken = edges[trip[position, 0], trip[position, 1]]
            if taken >= 0:  # it is not the edge from a node's entrance to its exit
                used[taken] = 1.0
    return used, proven


@njit(cache=True)
def _search(costs: Floats, nodes: int, most_branches: int) -> tuple[Ints, bool]:
    """Find one instance's cheapest round trip by branch and bound on the matrix `costs`, which it changes.

    Returns the best trip's edges, as pairs of rows of `costs`, and whether the search finished within
    `most_branches`. There are no pairs if no trip was found.
    """
    size, entrance = len(costs), len(costs) - nodes
    grain, ceiling = _grain(costs), _shift_to_zero(costs)
    keys = costs.copy()
    for node in range(entrance):
        costs[node, entrance + node] = costs[entrance + node, node] = 0.0
        keys[node, entrance + node] = keys[entrance + node, node] = -np.inf
    order = good_order(costs, nodes, ceiling)
    best, least = np.empty((nodes, 2), dtype=np.int64), 0.0
    for position in range(nodes):
        best[position, 0], best[position, 1] = order[position - 1], entrance + order[position]
        least += costs[best[position, 0], best[position, 1]]
    if least == np.inf:
        best, least = best[:0], ceiling

    branches, steps = [(keys, np.zeros(size))], FIRST_STEPS * size
    for _ in range(most_branches):
        keys, prices = branches.pop()
        cutoff = least - max(TOLERANCE * least, 0.99 * grain)
        bound, tree, degrees = ascend(costs, keys, prices, least, cutoff, steps)
        if bound < cutoff:
            chosen = _edge_to_branch_on(keys, tree, degrees)
            if chosen < 0:
                best, least = tree, bound
            else:
                one, other = tree[chosen, 0], tree[chosen, 1]
                required = keys.copy()
                _require(required, one, other)
                keys[one, other] = keys[other, one] = np.inf
                branches.append((keys, prices))
                # This one is searched first, as it leads to whole trips sooner.
                branches.append((required, prices.copy()))
        if not branches:
            return best, True
        steps = LATER_STEPS * size
    return best, False


@njit(cache=True)
def _grain(costs: Floats) -> float:
    """Return a number that any difference between two trips' costs is a multiple of.

    That is 1 if all costs are whole, 0.1 if they have one decimal, and so on up to four decimals, or else 0.
    """
    parts = 1.0
    for cost in costs.flat:
        while cost < np.inf and abs(cost * parts - np.rint(cost * parts)) > 1e-14 * abs(cost * parts):
            parts *= 10
            if parts > 1e4:
                return 0.0
    return 1 / parts


@njit(cache=True)
def _shift_to_zero(costs: Floats) -> float:
    """Subtract the least cost from all of `costs`, in place, which changes all trips alike.

    Returns a number that is greater than any trip's cost after that.
    """
    least, most = np.inf, -np.inf
    for cost in costs.flat:
        if cost < np.inf:
            least, most = min(least, float(cost)), max(most, float(cost))
    if least < np.inf:
        for row in range(len(costs)):
            for column in range(len(costs)):
                costs[row, column] -= least
    return (len(costs) + 1) * (most - least) if most > least else 1.0


@njit(cache=True)
def _edge_to_branch_on(keys: Floats, tree: Ints, degrees: Ints) -> int:
    """Return the position in the 1-tree of its dearest undecided edge at a node with more than two edges.

    Returns -1 if there is none, as when the tree is a round trip. `keys` are the costs, with -inf if
    required.
    """
    chosen, dearest = -1, -np.inf
    for position in range(len(tree)):
        one, other = tree[position, 0], tree[position, 1]
        if max(degrees[one], degrees[other]) > 2 and keys[one, other] > dearest:
            chosen, dearest = position, keys[one, other]
    return chosen


@njit(cache=True)
def _require(keys: Floats, one: int, other: int) -> None:
    """Mark the edge from `one` to `other` as required, by setting its cost in `keys` to -inf.

    If either node then has two required edges, its other edges are ruled out with inf.
    """
    keys[one, other] = keys[other, one] = -np.inf
    for node in (one, other):
        required = 0
        for key in keys[node]:
            required += key == -np.inf
        if required == 2:
            for neighbour in range(len(keys)):
                if keys[node, neighbour] != -np.inf:
                    keys[node, neighbour] = keys[neighbour, node] = np.inf
