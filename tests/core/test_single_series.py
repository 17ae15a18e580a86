"""The decisions and reasons of a battery, whose history is one series."""

import numpy as np
import pandas as pd
import pytest

from tests.core.studies import decided, prepared, run


@pytest.fixture(scope="module")
def schedule():
    hours = np.arange(24 * 60)
    prices = 50 + 30 * np.sin(hours * np.pi / 6) + np.random.default_rng(0).normal(0, 5, len(hours))
    table = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=len(hours), freq="h"), "price": prices})
    battery = {"template": "battery", "prices": "price", "power": 0.3, "energy": 0.8, "efficiency": 1}
    ready = prepared(battery, features=table, data={"instance": "time", "history": {"horizon": "day"}})
    return decided(ready, run(ready), table)


def test_amounts_have_no_rounding_errors(schedule):
    for table in (schedule.table, schedule.periods):
        amounts = {abs(value) for value in table[["decision", "stored"]].to_numpy().ravel()}
        assert 0.2 in amounts
        assert amounts <= {tenths / 10 for tenths in range(9)}


def test_the_only_items_identity_is_no_reason(schedule):
    reasons = schedule.reasons.of(schedule.table.index).to_numpy().ravel()
    assert all(reason and "identity" not in reason for reason in reasons)
