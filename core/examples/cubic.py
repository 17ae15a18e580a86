"""The LODL talk's first domain: a straight line has to pick the best of 50 points on a cubic."""

from typing import Any

import numpy as np
import pandas as pd

from core.examples.example import LODL_CREDIT, Example
from core.examples.settings import Parts, Test, Train

ITEMS = 50
TABLES: dict[str, Any] = {
    "data": {"features": "cubic.csv", "instance": "round", "item": "option"},
    "split": {"kind": "column", "column": "part"},
    "problem": {"template": "top_k", "benefits": "benefit", "k": 1},
}


class CubicSettings(Parts):
    validation_share = 1.0

    train: Train = 200
    test: Test = 400


def generate(seed: int = 0, sizes: tuple[int, int, int] = (200, 200, 400)) -> dict[str, pd.DataFrame]:
    """Simulate the example's tables. `sizes` counts the instances for training, validation and test."""
    count = sum(sizes)
    x = np.random.default_rng(seed).uniform(-1, 1, count * ITEMS).round(5)
    table = {
        "round": np.arange(1, count + 1).repeat(ITEMS),
        "option": np.tile(np.arange(1, ITEMS + 1), count),
        "part": np.repeat(["train", "validation", "test"], sizes).repeat(ITEMS),
        "x": x,
        "benefit": (10 * (x**3 - 0.65 * x)).round(6),
    }
    return {"cubic.csv": pd.DataFrame(table)}


EXAMPLE = Example(
    title="When the best fit picks the worst option",
    summary=(
        "Simulated data: pick one of 50 options whose benefit is a cubic in one input. The straight line "
        "of least error slopes the wrong way, and a line trained for the decision does not."
    ),
    credit=LODL_CREDIT,
    study={
        "name": "Best of 50 on a cubic (simulated)",
        "seeds": 3,
        **TABLES,
        "methods": [{"name": "pfl"}, {"name": "lodl"}, {"name": "sfge"}],
    },
    data=generate,
    settings=CubicSettings,
)
