"""The SFGE paper's weighted set multi-cover: buy sets before the demand is known, and pay for shortages."""

import numpy as np
import pandas as pd
from pydantic import Field

from core.arrays import Ints
from core.examples.example import Example
from core.examples.polynomial import DEGREE, NOISE, draw_inputs, draw_targets, numbered
from core.examples.settings import SfgePolynomial

DENSITY = 0.02
RATE = 3.5**DEGREE  # the authors' code does not divide by this, so demands are in the hundreds

DATA = {"features": "features.csv", "targets": "demands.csv"}
PROBLEM = {"template": "set_cover", "sets": "sets.csv"}


class CoverSettings(SfgePolynomial):
    products: int = Field(5, ge=1, le=100, description="The products in demand.")
    sets: int = Field(25, ge=2, le=1_000, description="The bundles on offer.")


def generate(
    products: int = 5,
    sets: int = 25,
    seed: int = 0,
    instances: int = 1_000,
    degree: int = DEGREE,
    noise: float = NOISE,
) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    inputs = draw_inputs(instances, rng)
    demands = rng.poisson(RATE * draw_targets(inputs, products, rng, degree, noise))
    offers = pd.DataFrame(
        {"set": [f"set_{number + 1}" for number in range(sets)], "cost": rng.uniform(1, 100, sets).round(2)}
    )
    return {
        "features.csv": numbered(inputs, "x"),
        "demands.csv": numbered(demands, "product_"),
        "sets.csv": offers.join(numbered(_draw_cover(products, sets, rng), "product_")),
    }


def _draw_cover(products: int, sets: int, rng: np.random.Generator) -> Ints:
    """Draw a sparse 0/1 matrix (sets, products) of which set covers which product.

    Each product is in two sets or more, and no set is empty.
    """
    cover = rng.random((sets, products)) < DENSITY
    for product in range(products):
        lacking = max(0, 2 - cover[:, product].sum())
        cover[rng.choice(np.flatnonzero(~cover[:, product]), lacking, replace=False), product] = True
    empty = np.flatnonzero(~cover.any(axis=1))
    cover[empty, rng.integers(products, size=len(empty))] = True
    return cover.astype(int)


EXAMPLE = Example(
    title="Cover an uncertain demand",
    summary=(
        "Simulated data: buy from 25 bundles before the demand for 5 products is known, and pay a penalty "
        "for each unit that is left short."
    ),
    credit="Generated as in Silvestri et al. (2023).",
    study={
        "name": "Set cover with unknown demands",
        "seeds": 3,
        "data": DATA,
        "problem": PROBLEM | {"penalty": 10},
        "methods": [{"name": "mle"}, {"name": "sfge"}, {"name": "saa"}],
    },
    data=generate,
    settings=CoverSettings,
)
