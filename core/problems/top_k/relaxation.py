"""Top-k with an entropy term: maximise scores.z + Σ H(zᵢ) over 0 <= z <= 1 with Σ z = k.

The optimum is zᵢ = sigmoid(scoreᵢ - τ), with the threshold τ that makes the sum k. With sᵢ = zᵢ(1 - zᵢ), the
gradient of benefits.z is sᵢ(benefitᵢ - the s-weighted mean benefit of the items that share i's threshold).
A group at its limit has a higher threshold of its own, and "at most k" keeps τ from falling below 0.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit
from core.problems.side_constraints.limits import Limits

FAR = 50.0  # the sigmoid is 0 or 1 to double precision this far from its threshold


@njit(cache=True)
def relax_top(
    scores: Floats, benefits: Floats, offsets: Ints, counts: Floats, limits: Limits, at_most: bool
) -> tuple[Floats, Floats]:
    """Return the true benefit of the relaxed choice, (instances,), and its gradient in the scores, (items,)."""
    objective, gradient = np.zeros(len(counts)), np.zeros(len(scores))
    groups = len(limits.quota)
    for instance in range(len(counts)):
        free = np.empty(offsets[instance + 1] - offsets[instance], np.int64)
        wanted, room, size = counts[instance], limits.most[instance].copy(), 0
        for item in range(offsets[instance], offsets[instance + 1]):
            if limits.lower[item] > 0:
                objective[instance] += benefits[item]
                wanted -= 1
                room[limits.group[item]] -= 1
            elif limits.upper[item] > 0:
                free[size] = item
                size += 1
        free = free[:size]
        own, group = scores[free], limits.group[free]

        floors = np.full(groups, -np.inf)
        for g in range(groups - 1):
            members = own[group == g]
            floors[g] = _threshold(members, np.full(len(members), -np.inf), room[g])
        common = _threshold(own, floors[group], wanted)
        pinned = at_most and common < 0
        common = 0.0 if pinned else common

        blocks = np.empty(size, np.int64)  # the items of a block share a threshold
        mass, moment = np.zeros(groups + 1), np.zeros(groups + 1)
        for place, item in enumerate(free):
            floor = floors[group[place]]
            blocks[place] = group[place] if floor > common else groups
            z = _sigmoid(own[place] - max(floor, common))
            objective[instance] += z * benefits[item]
            gradient[item] = z * (1 - z)
            mass[blocks[place]] += gradient[item]
            moment[blocks[place]] += gradient[item] * benefits[item]
        if pinned:
            moment[groups] = 0.0  # the count does not bind, so raising one item lowers no other
        for place, item in enumerate(free):
            if gradient[item] > 0:
                gradient[item] *= benefits[item] - moment[blocks[place]] / mass[blocks[place]]
    return objective, gradient


@njit(cache=True)
def _threshold(scores: Floats, floors: Floats, total: float) -> float:
    """Return the τ at which Σ sigmoid(score - max(τ, floor)) is `total`, by Newton's method within a bracket.

    It is inf if `total` is 0 or less, and -inf if the sum cannot exceed `total`.
    """
    if total <= 0:
        return np.inf
    low, high, most = np.inf, -np.inf, 0.0
    for item in range(len(scores)):
        low, high = min(low, scores[item] - FAR), max(high, scores[item] + FAR)
        most += _sigmoid(scores[item] - floors[item])
    if most <= total + 1e-9:
        return -np.inf
    threshold = (low + high) / 2
    for _ in range(200):
        excess, slope = -total, 0.0
        for item in range(len(scores)):
            z = _sigmoid(scores[item] - max(threshold, floors[item]))
            excess += z
            slope += z * (1 - z) if threshold > floors[item] else 0.0
        if abs(excess) <= 1e-13 * total:
            break
        low, high = (threshold, high) if excess > 0 else (low, threshold)
        newton = threshold + excess / max(slope, 1e-300)
        threshold = newton if low < newton < high else (low + high) / 2
    return threshold


@njit(cache=True)
def _sigmoid(x: float) -> float:
    return 1 / (1 + np.exp(-x))
