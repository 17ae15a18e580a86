"""Cheapest paths: one pass over the edges where the graph has no cycle, and Dijkstra's algorithm where it has."""

from heapq import heappop, heappush

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.graph import next_different_graph, outgoing_edges, renumber


@njit(cache=True)
def cheapest_paths(
    costs: Floats,
    tails: Ints,
    heads: Ints,
    eligible: Floats,
    offsets: Ints,
    sources: Ints,
    sinks: Ints,
    labels: int,
) -> tuple[Floats, Bools]:
    """Find each instance's cheapest path. Returns 1 for each edge on it, (edges,), and which instances have a path."""
    used, found = np.zeros(len(costs)), np.zeros(len(sources), dtype=np.bool_)
    slots = np.zeros(labels, dtype=np.int64)
    last = 0
    while last < len(sources):
        first, last = last, next_different_graph(last, tails, heads, eligible, offsets)
        own = slice(offsets[first], offsets[first + 1])
        starts_at, ends_at, edges, starts, ordered = _lay_out(tails[own], heads[own], eligible[own], slots)
        names = np.empty(len(starts) - 1, dtype=np.int64)
        for edge in range(len(starts_at)):
            names[starts_at[edge]], names[ends_at[edge]] = tails[own.start + edge], heads[own.start + edge]
        distances, arrivals = np.empty(len(names)), np.empty(len(names), dtype=np.int64)
        for instance in range(first, last):
            source, sink = _node(sources[instance], slots, names), _node(sinks[instance], slots, names)
            if source < 0 or sink < 0:
                continue
            start = offsets[instance]
            distances[:] = np.inf
            distances[source] = 0.0
            if len(ordered) == len(edges):
                _sweep(costs[start:], starts_at, ends_at, ordered, distances, arrivals)
            else:
                _dijkstra(costs[start:], ends_at, edges, starts, source, sink, distances, arrivals)
            found[instance] = distances[sink] < np.inf
            while found[instance] and sink != source:
                used[start + arrivals[sink]] = 1.0
                sink = starts_at[arrivals[sink]]
    return used, found


@njit(cache=True)
def have_cycles(tails: Ints, heads: Ints, eligible: Floats, offsets: Ints, labels: int) -> Bools:
    """Tell for each instance whether its eligible edges form a cycle."""
    cyclic, slots = np.empty(len(offsets) - 1, dtype=np.bool_), np.zeros(labels, dtype=np.int64)
    last = 0
    while last < len(cyclic):
        first, last = last, next_different_graph(last, tails, heads, eligible, offsets)
        own = slice(offsets[first], offsets[first + 1])
        _, _, edges, _, ordered = _lay_out(tails[own], heads[own], eligible[own], slots)
        cyclic[first:last] = len(ordered) < len(edges)
    return cyclic


@njit(cache=True)
def _lay_out(tails: Ints, heads: Ints, eligible: Floats, slots: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Number a graph's nodes from 0, and sort its eligible edges.

    Returns each edge's tail and head as node numbers, the `edges` and `starts` of `outgoing_edges`, and the
    eligible edges in topological order. That last array lacks some of them if there is a cycle.
    """
    ends, nodes = renumber(np.concatenate((tails, heads)), slots)
    starts_at, ends_at = ends[: len(tails)], ends[len(tails) :]
    edges, starts = outgoing_edges(starts_at, eligible, nodes)
    waiting = np.zeros(nodes, dtype=np.int64)
    for edge in edges:
        waiting[ends_at[edge]] += 1
    ready = [node for node in range(nodes) if waiting[node] == 0]
    ordered, count = np.empty_like(edges), 0
    for node in ready:  # the list grows as nodes lose their last waiting edge
        for position in range(starts[node], starts[node + 1]):
            ordered[count] = edge = edges[position]
            count += 1
            waiting[ends_at[edge]] -= 1
            if waiting[ends_at[edge]] == 0:
                ready.append(ends_at[edge])
    return starts_at, ends_at, edges, starts, ordered[:count]


@njit(cache=True, allocates=False)
def _node(code: int, slots: Ints, names: Ints) -> int:
    """Return the node number of the label `code` in this graph, or -1 if the graph has no such node.

    `slots[code]` may be left over from another graph, so it is checked against `names`, each node's label.
    """
    return slots[code] if slots[code] < len(names) and names[slots[code]] == code else -1


@njit(cache=True, allocates=False)
def _sweep(costs: Floats, tails: Ints, heads: Ints, ordered: Ints, distances: Floats, arrivals: Ints) -> None:
    # Unsigned indices skip the check for negative ones, and arithmetic replaces an `if` that the CPU predicts badly.
    for position in range(len(ordered)):
        edge = np.uint64(ordered[position])
        head = np.uint64(heads[edge])
        distance, known = distances[np.uint64(tails[edge])] + costs[edge], distances[head]
        arrivals[head] += (distance < known) * (ordered[position] - arrivals[head])
        distances[head] = min(distance, known)


@njit(cache=True)
def _dijkstra(
    costs: Floats,
    heads: Ints,
    edges: Ints,
    starts: Ints,
    source: int,
    sink: int,
    distances: Floats,
    arrivals: Ints,
) -> None:
    frontier = [(0.0, source)]
    while frontier:
        distance, node = heappop(frontier)
        if node == sink:
            return
        if distance > distances[node]:
            continue
        for position in range(starts[node], starts[node + 1]):
            edge = edges[position]
            onward = distance + max(costs[edge], 0.0)  # a negative cycle would be walked for ever
            if onward < distances[heads[edge]]:
                distances[heads[edge]], arrivals[heads[edge]] = onward, edge
                heappush(frontier, (onward, heads[edge]))
