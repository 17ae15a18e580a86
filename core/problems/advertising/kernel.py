"""The best few sites, by enumerating subsets.

A site never adds more to a larger set than to a smaller one. So the value so far plus the largest remaining gains
bounds a whole branch, and most subsets are never visited.
"""

import numpy as np
from numba import njit

from core.arrays import Bools, Floats, Ints

WORK_LIMIT = 20_000_000_000  # rates read for one instance. HiGHS is far slower here, so it is the last resort


@njit(cache=True)
def reach(rates: Floats, offsets: Ints, chosen: Floats) -> Floats:
    """rates (sites, users), chosen (sites,) -> (instances,) the expected number of users who click."""
    users = rates.shape[1]
    reached = np.empty(len(offsets) - 1)
    missed = np.empty(users)
    for instance in range(len(reached)):
        missed[:] = 1.0
        for site in range(offsets[instance], offsets[instance + 1]):
            if chosen[site] != 0.0:
                for user in range(users):
                    missed[user] *= 1.0 - chosen[site] * rates[site, user]
        reached[instance] = users - missed.sum()
    return reached


@njit(cache=True)
def best_sites(
    rates: Floats, eligible: Floats, offsets: Ints, counts: Ints, work_limit: int
) -> tuple[Floats, Bools]:
    """rates (sites, users), counts (instances,) -> chosen (sites,), and which instances are proven optimal."""
    chosen = np.zeros(len(rates))
    proven = np.ones(len(counts), dtype=np.bool_)
    depths, widest = counts.max() + 1, np.diff(offsets).max()
    candidates, gains = np.empty((depths, widest), dtype=np.int64), np.empty((depths, widest))
    missed, reached = np.ones((depths, rates.shape[1])), np.zeros(depths)
    tried, sizes, best = np.empty((3, depths), dtype=np.int64)
    for instance, count in enumerate(counts):
        if count == 0:
            continue
        sizes[0] = tried[0] = 0
        for site in range(offsets[instance], offsets[instance + 1]):
            if eligible[site]:
                _insert(site, _gain(rates, site, missed, 0), candidates, gains, 0, sizes[0])
                sizes[0] += 1
        proven[instance] = _search(
            rates, count, candidates, gains, missed, reached, tried, sizes, best, work_limit
        )
        for depth in range(count):
            chosen[best[depth]] = 1.0
    return chosen, proven


@njit(cache=True, inline="always")
def _search(
    rates: Floats,
    count: int,
    candidates: Ints,
    gains: Floats,
    missed: Floats,
    reached: Floats,
    tried: Ints,
    sizes: Ints,
    best: Ints,
    work_limit: int,
) -> bool:
    """Depth first. Row d of each array is the state with d sites chosen, its candidates in order of gain."""
    users = rates.shape[1]
    record, depth, work = -np.inf, 0, 0
    while depth >= 0:
        first, wanted = tried[depth], count - depth
        bound = -np.inf
        if first + wanted <= sizes[depth]:
            bound = reached[depth]
            for position in range(first, first + wanted):
                bound += gains[depth, position]
        # Without the margin, rounding would have every subset of equal sites visited.
        if bound <= record + 1e-13 * abs(bound) or bound == -np.inf:
            depth -= 1
            continue
        tried[depth] += 1
        if wanted == 1:
            record = bound
            for level in range(count):
                best[level] = candidates[level, tried[level] - 1]
            continue
        if work > work_limit and record > -np.inf:
            return False
        below = depth + 1
        for user in range(users):
            missed[below, user] = missed[depth, user] * (1.0 - rates[candidates[depth, first], user])
        reached[below] = reached[depth] + gains[depth, first]
        tried[below], sizes[below] = 0, sizes[depth] - first - 1
        for position in range(sizes[below]):
            site = candidates[depth, first + 1 + position]
            _insert(site, _gain(rates, site, missed, below), candidates, gains, below, position)
        work += sizes[below] * (users + sizes[below])
        depth = below
    return True


@njit(cache=True, inline="always")
def _gain(rates: Floats, site: int, missed: Floats, depth: int) -> float:
    gain = 0.0
    for user in range(rates.shape[1]):
        gain += missed[depth, user] * rates[site, user]
    return gain


@njit(cache=True, inline="always")
def _insert(site: int, gain: float, candidates: Ints, gains: Floats, depth: int, position: int) -> None:
    while position > 0 and gains[depth, position - 1] < gain:
        candidates[depth, position] = candidates[depth, position - 1]
        gains[depth, position] = gains[depth, position - 1]
        position -= 1
    candidates[depth, position], gains[depth, position] = site, gain
