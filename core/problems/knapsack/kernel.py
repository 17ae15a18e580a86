"""The 0/1 knapsack by dynamic programming on an expanding core (Pisinger 1997), for real-valued data.

Start from the greedy packing. Then let the items around the first one that did not fit change sides, nearest
first, and keep each packing that no other dominates and whose bound beats the best so far. Dominance prunes
ties and whole weights, and the bound prunes the rest, so few items are ever looked at.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.side_constraints.limits import SLACK
from core.problems.sorting import sort_descending

GRID = 10_000  # four decimals
ROUNDING = 1e-13  # a relative gain that is too small to tell from the error of a sum


class Workspace(NamedTuple):
    """Working memory, shared by the instances of a batch."""

    ratios: Floats
    order: Ints
    spare: Ints
    weights: Floats  # (2, states) the packings by rising weight and value, and the list being merged
    values: Floats
    nodes: Ints  # each packing's last change
    changes: Ints  # (changes, 2) the item that changed sides, and the change before it


@njit(cache=True)
def most_states(size: int) -> int:
    return 4_096 + 2 * size


@njit(cache=True)
def most_changes(size: int) -> int:
    return 30_000 + 50 * size


@njit(cache=True)
def workspace_for(size: int) -> Workspace:
    lists = (2, 2 * most_states(size))
    return Workspace(
        np.empty(size),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty(lists),
        np.empty(lists),
        np.empty(lists, np.int64),
        np.empty((most_changes(size) + most_states(size), 2), np.int64),
    )


@njit(cache=True)
def pack_batch(
    values: Floats, weights: Floats, capacities: Floats, offsets: Ints, lower: Floats, upper: Floats
) -> tuple[Floats, Bools]:
    """Solve each instance's 0/1 knapsack. `lower` is 1 for a required item, and `upper` 0 for a forbidden one.

    Returns 1 for each chosen item, (items,), and whether each instance is proven optimal, (instances,).
    """
    chosen, proven = lower.copy(), np.empty(len(capacities), np.bool_)
    largest = 0
    for instance in range(len(capacities)):
        largest = max(largest, offsets[instance + 1] - offsets[instance])
    workspace = workspace_for(largest)
    for instance in range(len(capacities)):
        own = slice(offsets[instance], offsets[instance + 1])
        proven[instance] = pack(
            values[own], weights[own], capacities[instance], upper[own], chosen[own], workspace
        )
    return chosen, proven


@njit(cache=True, allocates=False)
def pack(
    values: Floats, weights: Floats, capacity: float, upper: Floats, chosen: Floats, workspace: Workspace
) -> bool:
    """Solve one knapsack in place: add the best items that fit to those that are already 1 in `chosen`.

    Items whose `upper` is 0 are ruled out. Returns whether the result was proven optimal within the work
    limit.
    """
    ratios, order = workspace.ratios, workspace.order
    room = capacity * (1 + SLACK)
    for item in range(len(values)):
        room -= chosen[item] * weights[item]
    count, total = 0, 0.0
    for item in range(len(values)):
        if values[item] > 0 and upper[item] > chosen[item] and weights[item] <= room:
            if weights[item] == 0:
                chosen[item] = 1.0
                continue
            ratios[item], order[count] = values[item] / weights[item], item
            count += 1
            total += weights[item]
    if total <= room:
        for place in range(count):
            chosen[order[place]] = 1.0
        return True
    sort_descending(ratios, order, count, workspace.spare)
    room = usable_capacity(room, weights, order[:count])
    return _expand_core(values, weights, room, SLACK * capacity, count, chosen, workspace)


@njit(cache=True, allocates=False)
def usable_capacity(room: float, weights: Floats, items: Ints) -> float:
    """Round the capacity `room` down to a multiple of the greatest common divisor of these items' weights.

    No packing is lost, and bounds get tighter. It is unchanged if a weight has more than four decimals.
    """
    divisor = 0
    for item in items:
        # This spares whole weights a slow division.
        if divisor == GRID and weights[item] == np.floor(weights[item]):
            continue
        scaled = weights[item] * GRID
        if scaled > 1e13 or abs(scaled - np.rint(scaled)) > 1e-15 * scaled:
            return room
        rest = int(np.rint(scaled))
        while divisor:
            rest, divisor = divisor, rest % divisor
        divisor = rest
    if divisor == 0:
        return room
    return min(room, np.floor(room * GRID / divisor) * divisor / GRID * (1 + SLACK / 2))


@njit(cache=True, allocates=False)
def _expand_core(
    values: Floats,
    weights: Floats,
    room: float,
    slack: float,
    count: int,
    chosen: Floats,
    workspace: Workspace,
) -> bool:
    ratios, order, changes = workspace.ratios, workspace.order, workspace.changes
    state_weights, state_values, nodes = workspace.weights, workspace.values, workspace.nodes
    split, greedy_weight, greedy_value = 0, 0.0, 0.0
    while split < count and greedy_weight + weights[order[split]] <= room:
        greedy_weight += weights[order[split]]
        greedy_value += values[order[split]]
        chosen[order[split]] = 1.0
        split += 1
    if split == count:
        return True
    price = ratios[order[split]]
    bound = greedy_value + (room - greedy_weight) * price
    margin = slack * price + ROUNDING * bound  # a gain that only uses the rounding slack does not count
    best, best_node = greedy_value, -1
    now, states, changed, work = 0, 1, 0, 0
    state_weights[0, 0], state_values[0, 0], nodes[0, 0] = greedy_weight, greedy_value, -1
    inside, outside, adding = split - 1, split, False  # the next items to leave and to enter
    state_limit, change_limit = most_states(count), most_changes(count)

    while states > 0 and (inside >= 0 or outside < count):
        if states > state_limit or changed > change_limit or work > 10 * change_limit:
            break
        adding = inside < 0 or (outside < count and not adding)
        item = order[outside] if adding else order[inside]
        inside, outside = (inside, outside + 1) if adding else (inside - 1, outside)
        weight, value = (weights[item], values[item]) if adding else (-weights[item], -values[item])
        if bound + value - weight * price <= best + margin:
            continue
        gain = ratios[order[outside]] if outside < count else 0.0  # per unit of room that is left
        loss = ratios[order[inside]] if inside >= 0 else np.inf  # per unit of excess
        same, moved, kept, highest = 0, 0, 0, -np.inf
        for _ in range(2 * states):
            moves = same == states or (
                moved < states and state_weights[now, moved] + weight < state_weights[now, same]
            )
            if moves:
                w, v, node = (
                    state_weights[now, moved] + weight,
                    state_values[now, moved] + value,
                    nodes[now, moved],
                )
                moved += 1
            else:
                w, v, node = state_weights[now, same], state_values[now, same], nodes[now, same]
                same += 1
            if v <= highest:
                continue
            highest = v
            improves = w <= room and v > best
            best = v if improves else best
            promising = v + (room - w) * (gain if w <= room else loss) > best + margin
            if moves and (improves or promising):
                changes[changed, 0], changes[changed, 1] = item, node
                node = changed
                changed += 1
            best_node = node if improves else best_node
            if promising:
                if kept > 0 and state_weights[1 - now, kept - 1] == w:
                    kept -= 1
                state_weights[1 - now, kept], state_values[1 - now, kept], nodes[1 - now, kept] = w, v, node
                kept += 1
        work += states
        now, states = 1 - now, kept

    while best_node >= 0:
        chosen[changes[best_node, 0]] = 1 - chosen[changes[best_node, 0]]
        best_node = changes[best_node, 1]
    return states == 0 or (inside < 0 and outside == count)
