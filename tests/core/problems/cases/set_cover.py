import numpy as np
import pandas as pd

from core.problems.set_cover import SetCover
from core.problems.template import Setup
from core.tables import Files
from tests.core.problems.cases import Case, batch


def cover(coverage, costs, demands, columns=None, per_item=None, **keys):
    """For coverage (products, sets) and demands (instances, products)."""
    products = tuple(f"p{product}" for product in range(len(coverage)))
    table = {"set": [f"s{j}" for j in range(len(costs))], "cost": costs} | dict(
        zip(products, coverage, strict=True)
    )
    setup = Setup(items=products, files=Files(contents={"sets.csv": pd.DataFrame(table | (columns or {}))}))
    parameters = batch([len(products)] * len(demands), demands=np.ravel(demands), **per_item or {})
    return Case(SetCover(sets="sets.csv", **keys), parameters, setup)


def cases(rng):
    pairs = np.array([[p in (a, b) for a in range(5) for b in range(a)] for p in range(5)], dtype=float)
    yield cover(pairs, np.ones(10), rng.poisson(3, (5, 5)))  # odd cycles, whose relaxation is fractional
    yield cover(pairs, rng.uniform(1, 2, 10) * 1e-9, rng.uniform(0, 9, (4, 5)), penalty=1)
    yield cover(pairs * rng.uniform(1, 3, (5, 10)) * 1e9, rng.uniform(1, 2, 10), rng.uniform(0, 9e9, (4, 5)))
    columns = {
        "ok": [0] + [1] * 9,
        "min": [1, 1] + [0] * 8,
        "max": rng.integers(1, 4, 10),
        "supplier": ["A", "b"] * 5,
    }
    yield cover(
        pairs * rng.integers(0, 4, (5, 10)),
        rng.integers(0, 6, 10),
        rng.poisson(5, (5, 5)),
        columns,
        {"shortage_cost": rng.integers(0, 9, 25)},
        shortage_cost="s",
        eligible="ok",
        least="min",
        most="max",
        groups="supplier",
        group_limits={"a": 2},
    )
