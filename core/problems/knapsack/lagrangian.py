"""The knapsack with limits and quotas per group. It also solves plain ones that `kernel` could not prove.

1. A Lagrange multiplier, the price of weight, gives an upper bound for every length of list (`lists_by_length`).
2. The length with the highest bound gets a better price. Each list's bound is a line in the price, and the next price
   is where the lines of the nearest list that fits and the nearest that is too heavy cross.
3. Once its price cannot improve, that length is solved exactly (`exchange`).

This repeats until no bound beats the best list. If the work limit comes first, the highest bound gives the gap.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.knapsack.exchange import improve, repair
from core.problems.knapsack.kernel import usable_capacity
from core.problems.knapsack.lists_by_length import Pool, best_list, best_lists, total
from core.problems.side_constraints.limits import SLACK, Limits
from core.problems.sorting import sort_descending

MOST_PRICES = 120
MOST_WORK = 1_500_000  # states
ROUNDING = 1e-12
FITS, HEAVY, TIGHTEST = range(3)


@njit(cache=True)
def pack_grouped_batch(
    values: Floats,
    weights: Floats,
    capacities: Floats,
    offsets: Ints,
    limits: Limits,
    instances: Ints,
    chosen: Floats,
) -> Floats:
    """Solve the knapsack with limits and quotas per group for these `instances`, writing into `chosen`.

    Returns each one's absolute optimality gap: 0 if it is optimal, and infinite if it is infeasible.
    """
    gaps = np.empty(len(instances))
    for position, instance in enumerate(instances):
        items, count = np.empty(offsets[instance + 1] - offsets[instance], np.int64), 0
        for item in range(offsets[instance], offsets[instance + 1]):
            chosen[item], items[count] = limits.lower[item], item
            count += limits.upper[item] > 0 and weights[item] <= capacities[instance] * (1 + SLACK)
        pool = _pool(values, weights, capacities[instance], limits, instance, items[:count])
        best, gaps[position] = _pack_grouped(pool, SLACK * capacities[instance])
        for place in range(count):
            chosen[items[place]] = best[place]
    return gaps


@njit(cache=True)
def _pool(
    values: Floats, weights: Floats, capacity: float, limits: Limits, instance: int, items: Ints
) -> Pool:
    size, groups = len(items), len(limits.quota)
    pool = Pool(
        np.empty(size),
        np.empty(size),
        np.empty(size, np.bool_),
        np.empty(size, np.int64),
        np.zeros(groups + 1, np.int64),
        np.zeros(groups, np.int64),
        np.zeros(groups, np.int64),
        limits.quota,
        usable_capacity(capacity * (1 + SLACK), weights, items),
    )
    for place, item in enumerate(items):
        pool.values[place], pool.weights[place] = values[item], weights[item]
        pool.required[place], pool.group[place] = limits.lower[item] > 0, limits.group[item]
        pool.fewest[limits.group[item]] += pool.required[place]
        pool.most[limits.group[item]] += 1
    for g in range(groups):
        pool.starts[g + 1] = pool.starts[g] + pool.most[g]
        pool.most[g] = int(min(pool.most[g], limits.most[instance, g]))
    return pool


@njit(cache=True)
def _pack_grouped(pool: Pool, slack: float) -> tuple[Bools, float]:
    lengths, size = pool.most.sum() + 1, len(pool.values)
    orders, prices = [np.arange(size)], [np.inf]
    _rank(pool, np.inf, orders[0])
    values, weights = np.empty(lengths), np.empty(lengths)
    best_lists(pool, orders[0], 0, values, weights)  # the lightest list of each length
    while lengths > 0 and weights[lengths - 1] > pool.room:
        lengths -= 1
    if lengths == 0:
        return pool.required.copy(), np.inf
    # Per length: which price gave its nearest list on either side, and its tightest bound. Then those lists' totals.
    found, lines = np.zeros((lengths, 3), np.int64), np.zeros((lengths, 2, 2))
    bounds = np.empty(lengths)
    for length in range(lengths):
        bounds[length] = np.inf if weights[length] <= pool.room else -np.inf
        lines[length, FITS, 0], lines[length, FITS, 1] = values[length], weights[length]
    best = best_list(pool, orders[0], lengths - 1)
    best_value, work, price, first = total(pool.values, best), MOST_WORK, 0.0, 0

    while True:
        now = len(prices)
        orders.append(orders[-1].copy())
        prices.append(price)
        _rank(pool, price, orders[now])
        best_lists(pool, orders[now], first, values[first:lengths], weights[first:lengths])
        record = -1
        for length in range(first, lengths):
            value, weight = values[length], weights[length]
            if bounds[length] <= best_value:
                continue
            bound = value + price * (pool.room - weight - slack) - ROUNDING * (abs(value) + price * weight)
            if bound < bounds[length]:
                bounds[length], found[length, TIGHTEST] = bound, now
            side = FITS if weight <= pool.room else HEAVY
            earlier = prices[found[length, side]]
            if price <= earlier if side == FITS else price >= earlier or earlier == np.inf:
                found[length, side], lines[length, side, 0], lines[length, side, 1] = now, value, weight
            if side == FITS and value > best_value:
                best_value, record = value, length
        if record >= 0:
            best = best_list(pool, orders[now], record)

        while True:
            while first < lengths and bounds[first] <= best_value:
                first += 1
            while first < lengths and bounds[lengths - 1] <= best_value:
                lengths -= 1
            if first == lengths:
                return best, 0.0
            length = first + int(bounds[first:lengths].argmax())
            value, weight = lines[length, FITS, 0], lines[length, FITS, 1]
            price = max((lines[length, HEAVY, 0] - value) / (lines[length, HEAVY, 1] - weight), 0.0)
            if bounds[length] > value + price * (pool.room - weight) and len(prices) < MOST_PRICES:
                break
            fits, heavy, tightest = found[length, FITS], found[length, HEAVY], found[length, TIGHTEST]
            repaired = repair(
                pool, best_list(pool, orders[fits], length), best_list(pool, orders[heavy], length)
            )
            if total(pool.values, repaired) > best_value:
                best = repaired
            base = best_list(pool, orders[tightest], length)
            work = improve(pool, base, prices[tightest], bounds[length], best, work - size)
            best_value = max(best_value, total(pool.values, best))
            if work <= 0 and bounds[length] > best_value:
                return best, bounds[length] + prices[tightest] * slack - best_value
            bounds[length] = -np.inf


@njit(cache=True)
def _rank(pool: Pool, price: float, order: Ints) -> None:
    keys = np.empty(len(order))
    for item in range(len(order)):
        net = -pool.weights[item] if price == np.inf else pool.values[item] - price * pool.weights[item]
        keys[item] = np.inf if pool.required[item] else net
    sort_descending(keys, order, len(order), np.empty_like(order))
