import numpy as np

from core.problems.portfolio import Portfolio
from tests.core.problems.cases import Case, batch


def market(rng, days, stocks, aversion, most=None):
    """Returns with a common factor. With `most`, the first stock is also ruled out on some days."""
    returns = rng.normal(0, 0.01, (days, 1)) + rng.normal(0, 0.02, (days, stocks))
    limits = {}
    if most is not None:
        eligible = np.ones((days, stocks))
        eligible[:, 0] = rng.random(days) < 0.5
        limits = {"most": np.full(days * stocks, most), "eligible": eligible.ravel()}
    per_instance = {"risk_aversion": np.full(days, float(aversion))}
    return batch([stocks] * days, per_instance=per_instance, returns=returns.ravel(), **limits)


def cases(rng):
    yield Case(Portfolio(risk="correlation"), market(rng, 6, 8, 0.1))
    yield Case(Portfolio(risk_aversion=30, most=0.25, eligible="eligible"), market(rng, 6, 7, 30, most=0.25))
    yield Case(Portfolio(risk_aversion=0, most=0.4, eligible="eligible"), market(rng, 4, 5, 0, most=0.4))
