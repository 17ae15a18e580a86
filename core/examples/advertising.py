"""The LODL talk's second domain: advertise on two of five sites so that most users click at least once."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from core.examples.example import LODL_CREDIT, Example
from core.examples.settings import Parts, Test, Train

SITES, USERS = 5, 10
VISITED = 0.4  # the chance that a user goes to a site at all
RATES = [f"user_{user}" for user in range(1, USERS + 1)]
PREDICTOR = {"name": "mlp", "hidden": [500]}
TABLES: dict[str, Any] = {
    "data": {"features": "sites.csv", "instance": "campaign", "item": "site"},
    "split": {"kind": "column", "column": "part"},
    "problem": {"template": "advertising", "click_rates": RATES, "budget": 2},
}


class AdvertisingSettings(Parts):
    validation_share = 0.25

    train: Train = 80
    test: Test = 500
    noise_columns: int = Field(
        USERS, ge=0, le=1_000, description="The columns of noise mixed into the inputs."
    )
    scale: float = Field(1.0, gt=0, le=1, description="A factor on the click rates.")


def generate(
    seed: int = 0, sizes: tuple[int, int, int] = (80, 20, 500), noise_columns: int = USERS, scale: float = 1.0
) -> dict[str, pd.DataFrame]:
    """Simulate the file "sites.csv": sparse, skewed click rates, and ten features that are a random linear map.

    `sizes` counts the instances for training, validation and test. The map mixes the rates with
    `noise_columns` of pure noise: without any it can be inverted, and the rates are as good as known. `scale`
    multiplies the rates.
    """
    rng = np.random.default_rng(seed)
    count = sum(sizes)
    mixing = rng.standard_normal((USERS + noise_columns, USERS)) / np.sqrt(USERS + noise_columns)
    shape = (count * SITES, USERS)
    rates = ((rng.random(shape) < VISITED) * rng.beta(1, 6, shape)).round(5)
    standardised = (rates - rates.mean(axis=0)) / rates.std(axis=0)
    features = np.hstack([standardised, rng.standard_normal((len(rates), noise_columns))]) @ mixing
    table = {
        "campaign": np.arange(1, count + 1).repeat(SITES),
        "site": np.tile(np.arange(1, SITES + 1), count),
        "part": np.repeat(["train", "validation", "test"], sizes).repeat(SITES),
        **{f"feature_{number}": column for number, column in enumerate(features.round(5).T, start=1)},
        **dict(zip(RATES, scale * rates.T, strict=True)),
    }
    return {"sites.csv": pd.DataFrame(table)}


EXAMPLE = Example(
    title="Where to advertise",
    summary=(
        "Simulated data: choose two of five sites so that as many of ten users as possible click at least "
        "once. Their click rates have to be predicted from each site's features."
    ),
    credit=LODL_CREDIT,
    study={
        "name": "Where to advertise (simulated)",
        "seeds": 3,
        **TABLES,
        "methods": [
            {"name": "pfl", "predictor": PREDICTOR},
            {"name": "lodl", "predictor": PREDICTOR},
            {"name": "dfl", "predictor": PREDICTOR, "learning_rate": 0.002},
        ],
    },
    data=generate,
    settings=AdvertisingSettings,
)
