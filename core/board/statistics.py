"""Mean ranks and ratios over many studies, and which differences are proven.

A case is one study under one setting. Each row of the board counts once, and its cases share that weight. Cases on
the same data form one sample, and only samples count as independent. The ranks and the ratios each get half of the
5% chance of a false claim, so that all the claims of a board hold together.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.evaluation.interval import ERROR_RATE, critical_t

WIDEST_RATIO = 100.0  # a regret of 0 in one row must not decide the mean of all
FEWEST_SAMPLES = 3  # for an interval
_LONE = -1
_TIE = 1e-9  # losses closer than this share are equal


@dataclass(frozen=True)
class Cases:
    """The row of the board and the sample of each case, as numbers from 0. Both are (cases,)."""

    rows: Ints
    samples: Ints

    def weights(self, counted: Bools) -> Floats:
        """Return the weights of the `counted` cases. They sum to 1, and every row gets the same."""
        rows = self.rows[counted]
        return 1 / np.bincount(rows)[rows] / len(np.unique(rows))


def shares_lost(cases: Cases, losses: Floats) -> Floats:
    """Return the share of the cases that each method loses to each other one, (methods, methods). A tie is half a loss.

    `losses` is (cases, methods), with infinity for a failure and NaN for a gap. Two methods are compared only where
    both have a loss, so a gap is no win and no loss. Without gaps, 1 plus a row's sum is the usual mean rank.
    """
    shares = np.zeros((losses.shape[1],) * 2)
    for first, second in combinations(range(len(shares)), 2):
        met, signs = _duel(losses[:, first], losses[:, second])
        shares[first, second] = (1 + cases.weights(met) @ signs) / 2
        shares[second, first] = 1 - shares[first, second]
    return shares


def proven_pairs(cases: Cases, losses: Floats, ranks: Floats) -> list[tuple[int, int]]:
    """Return the pairs of methods (better, worse) whose order in `ranks` is proven.

    Each pair gets an exact sign test with one vote per sample, and Holm's correction allows for their number.
    """
    from scipy.special import bdtr

    tests = []
    for better, worse in combinations(np.argsort(ranks, kind="stable").tolist(), 2):
        met, signs = _duel(losses[:, better], losses[:, worse])
        votes = np.bincount(cases.samples[met], signs)
        lost, cast = int((votes > 0).sum()), np.count_nonzero(votes)
        tests.append((2 * bdtr(lost, cast, 0.5) if cast else 1.0, better, worse))
    proven = []
    for number, (chance, better, worse) in enumerate(sorted(tests)):
        if chance > ERROR_RATE / 2 / (len(tests) - number):
            break
        proven.append((better, worse))
    return proven


def ratio_of_means(ours: float, theirs: float) -> float:
    """Divide one mean regret by another, within a factor of WIDEST_RATIO. Two regrets of 0 are equal."""
    if ours == theirs:
        return 1.0
    return max(ours, theirs / WIDEST_RATIO) / max(theirs, ours / WIDEST_RATIO)


def mean_ratio(
    cases: Cases, ours: Floats, baseline: Floats, rivals: int
) -> tuple[float | None, float | None, float | None]:
    """Return the geometric mean over the rows of a method's mean regret over the baseline's, and its interval.

    The regrets are (cases,), and only cases where both are finite count. The interval is a t interval on the
    logarithm, from the spread between the samples. It widens with the number of `rivals` (Bonferroni).
    """
    met = np.isfinite(ours) & np.isfinite(baseline)
    if not met.any():
        return None, None, None
    ours, baseline, rows, weights = ours[met], baseline[met], cases.rows[met], cases.weights(met)
    logs = np.empty(len(rows))  # by the delta method, so that their mean in a row is the log of its ratio
    for row in np.unique(rows):
        own = rows == row
        ratio = ratio_of_means(ours[own].mean(), baseline[own].mean())
        is_capped = math.isclose(max(ratio, 1 / ratio), WIDEST_RATIO)
        logs[own] = math.log(ratio) + (0 if is_capped else _over_mean(ours[own]) - _over_mean(baseline[own]))
    centre, samples = float(weights @ logs), np.unique(cases.samples[met], return_inverse=True)[1]
    if samples.max() + 1 < FEWEST_SAMPLES:
        return math.exp(centre), None, None
    shares, strata = np.bincount(samples, weights).astype(float), _strata(rows, samples)
    error, freedom = _error(np.bincount(samples, weights * logs) / shares, shares, strata)
    margin, widest = error * critical_t(freedom, ERROR_RATE / 4 / rivals), math.log(WIDEST_RATIO)
    return math.exp(centre), math.exp(max(centre - margin, -widest)), math.exp(min(centre + margin, widest))


def _strata(rows: Ints, samples: Ints) -> Ints:
    """Return a number for each sample, (samples,), which the draws of one problem share. A lone sample gets _LONE."""
    strata = np.arange(samples.max() + 1)
    for row in np.unique(rows):
        linked = strata[samples[rows == row]]
        strata[np.isin(strata, linked)] = linked.min()
    return np.where(np.bincount(strata)[strata] == 1, _LONE, strata)


def _error(values: Floats, shares: Floats, strata: Ints) -> tuple[float, float]:
    """Return the standard error of the samples' weighted mean, and its degrees of freedom (Welch and Satterthwaite).

    A problem's draws give their own spread. Problems with one draw have none, so they give the spread between them
    or, if they are the minority, their whole distance from 0. Either can only overstate the noise.
    """
    variances, freedoms = np.empty((2, len(np.unique(strata))))
    for number, stratum in enumerate(np.unique(strata)):
        own, weights = values[strata == stratum], shares[strata == stratum]
        if stratum == _LONE and 2 * len(own) < len(values):
            variances[number], freedoms[number] = ((weights * own) ** 2).sum(), len(values) - 1
        else:
            within = weights / weights.sum()
            variances[number] = ((weights * (own - within @ own)) ** 2 / (1 - within)).sum()
            freedoms[number] = max(1 / (within @ within) - 1, 1)
    total = float(variances.sum())
    return math.sqrt(total), 1 / float(((variances / total) ** 2 / freedoms).sum()) if total else 1.0


def _duel(ours: Floats, theirs: Floats) -> tuple[Bools, Floats]:
    """Return the cases in which two methods met, and for each of those 1 if ours lost, -1 if it won and 0 for a tie."""
    met = ~(np.isnan(ours) | np.isnan(theirs))
    ours, theirs = ours[met], theirs[met]
    return met, np.where(np.isclose(ours, theirs, rtol=_TIE, atol=0), 0.0, np.where(ours > theirs, 1.0, -1.0))


def _over_mean(regrets: Floats) -> Floats:
    return regrets / regrets.mean() if regrets.any() else np.ones(len(regrets))
