"""The multilinear relaxation (Wilder, Dilkina and Tambe 2019): choose each site with a probability z.

    F(z, rates) = Σ over users of 1 - Π over sites of (1 - z rate),    0 <= z <= 1,    Σ z = budget

F peaks at a corner, where the derivative of z in the rates is 0. The LODL authors' code gets a direction out of
that by adding a ridge to the optimality conditions. Here F gets an entropy term, which keeps z inside, and the
steps of the ascent are differentiated one by one. So the gradient is exactly that of the value returned.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

STEPS = 12
DAMPING = 0.5  # full steps would swing between sites that reach the same users


def relaxed_reach(
    predicted: Floats, true: Floats, eligible: Floats, offsets: Ints, counts: Ints, smoothing: float
) -> tuple[Floats, Floats]:
    """Return the true reach of the relaxed decision, (instances,), and its gradient in the predicted rates.

    `predicted`, `true` and the gradient are (sites, users).
    """
    sites = np.flatnonzero(eligible)
    rates, slopes = _soft_clip(predicted[sites], smoothing)
    # A site's gain is a sum over users, so an error of `smoothing` in each rate moves it by this much.
    temperature = smoothing * np.sqrt(predicted.shape[1])
    reached, upstream = _forward_and_backward(
        rates, true[sites], np.searchsorted(sites, offsets), counts, temperature
    )
    gradient = np.zeros_like(predicted)
    gradient[sites] = slopes * upstream
    return reached, gradient


def _soft_clip(predicted: Floats, width: float) -> tuple[Floats, Floats]:
    """Squash predictions smoothly into (0, 1). Returns the results, and their derivatives in the predictions.

    A prediction far outside still has a slope, so training can correct it.
    """
    low, high = np.sqrt(predicted**2 + width**2), np.sqrt((predicted - 1.0) ** 2 + width**2)
    return (1.0 + low - high) / 2, (predicted / low - (predicted - 1.0) / high) / 2


@njit(cache=True)
def _forward_and_backward(
    rates: Floats, true: Floats, offsets: Ints, counts: Ints, temperature: float
) -> tuple[Floats, Floats]:
    reached, gradient = np.zeros(len(counts)), np.zeros(rates.shape)
    for instance, count in enumerate(counts):
        start, stop = offsets[instance], offsets[instance + 1]
        if count == stop - start:
            reached[instance] = _multilinear(np.ones(count), true[start:stop])[0]
        elif count > 0:
            path = _ascend(rates[start:stop], count, temperature)
            reached[instance], upstream = _multilinear(path[STEPS], true[start:stop])
            _backpropagate(path, rates[start:stop], upstream, temperature, gradient[start:stop])
    return reached, gradient


@njit(cache=True)
def _ascend(rates: Floats, count: int, temperature: float) -> Floats:
    """Maximise the reach F + temperature x entropy by mirror ascent, from equal probabilities.

    Returns the probabilities at each step, (STEPS + 1, sites).
    """
    path, logits = np.zeros((STEPS + 1, len(rates))), np.zeros(len(rates))
    shift = _normalise(logits, count, 0.0, path[0])
    for step in range(STEPS):
        for site, gain in enumerate(_multilinear(path[step], rates)[1]):
            logits[site] += DAMPING * (gain / temperature - logits[site])
        shift = _normalise(logits, count, shift, path[step + 1])
    return path


@njit(cache=True)
def _backpropagate(
    path: Floats, rates: Floats, upstream: Floats, temperature: float, gradient: Floats
) -> None:
    """Backpropagate through the steps of `_ascend`, and add the gradient in the rates to `gradient`.

    `path` is what `_ascend` returned, and `upstream` (sites,) is the gradient in its last probabilities.
    """
    gain_gradient = np.zeros(len(rates))
    for step in range(STEPS, 0, -1):
        moment, mass = 0.0, 1e-300
        for site, probability in enumerate(path[step]):
            moment += probability * (1.0 - probability) * upstream[site]
            mass += probability * (1.0 - probability)
        for site, probability in enumerate(path[step]):
            logit_gradient = probability * (1.0 - probability) * (upstream[site] - moment / mass)
            gain_gradient[site] = (1.0 - DAMPING) * gain_gradient[
                site
            ] + DAMPING / temperature * logit_gradient
        upstream = _backpropagate_gains(path[step - 1], rates, gain_gradient, gradient)


@njit(cache=True)
def _normalise(logits: Floats, count: int, shift: float, probabilities: Floats) -> float:
    """Find and return the shift at which sigmoid(logits - shift) sums to `count`.

    Those sigmoids are written to `probabilities`. It uses Newton's method in a bracket, starting from
    `shift`.
    """
    low, high = np.inf, -np.inf
    for logit in logits:
        low, high = min(low, logit - 40.0), max(high, logit + 40.0)
    for _ in range(200):
        if not low < shift < high:
            shift = (low + high) / 2
        excess, slope = -float(count), 1e-300
        for site, logit in enumerate(logits):
            probabilities[site] = 1.0 / (1.0 + np.exp(shift - logit))
            excess += probabilities[site]
            slope += probabilities[site] * (1.0 - probabilities[site])
        if abs(excess) < 1e-13 * count:
            break
        low, high = (shift, high) if excess > 0 else (low, shift)
        shift += excess / slope
    return shift


@njit(cache=True)
def _multilinear(probabilities: Floats, rates: Floats) -> tuple[float, Floats]:
    """Return the expected number of users who click if each site is chosen with its probability.

    Also returns the gradient in the probabilities, (sites,). Products from both ends avoid dividing by 0.
    """
    sites, users = rates.shape
    reached, gains, before = 0.0, np.zeros(sites), np.ones(sites + 1)
    for user in range(users):
        for site in range(sites):
            before[site + 1] = before[site] * (1.0 - probabilities[site] * rates[site, user])
        reached += 1.0 - before[-1]
        after = 1.0
        for site in range(sites - 1, -1, -1):
            gains[site] += rates[site, user] * before[site] * after
            after *= 1.0 - probabilities[site] * rates[site, user]
    return reached, gains


@njit(cache=True)
def _backpropagate_gains(probabilities: Floats, rates: Floats, weights: Floats, gradient: Floats) -> Floats:
    """Backpropagate `weights` (sites,) through the sites' gains, which are the second result of `_multilinear`.

    Returns the gradient of weights·gains in the probabilities, (sites,), and adds its gradient in the rates
    to `gradient`. weights·gains is a directional derivative of the reach, so each product carries its own
    derivative.
    """
    sites, users = rates.shape
    upstream, before, before_rate = np.zeros(sites), np.ones(sites + 1), np.zeros(sites + 1)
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
            upstream[site] += rate * others_rate
            gradient[site, user] += weights[site] * before[site] * after + probabilities[site] * others_rate
            miss = 1.0 - probabilities[site] * rate
            after, after_rate = after * miss, after_rate * miss - after * weights[site] * rate
    return upstream
