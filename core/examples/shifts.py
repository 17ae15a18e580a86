"""Tomorrow's shifts for a simulated help line, from nothing but its calls in each hour."""

import numpy as np
import pandas as pd

from core.examples.example import Example
from core.examples.settings import Simulation

BY_WEEKDAY = np.array([1.3, 1.1, 1.0, 1.0, 1.05, 0.75, 0.6])


def generate(days: int = 365, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Simulate hourly calls, which peak in the morning and the evening, and have busy and quiet spells of some days."""
    rng, times = np.random.default_rng(seed), pd.date_range("2024-01-01", periods=24 * days, freq="h")
    hours = times.hour.to_numpy()
    by_hour = 4 + 30 * np.exp(-(((hours - 10) / 3) ** 2)) + 20 * np.exp(-(((hours - 18) / 3) ** 2))
    spells = pd.Series(rng.normal(0, 0.4, days)).ewm(alpha=0.25).mean().to_numpy()
    calls = rng.poisson(by_hour * BY_WEEKDAY[times.day_of_week] * np.exp(spells).repeat(24))
    return {"calls.csv": pd.DataFrame({"time": times.strftime("%Y-%m-%d %H:%M"), "calls": calls})}


EXAMPLE = Example(
    title="Help line: tomorrow's shifts",
    summary=(
        "Simulated data: a year of a help line's calls, hour by hour. A worker costs 20 an hour and answers four "
        "calls, and a missed call costs 40. How many should be on each of six shifts?"
    ),
    credit="Simulated.",
    study={
        "name": "Shifts at a help line (simulated)",
        "seeds": 3,
        "data": {"features": "calls.csv", "instance": "time", "history": {"horizon": "day"}},
        "split": {"fractions": [0.6, 0.15, 0.25]},
        "problem": {
            "template": "shifts",
            "demands": "calls",
            "starts": [0, 4, 8, 12, 16, 20],
            "length": 8,
            "serves": 4,
            "wage": 20,
            "shortage_cost": 40,
        },
        "methods": [
            {"name": "simple"},
            {"name": "quantile"},
            {"name": "pfl"},
            {"name": "saa", "scenarios": [25]},
            {"name": "sfge"},
        ],
        "brief": {"period": "week", "per_period": 7},
    },
    data=generate,
    settings=Simulation,
)
