"""The matching of most benefit, by shortest augmenting paths with prices (the Hungarian method, on sparse pairs).

Agents join one at a time. The dual variables are the agents' profits and the tasks' prices. Both stay at 0 or more,
and a pair's profit plus price is at least its benefit, with equality if it is matched. So the matching stays optimal.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit
from core.problems.graph import next_different_graph, outgoing_edges, renumber


@njit(cache=True)
def best_matchings(
    benefits: Floats, agents: Ints, tasks: Ints, eligible: Floats, offsets: Ints, labels: int
) -> Floats:
    """Find each instance's matching of most benefit. The arrays are (pairs,), and the result is 1 for a chosen pair."""
    chosen, slots = np.zeros(len(benefits)), np.empty(labels, dtype=np.int64)
    last = 0
    while last < len(offsets) - 1:
        first, last = last, next_different_graph(last, agents, tasks, eligible, offsets)
        own = slice(offsets[first], offsets[first + 1])
        agent_of, agent_count = renumber(agents[own], slots)
        task_of, task_count = renumber(tasks[own], slots)
        pairs, starts = outgoing_edges(agent_of, eligible[own], agent_count)
        for instance in range(first, last):
            start = offsets[instance]
            for pair in _match(benefits[start:], agent_of, task_of, task_count, pairs, starts):
                if pair >= 0:
                    chosen[start + pair] = 1.0
    return chosen


@njit(cache=True)
def _match(benefits: Floats, agent_of: Ints, task_of: Ints, tasks: int, pairs: Ints, starts: Ints) -> Ints:
    """Match one instance, and return the pair that each agent gets, (agents,), or -1 for none."""
    held, profits = np.full(len(starts) - 1, -1), np.zeros(len(starts) - 1)
    holders, prices = np.full(tasks, -1), np.zeros(tasks)
    # One search's state: `seen[:settled]` have their final distance, and `seen[settled:count]` are the frontier.
    distances, arrivals, seen = np.full(tasks, np.inf), np.empty_like(holders), np.empty_like(holders)
    for new_agent in range(len(held)):
        agent, distance, settled, count = new_agent, 0.0, 0, 0
        idle_agent, length, task = new_agent, 0.0, -1  # the cheapest agent to leave idle, and what that costs
        while True:
            if distance + profits[agent] < length:
                idle_agent, length = agent, distance + profits[agent]
            for position in range(starts[agent], starts[agent + 1]):
                pair = pairs[position]
                task = task_of[pair]
                onward = distance + profits[agent] + prices[task] - benefits[pair]
                if agent != new_agent:
                    onward = max(onward, distance)  # rounding must not reopen a settled task
                if onward < min(distances[task], length):
                    if distances[task] == np.inf:
                        seen[count] = task
                        count += 1
                    distances[task], arrivals[task] = onward, pair
            task = _nearest(seen, settled, count, distances, length)
            if task < 0:
                break
            settled, distance, agent = settled + 1, distances[task], holders[task]
            if agent < 0:
                length = distance
                break

        profits[new_agent] = -length
        for position in range(settled):
            rise = length - distances[seen[position]]
            prices[seen[position]] += rise
            if holders[seen[position]] >= 0:
                profits[holders[seen[position]]] -= rise
        for position in range(count):
            distances[seen[position]] = np.inf

        if task < 0 and idle_agent != new_agent:
            task, held[idle_agent] = task_of[held[idle_agent]], -1
        while task >= 0:
            agent = agent_of[arrivals[task]]
            given_up = held[agent]
            held[agent], holders[task] = arrivals[task], agent
            task = task_of[given_up] if given_up >= 0 else -1
    return held


@njit(cache=True, inline="always")
def _nearest(seen: Ints, settled: int, count: int, distances: Floats, within: float) -> int:
    """Move the nearest task of `seen[settled:count]` to `seen[settled]`, and return it.

    Returns -1 if none is nearer than `within`.
    """
    nearest = -1
    for position in range(settled, count):
        if distances[seen[position]] < within:
            nearest, within = position, distances[seen[position]]
    if nearest < 0:
        return -1
    seen[settled], seen[nearest] = seen[nearest], seen[settled]
    return seen[settled]
