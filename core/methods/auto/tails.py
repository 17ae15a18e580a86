"""Capping a heavy tail, so that a few huge values do not decide a fit."""

import numpy as np

from core.arrays import Floats

QUANTILE = 0.99  # of the values above 0, since most of a rare count may be 0
HEAVY = 3.0  # a tail is heavy if its largest value is this many times that quantile


def capped(targets: Floats) -> Floats:
    """Return amounts (rows, outputs) with a heavy upper tail cut off.

    Targets with values below 0 are unchanged. Among a trial's scores, the few large ones hold all the evidence.
    """
    if targets.min() < 0 or not targets.any(axis=0).all():
        return targets
    caps = np.array([np.quantile(own[own > 0], QUANTILE) for own in targets.T])
    return np.where(targets.max(axis=0) > HEAVY * caps, np.minimum(targets, caps), targets)
