"""How much each candidate counts in the blend.

Regret is what matters, but it is noisy, and the least of many regrets is partly luck. So the weights start from a
standard blend, and move towards those of least regret only as far as their lead is proven.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, sums
from core.data.task import Task
from core.methods.auto.tails import capped

STEPS, FINALISTS = 8, 4  # of greedy selection, and the candidates of least regret that it chooses among
CONVINCING = 2.0  # standard errors by which a blend must lead the standard one to replace it altogether
PLAUSIBLE = (
    1.5  # a candidate that is this many standard errors behind the best gets 61% of the best one's weight
)
# With a safe side, the standard blend has the first that was trained of each group. Weighted sums and trees err
# differently, so their mean is seldom far from the best.
WITH_MARGINS = (("linear margin", "linear"), ("ratio trees", "trees margin", "trees"))
# With none, it is the most accurate blend of these.
FORECASTS = ("linear", "simple", "item means", "log-linear", "forest", "random trees")


def blend_weights(task: Task, names: Sequence[str], predictions: Floats, regrets: Floats) -> Floats:
    """(candidates,) The weights of the candidates with these `names`, which add up to 1.

    Their out-of-fold `predictions` are (candidates, rows, outputs), and their `regrets` (candidates, instances).
    """
    if "lasting" in names:
        return from_lasting(task, predictions, 1.0 * np.isin(names, "lasting"))
    forecasts = np.isin(names, FORECASTS)
    if task.instances.has_safe_side or not forecasts.any():
        finalists, found = regrets.mean(axis=1).argsort(kind="stable")[:FINALISTS], np.zeros(len(names))
        found[finalists] = greedy_weights(task, predictions[finalists])
        return cautious_weights(task, predictions, standard_weights(names), found)
    standard = np.zeros(len(names))
    standard[forecasts] = stacked_weights(task, predictions[forecasts])
    return cautious_weights(task, predictions, standard, plausible_weights(regrets))


def standard_weights(names: Sequence[str]) -> Floats:
    """(names,) Equal weights for the first of these names in each group of `WITH_MARGINS`, or else for all of them."""
    members = [next((name for name in group if name in names), None) for group in WITH_MARGINS]
    weights = np.array([name in members or not any(members) for name in names])
    return weights / weights.sum()


def stacked_weights(task: Task, predictions: Floats) -> Floats:
    """(candidates,) The weights of least squared error that are not below 0 and add up to 1 (Breiman 1996)."""
    from scipy.optimize import nnls

    errors = _errors(task, predictions).reshape(len(predictions), -1)
    gram = errors @ errors.T
    root = np.linalg.cholesky(gram / (gram.diagonal().mean() or 1.0) + 1e-9 * np.eye(len(gram)))
    # This minimises w'Gw - 2 sum(w), whose solution is a multiple of that under sum(w) = 1.
    weights = nnls(root.T, np.linalg.solve(root, np.ones(len(gram))))[0]
    return weights / weights.sum()


def from_lasting(task: Task, predictions: Floats, standard: Floats) -> Floats:
    """(candidates,) Weights that leave the `standard` ones as far as a stacked blend proves more accurate.

    A log's scores are too noisy for regret to tell lists apart.
    """
    found, errors = stacked_weights(task, predictions), _errors(task, predictions)
    before, after = (np.square(np.tensordot(one, errors, 1)).sum(axis=1) for one in (standard, found))
    return standard + _proven_share(sums(before - after, task.features.offsets)) * (found - standard)


def plausible_weights(regrets: Floats) -> Floats:
    """(candidates,) Weights that fall with the standard errors by which each candidate is behind the best one."""
    behind = regrets - regrets[regrets.mean(axis=1).argmin()]
    noise = PLAUSIBLE * behind.std(axis=1) / np.sqrt(behind.shape[1])
    weights = np.exp(-0.5 * (behind.mean(axis=1) / noise.clip(1e-12 * regrets.max() or 1.0)) ** 2)
    weights[weights < 0.05] = 0.0  # so that a hopeless candidate is not stored
    return weights / weights.sum()


def greedy_weights(task: Task, predictions: Floats) -> Floats:
    """(candidates,) Blend weights by greedy ensemble selection (Caruana et al. 2004).

    Each step adds the candidate that most lowers the blend's regret. `predictions` is (candidates, rows, outputs).
    """
    counts, best, least = np.zeros(len(predictions)), np.zeros(len(predictions)), np.inf
    for step in range(1, STEPS + 1):
        total = np.tensordot(counts, predictions, 1)
        regrets = [task.regret((total + one) / step).mean() for one in predictions]
        counts[np.argmin(regrets)] += 1
        if min(regrets) < least:
            best, least = counts / step, min(regrets)
    return best


def cautious_weights(task: Task, predictions: Floats, standard: Floats, found: Floats) -> Floats:
    """Return blend weights, (candidates,), between the default ones, `standard`, and the fitted ones, `found`.

    They are `standard` if `found` has no less regret, and reach `found` at a lead of `CONVINCING` standard errors.
    """
    before, after = (task.regret(np.tensordot(weights, predictions, 1)) for weights in (standard, found))
    return standard + _proven_share(before - after) * (found - standard)


def _proven_share(gains: Floats) -> float:
    noise = CONVINCING * gains.std() / np.sqrt(len(gains))
    return float(np.clip(gains.mean() / noise, 0, 1)) if noise else float(gains.mean() > 0)


def _errors(task: Task, predictions: Floats) -> Floats:
    """Return the errors, less what all the items of an instance share, since that seldom changes which are chosen."""
    errors, features = predictions - capped(task.targets), task.features
    if (sizes := np.diff(features.offsets)).max() > 1:
        errors -= (sums(errors, features.offsets, axis=1) / sizes[:, None])[:, features.owners]
    return errors
