"""A simulated programme of weekly health messages for mothers, with its own log of who listened and who was called.

Nobody here is real. Each mother's true chances are known, so what the product reports can be held against them.
"""

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.examples.example import Example, with_contacts
from core.examples.outreach import mothers

FIRST_WEEK = pd.Timestamp("2025-01-06")


def listening_chances(known: pd.DataFrame) -> Floats:
    """Return each mother's chance of listening next week, (called or not, listening now or not, mothers).

    A call brings back a young mother most easily, but she soon drifts off again. One with more schooling and her own
    phone responds less, and then stays for weeks.
    """
    youth, schooling = (26 - known["age"].to_numpy()) / 5, (known["years_of_school"].to_numpy() - 9) / 3
    own_phone, first_child = (known[name].eq("yes").to_numpy() for name in ("own_phone", "first_child"))
    returns = -3.0 + 0.3 * own_phone
    stays = 1.0 + 0.8 * schooling + 0.9 * own_phone - 0.6 * youth
    responds = 1.3 + 0.6 * youth + 0.9 * own_phone + 0.7 * first_child
    return 1 / (1 + np.exp(-np.array([[returns, stays], [returns + responds, stays + 0.3]])))


def log(count: int = 2_000, weeks: int = 40, calls: int = 150, seed: int = 3) -> pd.DataFrame:
    """Simulate the log. Each week's calls went by lot, and those of the newest week are still to be decided."""
    known = with_contacts(
        mothers(count, seed).drop(columns=["messages_heard", "call_minutes", "dropout_risk"])
    )
    rng, chances, everyone = np.random.default_rng([seed, 2]), listening_chances(known), np.arange(count)
    joins = np.where(rng.random(count) < 0.85, 0, rng.integers(weeks, size=count))
    leaves = joins + rng.geometric(0.004, count)
    listening, rows = 1 * (rng.random(count) < 0.4), []
    for week in range(weeks + 1):
        present = np.flatnonzero((joins <= week) & (week < leaves))
        called = 1 * np.isin(everyone, rng.choice(present, calls, replace=False))
        date = (FIRST_WEEK + pd.Timedelta(weeks=week)).date()
        columns = {"listened": listening, "called": pd.array(called, "Int64") if week < weeks else pd.NA}
        rows.append(known.assign(**columns).iloc[present].assign(week=date))
        listening = 1 * (rng.random(count) < chances[called, listening, everyone])
    return pd.concat(rows)[["week", *known.columns, "listened", "called"]]


EXAMPLE = Example(
    title="Health outreach, week after week",
    summary=(
        "A simulated programme sends about 1,700 mothers a health message each week, and can call 150 of them. "
        "Would more keep listening if it called others than the least engaged?"
    ),
    credit="Simulated data, after the case that opens Sanket Shah's talk on locally optimised decision losses.",
    study={
        "name": "Weekly calls to mothers (simulated)",
        "seeds": 1,
        "data": {"features": "log.csv", "instance": "week", "item": "mother", "history": {"missing": "zero"}},
        "problem": {
            "template": "outreach",
            "benefits": {"treatment": "called", "outcome": "listened", "lasts": 6},
            "budget": 150,
            "rest": 2,
            "groups": "area",
            "quotas": {"rural": 0.4},
        },
        "methods": [{"name": "least_engaged"}, {"name": "whittle"}, {"name": "auto"}],
        "brief": {"units": "messages heard"},
    },
    data=lambda: {"log.csv": log()},
)
