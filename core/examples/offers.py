"""A simulated clinic that reminds patients of their appointments, with a randomised trial of three ways to do so.

Nobody here is real. The true effect of each offer is known, so what the product reports can be held against it.
"""

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.examples.example import Example, with_contacts
from core.examples.settings import Simulation

OFFERS = ("text", "call", "visit")


def patients(count: int, seed: int) -> pd.DataFrame:
    """Simulate what the clinic knows of each patient before the appointment."""
    rng = np.random.default_rng(seed)
    rural = rng.random(count) < 0.4
    distance = np.round(rng.gamma(3, np.where(rural, 4, 1.5)), 1)
    known = pd.DataFrame(
        {
            "patient": [f"{seed:02}{number:06}" for number in range(count)],
            "area": np.where(rural, "rural", "town"),
            "age": rng.integers(18, 86, count),
            "distance_km": distance,
            "own_phone": np.where(rng.random(count) < np.where(rural, 0.55, 0.85), "yes", "no"),
            "missed_before": rng.binomial(4, 0.35, count),
            "visit_cost": np.round(8 + 0.3 * distance, 1),
        }
    )
    return known.assign(no_show_risk=np.round(1 - chance_without_offer(known), 2))


def chance_without_offer(known: pd.DataFrame) -> Floats:
    """The chance that each patient attends with no reminder."""
    score = 0.8 - 0.6 * known["missed_before"] - 0.04 * known["distance_km"]
    return (1 / (1 + np.exp(-score))).to_numpy()


def true_effects(known: pd.DataFrame) -> Floats:
    """Return how much each kind of reminder raises each patient's chance of attending, (patients, offers).

    A text reaches the young who have their own phone, and a call the old. A visit does most for those without
    one.
    """
    phone, old = known["own_phone"] == "yes", 1 / (1 + np.exp((50 - known["age"]) / 8))
    persuaded = [
        np.where(phone, 0.4 * (1 - old), 0.0),
        np.where(phone, 0.15 + 0.5 * old, 0.1),
        np.where(phone, 0.45, 0.8),
    ]
    return np.column_stack(persuaded) * (1 - chance_without_offer(known))[:, None]


def trial(count: int = 12_000, seed: int = 1) -> pd.DataFrame:
    """Simulate the trial, in which each patient got a text, a call, a visit or nothing, at random."""
    known = patients(count, seed)
    rng = np.random.default_rng([seed, 1])
    arm = rng.integers(1 + len(OFFERS), size=count)
    effect = np.column_stack([np.zeros(count), true_effects(known)])[np.arange(count), arm]
    attended = rng.random(count) < chance_without_offer(known) + effect
    return known.assign(arm=np.array(["nothing", *OFFERS])[arm], attended=attended.astype(int))


EXAMPLE = Example(
    title="Reminders: a text, a call or a visit",
    summary=(
        "A simulated clinic can spend 200 on reminders for every 100 appointments. A text costs 0.2, a call 3 "
        "and a visit about 10. Who should get which?"
    ),
    credit="Simulated data.",
    study={
        "name": "Appointment reminders (simulated)",
        "seeds": 3,
        # A visit's cost only repeats the distance. As inputs, the two would give reasons that cancel out.
        "data": {"features": "trial.csv", "item": "patient", "cohort_size": 100, "exclude": ["visit_cost"]},
        "split": {"fractions": [0.6, 0.15, 0.25]},
        "problem": {
            "template": "offers",
            "benefits": {"treatment": "arm", "outcome": "attended", "control": "nothing"},
            "costs": {"text": 0.2, "call": 3, "visit": "visit_cost"},
            "budget": 200,
            "groups": "area",
            "quotas": {"rural": 0.35},
        },
        "methods": [
            {"name": "rule", "column": "no_show_risk", "offer": "call", "label": "Call the highest risks"},
            {"name": "pfl", "label": "Simple forecast"},
            {"name": "pfl", "predictor": "trees", "label": "Flexible forecast"},
            {"name": "sfge", "label": "Trained on decisions"},
        ],
        "brief": {"units": "appointments kept", "period": "month", "per_period": 20},
    },
    data=lambda seed=0: {
        "trial.csv": trial(seed=seed + 1),
        "new_patients.csv": with_contacts(patients(1_000, seed + 2)),
    },
    settings=Simulation,
)
