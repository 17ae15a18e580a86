"""The multilinear relaxation (Wilder, Dilkina and Tambe 2019): choose each site with a probability z.

    F(z, rates) = Σ over users of 1 - Π over sites of (1 - z rate),    0 <= z <= 1,    Σ z = budget

F peaks at a corner, where the derivative of z in the rates is 0. The LODL authors' code gets a direction out of
that by adding a ridge to the optimality conditions. Here F gets an entropy term, which keeps z inside, and the
steps of the ascent are differentiated one by one. So the gradient is exactly that of the value returned.
"""

import numpy as np
from numba import njit

from core.arrays import Floats, Ints

STEPS = 12
DAMPING = 0.5  # full steps would swing between sites that reach the same users


@njit(cache=True)
def relaxed_reach(
    predicted: Floats, true: Floats, eligible: Floats, offsets: Ints, counts: Ints, smoothing: float
) -> tuple[Floats, Floats]:
    """predicted, true (sites, users) -> the true reach (instances,), and its gradient (sites, users)."""
    reached, gradient = np.zeros(len(counts)), np.zeros_like(predicted)
    # A site's gain is a sum over users, so an error of `smoothing` in each rate moves it by this much.
    temperature = smoothing * np.sqrt(predicted.shape[1])
    for instance, count in enumerate(counts):
        sites = offsets[instance] + np.flatnonzero(eligible[offsets[instance] : offsets[instance + 1]])
        if count == 0 or count == len(sites):
            reached[instance] = _multilinear(np.full(len(sites), 1.0 if count else 0.0), true[sites])[0]
            continue
        rates, slopes = _soft_clip(predicted[sites], smoothing)
        path = _ascend(rates, count, temperature)
        reached[instance], pull = _multilinear(path[-1], true[sites])
        gradient[sites] = slopes * _descend(path, rates, pull, temperature)
    return reached, gradient


@njit(cache=True)
def _soft_clip(predicted: Floats, width: float) -> tuple[Floats, Floats]:
    """Rates within (0, 1) and their slopes. The hyperbola's long tails let a stray prediction find its way back."""
    low, high = np.hypot(predicted, width), np.hypot(predicted - 1.0, width)
    return (1.0 + low - high) / 2, (predicted / low - (predicted - 1.0) / high) / 2


@njit(cache=True)
def _ascend(rates: Floats, count: int, temperature: float) -> Floats:
    """(STEPS + 1, sites) Mirror ascent on F + temperature x entropy, from equal probabilities."""
    path = np.full((STEPS + 1, len(rates)), count / len(rates))
    logits = np.zeros(len(rates))
    for step in range(STEPS):
        logits += DAMPING * (_multilinear(path[step], rates)[1] / temperature - logits)
        path[step + 1] = _probabilities(logits, count)
    return path


@njit(cache=True)
def _descend(path: Floats, rates: Floats, pull: Floats, temperature: float) -> Floats:
    """Carry a gradient in the last probabilities back along the path, to the rates."""
    gradient, logit_pull = np.zeros_like(rates), np.zeros(len(rates))
    for step in range(STEPS, 0, -1):
        spread = path[step] * (1.0 - path[step])
        logit_pull += spread * (pull - (spread * pull).sum() / max(spread.sum(), 1e-300))
        pull = _pull_through_gains(path[step - 1], rates, logit_pull * (DAMPING / temperature), gradient)
        logit_pull *= 1.0 - DAMPING
    return gradient


@njit(cache=True)
def _probabilities(logits: Floats, count: int) -> Floats:
    """sigmoid(logits - shift), with the shift that makes the sum `count`: Newton's method inside a bracket."""
    ranked = np.sort(logits)
    low, high = ranked[0] - 40.0, ranked[-1] + 40.0
    shift = (ranked[-count] + ranked[-count - 1]) / 2
    probabilities = np.empty(len(logits))
    for _ in range(100):
        excess, slope = -float(count), 1e-300
        for site in range(len(logits)):
            probabilities[site] = 1.0 / (1.0 + np.exp(shift - logits[site]))
            excess += probabilities[site]
            slope += probabilities[site] * (1.0 - probabilities[site])
        if abs(excess) < 1e-13 * count:
            break
        low, high = (shift, high) if excess > 0 else (low, shift)
        shift += excess / slope
        if not low < shift < high:
            shift = (low + high) / 2
    return probabilities


@njit(cache=True)
def _multilinear(probabilities: Floats, rates: Floats) -> tuple[float, Floats]:
    """F and its gradient in z, the sites' gains. Products from both ends avoid dividing by a factor of 0."""
    sites, users = rates.shape
    reached, gains, before = 0.0, np.zeros(sites), np.ones(sites + 1)
    for user in range(users):
        for site in range(sites):
            before[site + 1] = before[site] * (1.0 - probabilities[site] * rates[site, user])
        reached += 1.0 - before[sites]
        after = 1.0
        for site in range(sites - 1, -1, -1):
            gains[site] += rates[site, user] * before[site] * after
            after *= 1.0 - probabilities[site] * rates[site, user]
    return reached, gains


@njit(cache=True)
def _pull_through_gains(probabilities: Floats, rates: Floats, weights: Floats, gradient: Floats) -> Floats:
    """The derivative of weights.gains in z. Its derivative in the rates is added to `gradient`.

    weights.gains is the rate at which F changes as z moves along `weights`, so each product carries its own rate.
    """
    sites, users = rates.shape
    pull, before, before_rate = np.zeros(sites), np.ones(sites + 1), np.zeros(sites + 1)
    for user in range(users):
        for site in range(sites):
            rate = rates[site, user]
            miss = 1.0 - probabilities[site] * rate
            before[site + 1] = before[site] * miss
            before_rate[site + 1] = before_rate[site] * miss - before[site] * weights[site] * rate
        after, after_rate = 1.0, 0.0
        for site in range(sites - 1, -1, -1):
            rate = rates[site, user]
            others_rate = before_rate[site] * after + before[site] * after_rate
            pull[site] += rate * others_rate
            gradient[site, user] += weights[site] * before[site] * after + probabilities[site] * others_rate
            miss = 1.0 - probabilities[site] * rate
            after, after_rate = after * miss, after_rate * miss - after * weights[site] * rate
    return pull
