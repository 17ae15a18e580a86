"""A battery's best schedule, by dynamic programming over the energy stored.

The least cost of holding some amount after a period is convex and piecewise linear in that amount. It is kept as
its pieces, cheapest first: each is an offer of more stored energy, at a cost per unit, from one of the periods so
far. A period starts out selling all it can, and offers to sell less and then to buy. Whenever the store would be
below empty the cheapest offers are taken, and those that would overfill it are dropped.

At a negative price, buying can be a cheaper offer than selling less. Such a day is not convex, and goes to `one_way`.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit
from core.problems.battery.one_way import DUST, one_way_changes


class Batteries(NamedTuple):
    offsets: Ints  # (instances + 1,)
    limits: Floats  # (periods,) on buying, and on selling
    energy: Floats  # (instances,) as are the rest
    efficiency: Floats
    wear: Floats
    start: Floats


@njit(cache=True)
def schedule_batch(prices: Floats, batteries: Batteries) -> Floats:
    """Find each instance's most profitable schedule. Returns the energy bought minus that sold, (periods,)."""
    decision = np.empty(len(prices))
    for instance in range(len(batteries.energy)):
        own = slice(batteries.offsets[instance], batteries.offsets[instance + 1])
        energy, efficiency = batteries.energy[instance], batteries.efficiency[instance]
        limits, start = batteries.limits[own], batteries.start[instance]
        earns, costs = prices[own] - batteries.wear[instance], prices[own] / efficiency
        falls, rises = np.minimum(limits, energy), np.minimum(efficiency * limits, energy)
        if (costs < earns).any():
            changes = one_way_changes(earns, costs, falls, rises, energy, start)
        else:
            changes = _convex_changes(earns, costs, falls, rises, energy, start)
        for t, limit in enumerate(limits):
            change = changes[t] if abs(changes[t]) > DUST * min(energy, limit) else 0.0
            decision[own.start + t] = min(change / efficiency, limit) if change > 0 else max(change, -limit)
    return decision


@njit(cache=True)
def _convex_changes(
    earns: Floats, prices: Floats, falls: Floats, rises: Floats, energy: float, start: float
) -> Floats:
    """Return the best change in the stored energy in each period, (periods,), for the convex case.

    That is where buying and selling at once never pays. A unit taken out of the store `earns`, and one put in
    costs `prices`. `falls` and `rises` are the greatest changes in a period.
    """
    count, changes = len(earns), -falls
    costs, amounts, periods = np.empty(2 * count), np.empty(2 * count), np.empty(2 * count, np.int64)
    first, stop = 0, 0  # the open offers
    lowest = highest = start  # the store with none of them taken, and with all
    for t in range(count):
        # Among equal offers, selling less comes before buying, so that a tie leaves the battery idle.
        _offer(costs, amounts, periods, first, stop, earns[t], falls[t], t, True)
        _offer(costs, amounts, periods, first, stop + 1, prices[t], rises[t], t, False)
        stop += 2
        lowest, highest = lowest - falls[t], highest + rises[t]
        floor = start if t == count - 1 else 0.0
        while lowest < floor and first < stop:
            taken = min(amounts[first], floor - lowest)
            changes[periods[first]] += taken
            amounts[first] -= taken
            lowest = floor if amounts[first] > 0 else lowest + taken
            first += amounts[first] == 0
        while highest > energy and first < stop:
            dropped = min(amounts[stop - 1], highest - energy)
            amounts[stop - 1] -= dropped
            highest = energy if amounts[stop - 1] > 0 else highest - dropped
            stop -= amounts[stop - 1] == 0
    for offer in range(first, stop):
        if costs[offer] < 0:
            changes[periods[offer]] += amounts[offer]
    return changes


@njit(cache=True)
def _offer(
    costs: Floats,
    amounts: Floats,
    periods: Ints,
    first: int,
    stop: int,
    cost: float,
    amount: float,
    period: int,
    wins_ties: bool,
) -> None:
    """Insert one way to store more energy, its `cost`, `amount` and `period`, into the three parallel arrays.

    Their entries from `first` to `stop` stay sorted by cost. With `wins_ties` it goes before equal costs.
    """
    place = stop
    while place > first and (costs[place - 1] > cost or (wins_ties and costs[place - 1] == cost)):
        costs[place], amounts[place], periods[place] = (
            costs[place - 1],
            amounts[place - 1],
            periods[place - 1],
        )
        place -= 1
    costs[place], amounts[place], periods[place] = cost, amount, period


@njit(cache=True)
def stored_batch(decision: Floats, batteries: Batteries) -> Floats:
    """Return the energy stored after each period of a schedule, (periods,)."""
    stored = np.empty(len(decision))
    for instance, energy in enumerate(batteries.energy):
        level = batteries.start[instance]
        for t in range(batteries.offsets[instance], batteries.offsets[instance + 1]):
            level += decision[t] * (batteries.efficiency[instance] if decision[t] > 0 else 1.0)
            stored[t] = min(level, energy) if level > DUST * energy else 0.0
    return stored
