"""Warnings about inputs that would not be known when deciding."""

import numpy as np
import pandas as pd
import pytest

from core.data.checks import leaks
from tests.core.studies import HISTORY, ORDERS, prepared, sales


def warnings(ready):
    return [(notice.code, notice.message) for notice in ready.warnings]


@pytest.mark.parametrize(
    "data",
    [
        {"instance": "date"},
        {"instance": "date", "history": {}, "inputs": ["walk_in", "temperature", "members"]},
    ],
    ids=["wide", "history"],
)
@pytest.mark.parametrize(
    "target",
    [
        lambda table: table["walk_in"] + table["members"],
        lambda table: table["walk_in"] - table["members"] + 50,
        lambda table: (1.19 * table["walk_in"] + 0.5 * table["members"]).round(1),
    ],
    ids=["sum", "difference", "weighted and rounded"],
)
def test_inputs_that_add_up_to_the_target_are_named(data, target):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.poisson(20, (200, 3)), columns=["walk_in", "temperature", "members"])
    table = table.assign(date=pd.date_range("2024-01-01", periods=200), sold=target)
    ((code, message),) = warnings(prepared(ORDERS, data=data, features=table))
    assert code == "leak"
    assert "The inputs 'walk_in', 'members' together" in message
    noisy = table.assign(sold=rng.poisson(table["sold"]))
    assert warnings(prepared(ORDERS, data=data, features=noisy)) == []


def test_a_leak_at_each_items_own_price_is_found_in_a_sample_of_the_items(monkeypatch):
    monkeypatch.setattr(leaks, "SAMPLE_ROWS", 100)  # a sample of rows would leave each item too few
    table = sales(60, [f"product {number}" for number in range(40)])
    table["takings"] = table["sold"] * np.tile(np.random.default_rng(0).uniform(1, 50, 40), 60)
    table["noise"] = np.random.default_rng(1).normal(size=len(table))
    ((code, message),) = warnings(
        prepared(ORDERS, data=HISTORY | {"inputs": ["takings", "noise"]}, features=table)
    )
    assert (code, "'takings'" in message) == ("leak", True)
