"""Regression in which most weights are expected to be near 0, and a few may be large.

Each weight has a Student's t prior, whose scale it shares with its group. The scales are learned from the data by
expectation maximisation (empirical Bayes), so there is no penalty to tune.
"""

import numpy as np

from core.arrays import Floats, Ints

FREEDOM = 2.0  # of the t distribution
FIRST_VARIANCE, FREE_VARIANCE = 0.01, 10.0
WORK, MOST_ROUNDS = 1e9, 60  # a round takes about the cube of the number of weights


def posterior_mean(precision: Floats, pull: Floats, groups: Ints) -> Floats:
    """Return the weights w, for a log-likelihood of w·pull - w·precision·w / 2.

    `groups` is (weights,). Those in group -1, such as intercepts, are hardly held back.
    """
    from scipy.linalg import cho_factor, cho_solve

    held = groups >= 0
    variances, own = np.where(held, FIRST_VARIANCE, FREE_VARIANCE), groups[held]
    for _ in range(int(np.clip(WORK / len(pull) ** 3, 2, MOST_ROUNDS))):
        factor = cho_factor(precision + np.diag(1 / variances), check_finite=False)
        covariance = cho_solve(factor, np.eye(len(pull)), check_finite=False)
        weights = covariance @ pull
        scales = np.bincount(own) / np.bincount(own, 1 / variances[held]).clip(1e-300)
        variances[held] = (FREEDOM * scales[own] + (weights**2 + covariance.diagonal())[held]) / (FREEDOM + 1)
    return weights
