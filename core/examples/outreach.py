"""A simulated programme of health messages for mothers, with a randomised trial of support calls.

Nobody here is real. The true effect of a call is known, so what the product reports can be held against it.
"""

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.examples.example import Example, with_contacts


def mothers(count: int, seed: int) -> pd.DataFrame:
    """Simulate what the programme knows of each mother before anyone is called."""
    rng = np.random.default_rng(seed)
    rural = rng.random(count) < 0.45
    schooling = np.clip(np.round(rng.normal(np.where(rural, 7, 10), 3)), 0, 16)
    known = pd.DataFrame(
        {
            "mother": [f"{seed:02}{number:06}" for number in range(count)],
            "area": np.where(rural, "rural", "town"),
            "age": np.clip(np.round(rng.normal(26, 5, count)), 18, 45).astype(int),
            "years_of_school": schooling.astype(int),
            "first_child": np.where(rng.random(count) < 0.4, "yes", "no"),
            "own_phone": np.where(rng.random(count) < np.where(rural, 0.55, 0.8), "yes", "no"),
            "messages_heard": rng.binomial(8, rng.beta(1.2 + schooling / 12, 1.4)),
            "call_minutes": np.round(rng.uniform(6, 12, count) + 3 * rural, 1),
        }
    )
    return known.assign(dropout_risk=np.round(1 - chance_without_call(known), 2))


def chance_without_call(known: pd.DataFrame) -> Floats:
    """Return each mother's chance of still listening three months on, if she is not called."""
    score = -1.9 + 0.45 * known["messages_heard"] + 0.7 * (known["own_phone"] == "yes")
    return (1 / (1 + np.exp(-score))).to_numpy()


def true_effect(known: pd.DataFrame) -> Floats:
    """Return how much a call raises each mother's chance of still listening three months on.

    It helps those who waver. Keen listeners stay anyway, and those who never listen, or who share a phone, are
    hard to reach. So the mothers at the highest risk are not the ones to call.
    """
    wavering = np.exp(-(((known["messages_heard"] - 3.5) / 1.8) ** 2))
    reachable = np.where(known["own_phone"] == "yes", 1.0, 0.3)
    receptive = np.where(known["first_child"] == "yes", 0.9, 0.5)
    return (1 - chance_without_call(known)) * (wavering * reachable * receptive).to_numpy()


def trial(count: int = 40_000, seed: int = 1) -> pd.DataFrame:
    """Simulate the trial, in which half the mothers, chosen at random, were called."""
    known = mothers(count, seed)
    rng = np.random.default_rng([seed, 1])
    called = rng.random(count) < 0.5
    stayed = rng.random(count) < chance_without_call(known) + called * true_effect(known)
    return known.assign(called=called.astype(int), stayed=stayed.astype(int))


EXAMPLE = Example(
    title="Health outreach: whom to call",
    summary=(
        "A simulated programme for mothers has 300 minutes of calls a week for every 200 of them. "
        "Is calling those most likely to drop out the best use of that time?"
    ),
    credit="Simulated data, after the case that opens Sanket Shah's talk on locally optimised decision losses.",
    study={
        "name": "Calls to mothers (simulated)",
        "seeds": 3,
        "data": {"features": "trial.csv", "item": "mother", "cohort_size": 200},
        "split": {"fractions": [0.5, 0.15, 0.35]},
        "problem": {
            "template": "outreach",
            "benefits": {"treatment": "called", "outcome": "stayed", "propensity": 0.5},
            "costs": "call_minutes",
            "budget": 300,
            "groups": "area",
            "quotas": {"rural": 0.4},
        },
        "methods": [
            {"name": "rule", "column": "dropout_risk", "label": "Highest risk first"},
            {"name": "pfl", "label": "Simple forecast"},
            {"name": "pfl", "predictor": "trees", "label": "Flexible forecast"},
            {"name": "sfge", "label": "Trained on decisions"},
        ],
        "brief": {"units": "mothers kept in the programme", "period": "week", "per_period": 25},
    },
    data=lambda: {"trial.csv": trial(), "new_mothers.csv": with_contacts(mothers(1_000, seed=2))},
)
