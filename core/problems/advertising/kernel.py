"""The best few sites, by branch and bound over subsets, with two bounds.

A site never adds more to a larger set than to a smaller one, so the largest remaining gains bound a branch. That is
loose where the sites are much alike. But reach is also concave in each user's total of -log(1 - rate), so its
tangent at the best set so far gives every site a score, and no set reaches more than a base plus its scores.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit

WORK_LIMIT = 10_000_000_000  # rates read for one instance. HiGHS is far slower here, so it is the last resort
TANGENT_FROM = 100  # subsets, below which the logarithms cost more than they save


@njit(cache=True)
def reach(rates: Floats, offsets: Ints, chosen: Floats) -> Floats:
    """Return the expected number of users who click, (instances,), for rates (sites, users) and chosen (sites,)."""
    reached = np.zeros(len(offsets) - 1)
    for instance in range(len(reached)):
        for user in range(rates.shape[1]):
            missed = 1.0
            for site in range(offsets[instance], offsets[instance + 1]):
                missed *= 1.0 - chosen[site] * rates[site, user]
            reached[instance] += 1.0 - missed
    return reached


@njit(cache=True)
def best_sites(
    rates: Floats, eligible: Floats, offsets: Ints, counts: Ints, work_limit: int
) -> tuple[Floats, Bools]:
    """Choose `counts[i]` eligible sites in each instance i, for the most expected users who click.

    `rates` is (sites, users). Returns 1 for each chosen site, (sites,), and which instances are proven
    optimal.
    """
    chosen, proven = np.zeros(len(rates)), np.ones(len(counts), dtype=np.bool_)
    depths, widest = 1, 1
    for instance, count in enumerate(counts):
        depths, widest = max(depths, count + 1), max(widest, offsets[instance + 1] - offsets[instance])
    candidates, gains = np.empty((depths, widest), dtype=np.int64), np.empty((depths, widest))
    missed, counters = np.ones((depths, rates.shape[1])), np.empty((3, depths), dtype=np.int64)
    scratch = np.zeros((3, widest + 1))
    sizes, best = counters[1], counters[2]
    for instance, count in enumerate(counts):
        if count == 0:
            continue
        own, sizes[0] = rates[offsets[instance] : offsets[instance + 1]], 0
        for site in range(len(own)):
            if eligible[offsets[instance] + site]:
                _insert(site, own, missed, candidates, gains, 0, sizes[0])
                sizes[0] += 1
        proven[instance] = _search(own, count, candidates, gains, missed, counters, scratch, work_limit)
        for depth in range(count):
            chosen[offsets[instance] + best[depth]] = 1.0
    return chosen, proven


@njit(cache=True)
def _search(
    rates: Floats,
    count: int,
    candidates: Ints,
    gains: Floats,
    missed: Floats,
    counters: Ints,
    scratch: Floats,
    work_limit: int,
) -> bool:
    """Search one instance depth first for its best `count` sites, and write them to `counters[2]`.

    Returns whether it finished within `work_limit`. Entry d of each array is the state with d sites chosen,
    its candidates in order of gain.
    """
    tried, sizes, best = counters[0], counters[1], counters[2]
    reached, scores, spare = scratch[0], scratch[1], scratch[2]
    record, base, outdated = -1.0, np.inf, False
    depth = work = visited = tried[0] = 0
    while depth >= 0:
        first, wanted = tried[depth], count - depth
        bound = -np.inf
        if first + wanted <= sizes[depth]:
            bound = reached[depth]
            for position in range(first, first + wanted):
                bound += gains[depth, position]
        if bound <= record:
            depth -= 1
            continue
        tried[depth] += 1
        if wanted == 1:
            # Without the margin, rounding errors would make the search visit every subset of equal sites.
            record, outdated = bound * (1.0 + 1e-13), True
            for level in range(count):
                best[level] = candidates[level, tried[level] - 1]
            continue
        if work > work_limit and record >= 0.0:
            return False
        visited, work = visited + 1, work + sizes[depth] * wanted
        if visited > TANGENT_FROM and outdated:
            base, outdated = _tangent(rates, best[:count], scores), False
        if base < np.inf:
            bound = base + _largest(scores, candidates[depth, first + 1 : sizes[depth]], spare[: wanted - 1])
            for level in range(depth + 1):
                bound += scores[candidates[level, tried[level] - 1]]
            if bound <= record:
                continue
        below = depth + 1
        for user in range(rates.shape[1]):
            missed[below, user] = missed[depth, user] * (1.0 - rates[candidates[depth, first], user])
        reached[below] = reached[depth] + gains[depth, first]
        tried[below], sizes[below] = 0, sizes[depth] - first - 1
        for position in range(sizes[below]):
            _insert(
                candidates[depth, first + 1 + position], rates, missed, candidates, gains, below, position
            )
        depth, work = below, work + sizes[below] * rates.shape[1]
    return True


@njit(cache=True, inline="always")
def _insert(
    site: int, rates: Floats, missed: Floats, candidates: Ints, gains: Floats, depth: int, position: int
) -> None:
    """Compute the reach that a site would add at `depth`, and insert it among that depth's candidates.

    They are sorted by falling gain, and there are `position` of them so far.
    """
    gain = 0.0
    for user in range(rates.shape[1]):
        gain += missed[depth, user] * rates[site, user]
    while position > 0 and gains[depth, position - 1] < gain:
        candidates[depth, position] = candidates[depth, position - 1]
        gains[depth, position] = gains[depth, position - 1]
        position -= 1
    candidates[depth, position], gains[depth, position] = site, gain


@njit(cache=True)
def _tangent(rates: Floats, chosen: Ints, scores: Floats) -> float:
    """Fill in each site's score under a linear upper bound on the reach, and return that bound's constant.

    The bound is the tangent 1 - exp(-w) <= 1 - p(1 + t) + pw, where p = exp(-t).
    """
    base = 0.0
    for site in range(len(rates)):
        scores[site] = 0.0
    for user in range(rates.shape[1]):
        total = 0.0
        for site in chosen:
            total = min(total - np.log1p(-rates[site, user]), 700.0)
        slope = np.exp(-total)
        base -= np.expm1(-total) + slope * total
        for site in range(len(rates)):
            # At 1 + t the tangent is 1 already, so a certain click needs no more.
            scores[site] += slope * min(-np.log1p(-rates[site, user]), 1.0 + total)
    return base


@njit(cache=True)
def _largest(scores: Floats, sites: Ints, kept: Floats) -> float:
    """Return the sum of the `len(kept)` largest scores among `sites`. `kept` is scratch space."""
    for place in range(len(kept)):
        kept[place] = 0.0
    total = 0.0
    for site in sites:
        score, place = scores[site], len(kept) - 1
        if score > kept[place]:
            total += score - kept[place]
            while place > 0 and kept[place - 1] < score:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = score
    return total
