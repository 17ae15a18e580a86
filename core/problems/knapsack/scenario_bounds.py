"""Bounds and good choices for the knapsack over scenarios, by dual decomposition (Carøe and Schultz 1999).

Let each scenario choose for itself, with a Lagrange multiplier per item that sums to zero over the scenarios. Each is
then a plain knapsack, and their optima add up to a bound on any common choice. Subgradient steps move the multipliers
until the scenarios agree.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.jit import njit
from core.problems.knapsack.kernel import Workspace, pack

MEMORY = 0.7  # the share of the last direction that is kept: it damps the zigzag of plain subgradients


class Scenarios(NamedTuple):
    """One knapsack's numbers under each scenario.

    A chosen item brings `worth` as if it were discarded, and `saved` on top where it is kept.
    """

    worth: Floats  # (scenarios, items)
    saved: Floats
    weights: Floats
    capacities: Floats  # (scenarios,)


@njit(cache=True)
def relaxed(
    scenarios: Scenarios,
    lower: Floats,
    upper: Floats,
    multipliers: Floats,
    choices: Floats,
    workspace: Workspace,
) -> float:
    """Return the Lagrangian upper bound, in which each scenario chooses its own items, or NaN if one was too hard.

    Those choices are written to `choices`, (scenarios, items). `lower` and `upper` (items,) fix items in or
    out.
    """
    worth, saved, weights, capacities = scenarios
    bound, values, kept = 0.0, np.empty(len(lower)), np.empty(len(lower))
    for s in range(len(capacities)):
        for i in range(len(lower)):
            gain = worth[s, i] + multipliers[s, i]
            choices[s, i] = upper[i] if gain > 0 else lower[i]
            bound += choices[s, i] * gain
            values[i], kept[i] = saved[s, i] + (1 - choices[s, i]) * gain, 0.0
        if not pack(values, weights[s], capacities[s], upper, kept, workspace):
            return np.nan
        for i in range(len(lower)):
            bound += kept[i] * values[i]
            choices[s, i] = max(choices[s, i], kept[i])
    return bound


@njit(cache=True)
def achieved(scenarios: Scenarios, choice: Floats, workspace: Workspace) -> float:
    return relaxed(
        scenarios, choice, choice, np.zeros_like(scenarios.worth), np.empty_like(scenarios.worth), workspace
    )


@njit(cache=True)
def tighten(
    scenarios: Scenarios,
    lower: Floats,
    upper: Floats,
    multipliers: Floats,
    goal: float,
    steps: int,
    workspace: Workspace,
) -> tuple[float, Floats]:
    """Lower the Lagrangian bound towards `goal` by subgradient steps, leaving the best `multipliers` in place.

    Returns the lowest bound, or NaN if a knapsack was too hard, and a moving average of the share of the
    scenarios that chose each item, (items,).
    """
    count, items = multipliers.shape
    trial, choices, direction = multipliers.copy(), np.empty_like(multipliers), np.zeros_like(multipliers)
    shares, lowest, stride, stalled = np.zeros(items), np.inf, 1.0, 0
    for step in range(steps):
        bound = relaxed(scenarios, lower, upper, trial, choices, workspace)
        if np.isnan(bound):
            return bound, shares
        stalled = 0 if bound < lowest else stalled + 1
        if stalled == 5:
            stride, stalled = stride * 0.7, 0
        length, agreed = 0.0, True
        for i in range(items):
            share = 0.0
            for s in range(count):
                share += choices[s, i]
            share /= count
            agreed &= share == 0 or share == 1
            shares[i] += (share - shares[i]) * max(1 / (step + 1), 0.1)
            for s in range(count):
                multipliers[s, i] = trial[s, i] if bound < lowest else multipliers[s, i]
                direction[s, i] = MEMORY * direction[s, i] + choices[s, i] - share
                length += direction[s, i] ** 2
        lowest = min(lowest, bound)
        if agreed:
            return lowest, choices[0].copy()
        if lowest <= goal or length == 0:
            break
        size = stride * 1.5 * (bound - goal) / length
        for s in range(count):
            for i in range(items):
                trial[s, i] -= size * direction[s, i]
    return lowest, shares
