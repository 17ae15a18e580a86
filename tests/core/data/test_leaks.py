"""Inputs that give a target away. Those that were clearly worked out from it are left out, and the rest asked about."""

import numpy as np
import pandas as pd
import pytest

from core.data.checks import leaks
from tests.core.studies import LONG, ORDERS, TOP_2, long_table, prepared, sales
from tests.refusals import refused


def found(ready):
    """The inputs, and the one warning's message."""
    (notice,) = ready.warnings
    assert notice.code == "leak"
    return set(ready.study.data.inputs), notice.message


def riders(target, **data):
    rng = np.random.default_rng(0)
    warmth = rng.uniform(10, 30, 200).round(1)
    table = pd.DataFrame({"walk_in": rng.poisson(warmth), "warmth": warmth, "members": rng.poisson(20, 200)})
    table = table.assign(date=pd.date_range("2024-01-01", periods=200), sold=target)
    return prepared(ORDERS, data={"instance": "date"} | data, features=table)


def total(table):
    return table["walk_in"] + table["members"]


@pytest.mark.parametrize("target", [total, lambda table: table["walk_in"] - table["members"] + 50])
def test_the_parts_of_a_target_are_left_out(target):
    inputs, message = found(riders(target))
    assert inputs == {"warmth"}
    assert "'walk_in', 'members' together" in message
    assert "not learned from" in message


@pytest.mark.parametrize(
    ("target", "data"),
    [
        (total, {"inputs": ["walk_in", "members", "warmth"]}),
        (total, {"exclude": "warmth"}),
    ],
    ids=["named", "nothing else to learn from"],
)
def test_parts_that_may_be_meant_stay_with_a_warning(target, data):
    inputs, message = found(riders(target, **data))
    assert {"walk_in", "members"} <= inputs
    assert "results will mislead" in message


def test_weighted_parts_are_asked_about():
    with refused("leak", "'walk_in'", "'members'", keys=["exclude"]):
        riders(lambda table: (1.19 * table["walk_in"] + 0.5 * table["members"]).round(1))


def test_inputs_that_only_predict_well_are_no_leak():
    assert riders(lambda table: np.random.default_rng(1).poisson(total(table))).warnings == []


def test_a_multiple_of_the_target_is_left_out_unless_nothing_else_predicts_it():
    table = long_table().assign(revenue=lambda table: (2.49 * table["value"]).round(2))
    assert found(prepared(TOP_2, data=LONG, features=table))[0] == {"x", "kind", "weight"}
    assert found(prepared(TOP_2, data=LONG, features=table.drop(columns=["x", "kind"])))[0] == {
        "weight",
        "revenue",
    }


def test_a_close_input_is_asked_about_since_it_may_be_a_forecast():
    table = long_table()
    table["last_year"] = table["value"] + np.random.default_rng(1).normal(0, 0.2, len(table))
    with refused("leak", "'last_year'", keys=["exclude", "inputs"]):
        prepared(TOP_2, data=LONG, features=table)
    assert prepared(TOP_2, data=LONG | {"exclude": "last_year"}, features=table).warnings == []
    named = prepared(TOP_2, data=LONG | {"inputs": ["x", "last_year"]}, features=table)
    assert found(named)[0] == {"x", "last_year"}


def test_the_targets_total_is_left_out():
    table = pd.DataFrame(np.random.default_rng(0).poisson(20, (100, 4)), columns=["x", "a", "b", "c"])
    table["all"] = table[["a", "b", "c"]].sum(axis=1)
    assert found(prepared(TOP_2 | {"benefits": ["a", "b", "c"]}, features=table))[0] == {"x"}


def test_takings_at_each_items_own_price_are_found_in_a_sample_of_the_items(monkeypatch):
    monkeypatch.setattr(leaks, "SAMPLE_ROWS", 100)  # a sample of rows would leave each item too few
    table = sales(60, [f"product {number}" for number in range(40)])
    table["takings"] = table["sold"] * np.tile(np.random.default_rng(0).uniform(1, 50, 40), 60)
    table["shelf"] = np.tile(np.arange(40), 60)
    inputs, message = found(prepared(ORDERS, data={"instance": "date", "item": "product"}, features=table))
    assert (inputs, "'takings'" in message) == ({"shelf"}, True)
