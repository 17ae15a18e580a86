"""The matrix Q of the risk term, from past returns (periods, stocks)."""

import numpy as np

from core.arrays import Floats


def covariance(returns: Floats) -> Floats:
    """Estimate the covariance.

    It is shrunk towards equal, independent risks (Ledoit and Wolf 2004), so that few periods suffice.
    """
    from sklearn.covariance import ledoit_wolf

    shrunk = ledoit_wolf(returns)[0] if len(returns) > 1 else np.zeros((returns.shape[1],) * 2)
    # The shrinkage can come out as 0, and the optimum is unique only if Q is positive definite.
    return shrunk + 1e-9 * np.diag(shrunk).mean() * np.eye(len(shrunk))


def correlation(returns: Floats) -> Floats:
    """Return the correlation matrix plus 0.1 I, as in the LODL experiments.

    A stock that never moves correlates with no other.
    """
    moves = np.ptp(returns, axis=0) > 0
    centred = (returns - returns.mean(axis=0)) * moves
    units = centred / np.where(moves, np.linalg.norm(centred, axis=0), 1.0)
    matrix = units.T @ units
    np.fill_diagonal(matrix, 1.1)
    return matrix
