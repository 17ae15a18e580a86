"""Greedy selection of the best items. It is exact, because a count and limits per group form a matroid."""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit
from core.problems.side_constraints.limits import Limits
from core.problems.sorting import RUN, sort_descending


@njit(cache=True)
def choose_top(benefits: Floats, offsets: Ints, counts: Floats, limits: Limits, at_most: bool) -> Floats:
    """Choose `counts[i]` items of most benefit in each instance i, within `limits`. Returns 1 for each, (items,).

    With `at_most`, an item that is not required needs a benefit above 0. Of equal benefits, the earlier one
    wins.
    """
    upper, group = limits.upper, limits.group
    chosen = limits.lower.copy()
    order, spare = np.empty(len(benefits), np.int64), np.empty(len(benefits), np.int64)
    room = np.empty(len(limits.quota))
    for instance in range(len(counts)):
        wanted = int(min(counts[instance], len(benefits)))
        for g in range(len(room)):
            room[g] = limits.most[instance, g]
        free = 0
        for item in range(offsets[instance], offsets[instance + 1]):
            if chosen[item] > 0:
                wanted -= 1
                room[group[item]] -= 1
            elif upper[item] > 0 and (not at_most or benefits[item] > 0):
                order[free] = item
                free += 1
        if len(room) == 1 and 0 < wanted <= RUN:
            _bring_best_forward(benefits, order, free, wanted)
        else:
            sort_descending(benefits, order, free, spare)
        for item in order[:free]:
            if wanted <= 0:
                break
            if room[group[item]] >= 1:
                chosen[item] = 1.0
                room[group[item]] -= 1
                wanted -= 1
    return chosen


@njit(cache=True)
def _bring_best_forward(benefits: Floats, order: Ints, count: int, wanted: int) -> None:
    """Put the `wanted` items of most benefit in `order[:count]` at its front, best first, by insertion sort.

    The entries after them are overwritten, and mean nothing.
    """
    for next_one in range(1, count):
        item, place = order[next_one], min(next_one, wanted)
        while place > 0 and benefits[order[place - 1]] < benefits[item]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = item
