import numpy as np

from core.problems.advertising import Advertising
from tests.core.problems.cases import Case, batch


def campaigns(rng, sizes, users=4, restricted=False):
    """Some rates are exactly 0 or 1, and some budgets are 0 or pay for every site."""
    sites = sum(sizes)
    rates = np.clip(rng.uniform(-0.4, 1.05, (sites, users)), 0, 1)
    eligible = {"eligible": (rng.random(sites) < 0.7) * 1.0} if restricted else {}
    budgets = rng.integers(0, 5, len(sizes)) * 1.0
    return batch(sizes, per_instance={"budget": budgets}, click_rates=rates, **eligible)


def cases(rng):
    yield Case(Advertising(budget="budget"), campaigns(rng, [5, 1, 6, 5]))
    yield Case(Advertising(budget="budget", eligible="eligible"), campaigns(rng, [6, 3, 6], restricted=True))
