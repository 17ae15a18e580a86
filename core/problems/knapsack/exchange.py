"""Finds the best list of a given length that fits, by exchanging items in the Lagrangian relaxation's list.

Any other list falls short of the Lagrangian bound by the price of its unused room, plus a loss for each item that
changed sides and for each group that left its limit. None of these is negative, so only the few items whose loss is
below the gap matter, and dynamic programming over those is exact.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.knapsack.lists_by_length import Pool, by_group, least_count, total
from core.problems.sorting import sort_descending

# A state is a row of changes to the list. Its key holds the change in length and, within that, in the open group.
KEY, WEIGHT, VALUE, LOSS, NODE = range(5)
MOST_STATES = 20_000
MOST_CHANGES = 200_000


@njit(cache=True)
def repair(pool: Pool, fitting: Bools, heavy: Bools) -> Bools:
    """Improve the selection `fitting` by swapping its items for those of `heavy`, which is over the capacity.

    Returns the new selection, (items,). A swap is made only if it adds value and still fits. Both selections
    have one length and are best at one Lagrange multiplier, so all between them are too. Swaps within a group
    come first. The rest move each group's count from one allowed value towards another.
    """
    chosen, room = fitting.copy(), pool.room - total(pool.weights, fitting)
    leaving = by_group(pool, np.arange(len(chosen)))
    entering, spare_out, spare_in = np.empty_like(leaving), np.empty_like(leaving), np.empty_like(leaving)
    members, pairs, outs, ins = leaving.copy(), 0, 0, 0
    for g in range(len(pool.most)):
        first_out, first_in = outs, ins
        for item in members[pool.starts[g] : pool.starts[g + 1]]:
            spare_out[outs], spare_in[ins] = item, item
            outs += fitting[item] and not heavy[item]
            ins += heavy[item] and not fitting[item]
        while outs > first_out and ins > first_in:
            outs, ins = outs - 1, ins - 1
            leaving[pairs], entering[pairs] = spare_out[outs], spare_in[ins]
            pairs += 1
    for pair in range(pairs + outs):
        old = leaving[pair] if pair < pairs else spare_out[pair - pairs]
        new = entering[pair] if pair < pairs else spare_in[pair - pairs]
        if pool.values[new] > pool.values[old] and pool.weights[new] - pool.weights[old] <= room:
            chosen[old], chosen[new] = False, True
            room -= pool.weights[new] - pool.weights[old]
    return chosen


@njit(cache=True)
def improve(pool: Pool, base: Bools, price: float, bound: float, best: Bools, work: int) -> int:
    """Search for the best selection with as many items as `base`, and write it to `best` if it beats that.

    `base` is the Lagrangian solution for the multiplier `price`, and `bound` is its upper bound. `work` is a
    budget of states to visit. Returns what is left of it, or 0 or less if it ran out before the proof.
    """
    counts = np.zeros(len(pool.most), np.int64)
    for item in range(len(base)):
        counts[pool.group[item]] += base[item]
    losses, shifts = _losses(pool, base, counts, price)
    gap = bound - total(pool.values, best)
    near, count = np.empty(len(base), np.int64), 0
    for item in range(len(base)):
        near[count] = item
        count += losses[item] < gap
    sort_descending(losses, near, count, np.empty(count, np.int64))
    # Search the smallest losses first. That is cheap, and a better list narrows the gap that later searches cover.
    reach = max(losses[near[count - 8]], gap * 1e-6) if count > 8 else gap
    while work > 0 and gap > 0:
        reach, first = min(reach, gap), count
        while first > 0 and losses[near[first - 1]] < reach:
            first -= 1
        work = _search(
            pool, base, counts, near[first:count], losses, shifts, reach, best, work - len(base) // 8
        )
        gap = bound - total(pool.values, best)
        if gap <= reach:
            break
        reach *= 2
    return max(work, 1) if gap <= 0 else work


@njit(cache=True)
def _losses(pool: Pool, base: Bools, counts: Ints, price: float) -> tuple[Floats, Floats]:
    """Compute the reduced costs of changing the selection `base`, at the Lagrange multiplier `price`.

    Returns how much the bound falls if each item is added or dropped, (items,), which is infinite for a
    required one, and how much it falls for each further item that a group gets, (groups,).
    """
    groups, length = len(counts), counts.sum()
    losses = np.empty(len(base))
    worst_in, best_out = np.full(groups, np.inf), np.full(groups, -np.inf)
    lowest = np.inf
    for item in range(len(base)):
        g, losses[item] = pool.group[item], pool.values[item] - price * pool.weights[item]
        lowest = min(lowest, losses[item])
        if not base[item]:
            best_out[g] = max(best_out[g], losses[item])
        elif not pool.required[item]:
            worst_in[g] = min(worst_in[g], losses[item])
    low, high = lowest, np.inf
    for g in range(groups):
        low = max(low, best_out[g]) if counts[g] < pool.most[g] else low
        high = (
            min(high, worst_in[g]) if counts[g] > least_count(pool.fewest[g], pool.quota[g], length) else high
        )
    common = (low + high) / 2 if high < np.inf else low
    shifts = np.empty(groups)
    for g in range(groups):
        shifts[g] = common - min(max(common, best_out[g]), worst_in[g])
    for item in range(len(base)):
        losses[item] = (
            np.inf if pool.required[item] else abs(losses[item] - common + shifts[pool.group[item]])
        )
    return losses, shifts


@njit(cache=True)
def _search(
    pool: Pool,
    base: Bools,
    counts: Ints,
    near: Ints,
    losses: Floats,
    shifts: Floats,
    reach: float,
    best: Bools,
    work: int,
) -> int:
    """Try the exchanges of `near` items in `base` whose total loss is below `reach`, a group at a time.

    A selection that fits and beats `best` overwrites it. Returns the `work` left, or 0 if a limit cut it
    short.
    """
    subsets = 2 ** min(len(near), 20)
    states = np.empty((2 * min(subsets, MOST_STATES), 5))
    spare, changes = np.empty_like(states), np.empty((min(subsets, MOST_CHANGES) + len(states), 2), np.int64)
    states[0, KEY], states[0, WEIGHT], states[0, VALUE], states[0, LOSS], states[0, NODE] = 0, 0, 0, 0, -1
    count, changed, stride, length = 1, 0, 2 * len(near) + 1, counts.sum()
    for g in range(len(counts)):
        for item in near:
            if pool.group[item] != g:
                continue
            if count > MOST_STATES or changed > MOST_CHANGES or work <= 0:
                return 0
            sign = -1.0 if base[item] else 1.0
            step = (sign * (stride + 1), sign * pool.weights[item], sign * pool.values[item], losses[item])
            count, changed = branch(states, count, spare, step, reach, item, changes, changed)
            states, spare, work = spare, states, work - count
        least = least_count(pool.fewest[g], pool.quota[g], length) - counts[g]
        count = _close_group(states, count, spare, stride, least, pool.most[g] - counts[g], shifts[g], reach)
        states, spare = spare, states

    room, node = pool.room - total(pool.weights, base), -2
    gain = total(pool.values, best) - total(pool.values, base)
    for state in range(count):
        if states[state, KEY] == 0 and states[state, WEIGHT] <= room and states[state, VALUE] > gain:
            gain, node = states[state, VALUE], int(states[state, NODE])
    if node != -2:
        for item in range(len(base)):
            best[item] = base[item]
        apply_changes(changes, node, best)
    return max(work, 1)


@njit(cache=True)
def apply_changes(changes: Ints, node: int, chosen: Bools) -> None:
    while node >= 0:
        chosen[changes[node, 0]] = not chosen[changes[node, 0]]
        node = changes[node, 1]


@njit(cache=True)
def branch(
    states: Floats,
    count: int,
    merged: Floats,
    step: tuple[float, float, float, float],
    reach: float,
    item: int,
    changes: Ints,
    changed: int,
) -> tuple[int, int]:
    """Do one step of the dynamic program: write the `states`, with and without flipping `item`, to `merged`.

    `step` is what the flip adds to a state. Dominated states are dropped, and so are flips that bring the
    loss to `reach`. Returns the number of merged states, and the number of flips now recorded in `changes`.
    """
    same, moved, kept = 0, 0, 0
    while True:
        while moved < count and states[moved, LOSS] + step[LOSS] >= reach:
            moved += 1
        if same == count and moved == count:
            return kept, changed
        moves = same == count or (
            moved < count
            and (states[moved, KEY] + step[KEY], states[moved, WEIGHT] + step[WEIGHT])
            < (states[same, KEY], states[same, WEIGHT])
        )
        source = moved if moves else same
        moved, same = moved + moves, same + (not moves)
        key, value = states[source, KEY] + moves * step[KEY], states[source, VALUE] + moves * step[VALUE]
        weight = states[source, WEIGHT] + moves * step[WEIGHT]
        if kept > 0 and merged[kept - 1, KEY] == key:
            if value <= merged[kept - 1, VALUE]:
                continue
            kept -= merged[kept - 1, WEIGHT] == weight
        merged[kept, KEY], merged[kept, WEIGHT], merged[kept, VALUE] = key, weight, value
        merged[kept, LOSS] = states[source, LOSS] + moves * step[LOSS]
        merged[kept, NODE] = changed if moves else states[source, NODE]
        if moves:
            changes[changed, 0], changes[changed, 1] = item, int(states[source, NODE])
            changed += 1
        kept += 1


@njit(cache=True)
def _close_group(
    states: Floats, count: int, closed: Floats, stride: int, least: int, most: int, shift: float, reach: float
) -> int:
    """Finish one group in the dynamic program: copy the states that keep its limits to `closed`, and count them.

    The change in its count must be from `least` to `most`, and is then removed from the state's key.
    Dominated states are dropped, and so are those whose loss comes to `reach`.
    """
    order, keys, allowed = np.empty(count, np.int64), np.empty(count), 0
    for state in range(count):
        gained = (int(states[state, KEY]) + stride // 2) % stride - stride // 2
        states[state, KEY] -= gained
        states[state, LOSS] += shift * gained
        order[allowed] = state
        allowed += least <= gained <= most and states[state, LOSS] < reach
    spare = np.empty(count, np.int64)
    for column in (WEIGHT, KEY):
        for state in range(count):
            keys[state] = -states[state, column]
        sort_descending(keys, order, allowed, spare)
    kept = 0
    for state in order[:allowed]:
        if (
            kept == 0
            or closed[kept - 1, KEY] != states[state, KEY]
            or closed[kept - 1, VALUE] < states[state, VALUE]
        ):
            for column in range(5):
                closed[kept, column] = states[state, column]
            kept += 1
    return kept
