"""A battery's best schedule where it would pay to buy and sell at once, which a period's one decision cannot do.

The most that can still be earned is then a piecewise linear function of the energy stored, but not a concave one. It
is found for each period from the next period's, and kept as its corners: (2, corners), the levels and then the values.
From any level, the best move is none, the greatest either way, or one to a corner of the next function.
"""

import numpy as np

from core.arrays import Floats
from core.jit import njit

DUST = 1e-12  # a change in the store below this share of its size is a rounding error
ROUNDING = 1e-13  # likewise, of what a full store is worth


@njit(cache=True)
def one_way_changes(
    earns: Floats, costs: Floats, falls: Floats, rises: Floats, energy: float, start: float
) -> Floats:
    """Return the best change in the stored energy in each period, (periods,), never both buying and selling.

    A unit taken out of the store `earns`, and one put in `costs`. `falls` and `rises` are the greatest
    changes in a period, `energy` is the capacity, and the store ends with at least `start`.
    """
    dust, noise = DUST * energy, ROUNDING * energy * max(np.abs(earns).max(), np.abs(costs).max())
    last = np.zeros((2, 2 if start < energy else 1))
    last[0, 0], last[0, -1] = start, energy
    ahead = [last]
    for t in range(len(earns) - 1, 0, -1):
        later = ahead[-1]
        ahead.append(
            _earlier(later, earns[t], costs[t], falls[t], rises[t], dust, noise) if rises[t] > dust else later
        )
    changes, level = np.empty(len(earns)), start
    for t in range(len(earns)):
        target = _best_level(ahead[-1 - t], level, earns[t], costs[t], falls[t], rises[t], noise)
        changes[t], level = target - level, target
    return changes


@njit(cache=True)
def _earlier(
    later: Floats, earn: float, cost: float, fall: float, rise: float, dust: float, noise: float
) -> Floats:
    """Take one backward step of the dynamic program: from the value function `later` to the previous period's.

    Each is the profit still to be made, piecewise linear in the stored energy, and is held as its
    breakpoints, (2, corners): the levels, then the values. Between two shifted breakpoints, each kind of move
    is linear.
    """
    levels, values, size = later[0], later[1], later.shape[1]
    corners, count = np.empty((2, 15 * size + 1)), 0  # 3 stretches for each corner, and 5 lines in each
    lines = np.empty((5, 2))  # each move's value at the stretch's two ends
    left, energy = max(levels[0] - rise, 0.0), levels[-1]
    up = here = down = 0  # how many corners lie below the stretch after a full rise, no move, and a full fall
    while left < energy - dust:
        while up < size and levels[up] - rise <= left + dust:
            up += 1
        while levels[here] <= left + dust:
            here += 1
        while levels[down] + fall <= left + dust:
            down += 1
        right = min(levels[here], levels[down] + fall, levels[up] - rise if up < size else energy)
        rising = falling = -np.inf
        for corner in range(here, up):
            rising = max(rising, values[corner] - cost * levels[corner])
        for corner in range(down, here):
            falling = max(falling, values[corner] - earn * levels[corner])
        for end, level in enumerate((left, right)):
            lines[0, end] = _between(later, here, level)
            lines[1, end] = _between(later, up, level + rise) - cost * rise
            lines[2, end] = _between(later, down, level - fall) + earn * fall
            lines[3, end], lines[4, end] = rising + cost * level, falling + earn * level
        count = _add_highest(corners, count, lines, left, right, noise)
        left = right
    corners[0, count - 1] = energy
    return corners[:, :count].copy()


@njit(cache=True, allocates=False)
def _between(corners: Floats, above: int, level: float) -> float:
    """Interpolate a piecewise linear function at `level`, between its breakpoints `above - 1` and `above`.

    `corners` is (2, breakpoints): the levels, then the values. Returns -inf if either breakpoint does not
    exist.
    """
    if above == 0 or above == corners.shape[1]:
        return -np.inf
    share = (level - corners[0, above - 1]) / (corners[0, above] - corners[0, above - 1])
    return corners[1, above - 1] + share * (corners[1, above] - corners[1, above - 1])


@njit(cache=True, allocates=False)
def _add_highest(corners: Floats, count: int, lines: Floats, left: float, right: float, noise: float) -> int:
    """Append the breakpoints of the maximum of some linear functions to the `count` in `corners`.

    `lines` (functions, 2) has each one's values at `left` and at `right`. Returns the new count.
    """
    top = 0
    for line in range(len(lines)):
        top = line if lines[line, 0] > lines[top, 0] else top
    if count == 0:
        count = _add(corners, count, left, lines[top, 0], noise)
    while True:
        # The share of the way at which another line first overtakes, and that line.
        first, following = 1.0, top
        for line in range(len(lines)):
            behind, lead = max(lines[top, 0] - lines[line, 0], 0.0), lines[line, 1] - lines[top, 1]
            if lead > noise and behind / (behind + lead) < first:
                first, following = behind / (behind + lead), line
        value = lines[top, 0] + first * (lines[top, 1] - lines[top, 0])
        count = _add(corners, count, left + first * (right - left), value, noise)
        if following == top:
            return count
        top = following


@njit(cache=True, allocates=False)
def _add(corners: Floats, count: int, level: float, value: float, noise: float) -> int:
    """Append the breakpoint (`level`, `value`) to the `count` in `corners`, and return the new count.

    It replaces the last one if that lies on the straight line to it, and is skipped unless its level is
    higher.
    """
    if count and level <= corners[0, count - 1]:
        return count
    if count > 1:
        share = (corners[0, count - 1] - corners[0, count - 2]) / (level - corners[0, count - 2])
        straight = corners[1, count - 2] + share * (value - corners[1, count - 2])
        count -= abs(corners[1, count - 1] - straight) <= noise
    corners[0, count], corners[1, count] = level, value
    return count + 1


@njit(cache=True, allocates=False)
def _best_level(
    later: Floats, level: float, earn: float, cost: float, fall: float, rise: float, noise: float
) -> float:
    """Return the best amount of energy to hold after one period that starts with `level`.

    `later` has the breakpoints of what each amount is worth afterwards. A tie leaves the battery idle.
    """
    levels, size = later[0], later.shape[1]
    if size == 1:
        return levels[0]
    lowest = max(level - fall, levels[0])
    highest = max(min(level + rise, levels[-1]), lowest)
    best, most = level, -np.inf
    for corner in range(-1, size):
        target = min(max(level if corner < 0 else levels[corner], lowest), highest)
        above = 1
        while above < size - 1 and levels[above] < target:
            above += 1
        value = _between(later, above, target) - (cost if target > level else earn) * (target - level)
        if value > most + 10 * noise:
            best, most = target, value
        if corner >= 0 and levels[corner] >= highest:
            break
    return best
