"""What the kernels of graph problems share: from edges that name their ends to lists of each node's edges.

Consecutive instances usually have the same graph, so a kernel builds these lists again only when the graph changes.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit


@njit(cache=True, allocates=False)
def next_different_graph(first: int, tails: Ints, heads: Ints, eligible: Floats, offsets: Ints) -> int:
    """Return the first instance after `first` whose edges or their eligibility differ from those of `first`.

    If there is none, return the number of instances.
    """
    start, stop = offsets[first], offsets[first + 1]
    own_tails, own_heads, own_eligible = tails[start:stop], heads[start:stop], eligible[start:stop]
    for instance in range(first + 1, len(offsets) - 1):
        begin, end = offsets[instance], offsets[instance + 1]
        if end - begin != stop - start:
            return instance
        other_tails, other_heads, other_eligible = tails[begin:end], heads[begin:end], eligible[begin:end]
        differences = 0
        for edge in range(stop - start):
            differences |= (own_tails[edge] ^ other_tails[edge]) | (own_heads[edge] ^ other_heads[edge])
            differences |= own_eligible[edge] != other_eligible[edge]
        if differences:
            return instance
    return len(offsets) - 1


@njit(cache=True)
def renumber(codes: Ints, slots: Ints) -> tuple[Ints, int]:
    """Number the distinct codes from 0 in order of appearance. Returns each entry's number, and the count.

    `slots` (labels,) is scratch space that need not be cleared, so the work does not grow with the labels.
    """
    numbers, count = np.empty(len(codes), dtype=np.int64), 0
    for code in codes:
        slots[code] = -1
    for position, code in enumerate(codes):
        if slots[code] < 0:
            slots[code] = count
            count += 1
        numbers[position] = slots[code]
    return numbers, count


@njit(cache=True)
def outgoing_edges(tails: Ints, eligible: Floats, nodes: int) -> tuple[Ints, Ints]:
    """List each node's eligible outgoing edges.

    Returns `edges` and `starts`: node n's are `edges[starts[n]:starts[n + 1]]`.
    """
    starts = np.zeros(nodes + 2, dtype=np.int64)
    for edge, tail in enumerate(tails):
        starts[tail + 2] += eligible[edge] != 0.0
    for node in range(nodes):
        starts[node + 2] += starts[node + 1]
    edges = np.empty(starts[-1], dtype=np.int64)
    for edge, tail in enumerate(tails):
        if eligible[edge]:
            edges[starts[tail + 1]] = edge
            starts[tail + 1] += 1
    return edges, starts[:-1]
