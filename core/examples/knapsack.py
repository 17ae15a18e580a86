"""The SFGE paper's knapsack: the weights are unknown, and what does not fit is discarded at a penalty."""

import numpy as np
import pandas as pd

from core.examples.example import Example
from core.examples.polynomial import DEGREE, NOISE, draw_inputs, draw_targets, numbered
from core.examples.settings import Items, SfgePolynomial

CAPACITY_SHARE = 0.25  # of an instance's total true weight. The paper gives no capacity

DATA = {"features": "features.csv", "targets": "weights.csv", "items": "items.csv", "exclude": ["capacity"]}
PROBLEM = {"template": "knapsack", "values": "value", "capacity": "capacity", "predict": ["weights"]}


class KnapsackSettings(SfgePolynomial):
    items: Items = 50


def generate(
    items: int = 50, seed: int = 0, instances: int = 1_000, degree: int = DEGREE, noise: float = NOISE
) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    inputs = draw_inputs(instances, rng)
    weights = numbered(draw_targets(inputs, items, rng, degree, noise).round(5), "item_")
    capacity = (CAPACITY_SHARE * weights.sum(axis=1)).round(5)
    return {
        "features.csv": numbered(inputs, "x").assign(capacity=capacity),
        "weights.csv": weights,
        "items.csv": pd.DataFrame({"item": weights.columns, "value": rng.uniform(size=items).round(5)}),
    }


EXAMPLE = Example(
    title="Pack a knapsack with unknown weights",
    summary=(
        "Simulated data: choose among 50 items before their weights are known, and pay a penalty for each "
        "one that then has to be left behind."
    ),
    credit="Generated as in Silvestri et al. (2023), with a capacity of a quarter of the total weight.",
    study={
        "name": "Knapsack with unknown weights",
        "seeds": 3,
        "data": DATA,
        "problem": PROBLEM,
        "sweep": {"penalty": [1, 5, 10]},
        "methods": [{"name": "pfl"}, {"name": "margin"}, {"name": "sfge"}],
    },
    data=generate,
    settings=KnapsackSettings,
)
