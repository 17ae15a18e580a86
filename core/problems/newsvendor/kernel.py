"""An item's mean cost is convex and piecewise linear in its order, so an order is a choice of linear pieces."""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.shortage_pieces import shortage_pieces
from core.problems.side_constraints.limits import SLACK
from core.problems.sorting import sort_descending


class Pieces(NamedTuple):
    """The linear segments of each item's mean cost, as a function of its order, along which the cost falls.

    Each has its item, its length in packs, and its saving per pack. They start at the item's least order.
    """

    item: Ints  # (pieces,) sorted
    packs: Floats  # (pieces,)
    saving: Floats  # (pieces,) per pack


@njit(cache=True)
def saving_pieces(
    demands: Floats, underage: Floats, overage: Floats, whole: Bools, fewest: Floats, most: Floats
) -> Pieces:
    """Find the linear segments of each item's mean cost along which ordering more lowers it.

    `demands` (items, scenarios) is sorted by row. Orders lie from `fewest` to `most`, and all is counted in
    packs.
    """
    items, scenarios = demands.shape
    pieces = Pieces(
        np.empty(2 * demands.size, np.int64), np.empty(2 * demands.size), np.empty(2 * demands.size)
    )
    ends, used, count = np.empty(2 * scenarios), np.empty(2 * scenarios), 0
    for item in range(items):
        start = fewest[item]
        for piece in range(shortage_pieces(demands[item], whole[item], ends, used)):
            saving = underage[item] * used[piece] - overage[item] * (1 - used[piece])
            end = min(ends[piece], most[item])
            if saving > 0 and end > start:
                pieces.item[count], pieces.packs[count], pieces.saving[count] = item, end - start, saving
                count, start = count + 1, end
    return Pieces(pieces.item[:count], pieces.packs[:count], pieces.saving[:count])


@njit(cache=True, error_model="numpy")
def best_packs(
    demands: Floats, underage: Floats, overage: Floats, whole: Bools, fewest: Floats, most: Floats
) -> Floats:
    """Return the order that takes all of `saving_pieces`, for one scenario of `demands` (items,) in packs.

    That is the demand, with a part of a pack rounded up if that saves anything.
    """
    packs = np.empty(len(demands))
    for item, demand in enumerate(demands):
        full = np.floor(demand)
        used = demand - full
        rounded = full + (underage[item] * used - overage[item] * (1 - used) > 0)
        wanted = (rounded if whole[item] else demand) if underage[item] > 0 else 0.0
        packs[item] = min(max(wanted, fewest[item]), most[item])
    return packs


@njit(cache=True)
def fractional_knapsack(
    packs: Floats, savings: Floats, weights: Floats, rooms: Floats, offsets: Ints
) -> Floats:
    """Solve a fractional knapsack for each capacity in `rooms`. Returns the packs taken of each entry.

    An entry offers up to `packs`, each with a saving and a weight, and `offsets` says which entries are
    whose. Entries that tie share what is left in proportion. Any split is optimal for the prediction, but one
    that leaves the last items with nothing does badly once demand differs from it.
    """
    taken, rates = np.zeros(len(packs)), savings / weights
    for room in range(len(rooms)):
        order = np.arange(offsets[room], offsets[room + 1])
        sort_descending(rates, order, len(order), np.empty_like(order))
        left, first = rooms[room], 0
        while first < len(order) and left > 0:
            last, weight = first, 0.0
            while last < len(order) and rates[order[last]] >= rates[order[first]] * (1 - 1e-13):
                weight += weights[order[last]] * packs[order[last]]
                last += 1
            for piece in order[first:last]:
                taken[piece] = packs[piece] * min(left / weight, 1.0)
            left, first = left - weight, last
    return taken


@njit(cache=True)
def largest_remainders(taken: Floats, weights: Floats, rooms: Floats, offsets: Ints) -> Floats:
    """Round the packs `taken` to whole numbers that fit the capacities `rooms`, and return them.

    All are rounded down, and then up again where they still fit, largest fraction first. `offsets` says which
    entries share a capacity.
    """
    whole = np.floor(taken)
    fractions = taken - whole
    for room in range(len(rooms)):
        order, count = np.empty(offsets[room + 1] - offsets[room], np.int64), 0
        left = rooms[room] * (1 + SLACK)
        for piece in range(offsets[room], offsets[room + 1]):
            left -= whole[piece] * weights[piece]
            order[count] = piece
            count += fractions[piece] > 0
        sort_descending(fractions, order, count, np.empty_like(order))
        for piece in order[:count]:
            if weights[piece] <= left:
                whole[piece] += 1
                left -= weights[piece]
    return whole


@njit(cache=True)
def binary_split(packs: Floats) -> tuple[Ints, Floats]:
    """Split each whole number in `packs` into the parts 1, 2, 4, ... and a rest, for a 0/1 knapsack.

    Returns each part's index in `packs`, and its size. Subsets of a number's parts make every smaller number.
    """
    most = 0
    for piece in range(len(packs)):
        most += int(np.log2(packs[piece] + 1)) + 2
    pieces, sizes, count = np.empty(most, np.int64), np.empty(most), 0
    for piece in range(len(packs)):
        left, size = packs[piece], 1.0
        while left > 0:
            pieces[count], sizes[count] = piece, min(size, left)
            left, size, count = left - size, 2 * size, count + 1
    return pieces[:count], sizes[:count]
