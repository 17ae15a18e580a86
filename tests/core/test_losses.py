"""Where the regret arises, against sums by hand."""

import numpy as np
import pandas as pd
import pytest

from core.examples.registry import EXAMPLES
from core.runs.losses import Losses
from core.runs.prepare import prepare
from core.runs.replay import Replay
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files


def losses_of(tables, contents, method="pfl"):
    prepared = prepare(parse_study({**tables, "seeds": 1, "methods": [method]}), Files(contents=contents))
    output = execute(prepared, next(prepared.study.runs()))
    (result,) = output.results
    return Losses.of(Replay(prepared, output.policy), result.outcomes), result


def test_orders_lose_what_their_errors_cost_by_item_group_and_weekday():
    """The orders are always 10. Bread sells 3 more on Mondays, and milk 1 less every day."""
    days = pd.date_range("2024-01-01", periods=70)
    rows = pd.DataFrame(
        [
            (f"{day:%Y-%m-%d}", item, aisle, 10, sold)
            for day in days
            for item, aisle, sold in (("bread", "dry", 10 + 3 * (day.day_of_week == 0)), ("milk", "cold", 9))
        ],
        columns=["date", "item", "aisle", "usual", "sold"],
    )
    problem = {"template": "newsvendor", "demands": "sold", "underage": 7, "overage": 2}
    tables = {
        "data": {"features": "f", "instance": "date", "item": "item", "inputs": ["usual"]},
        "split": {"kind": "ordered", "fractions": [0.6, 0.2, 0.2]},
        "problem": problem | {"groups": "aisle", "group_limits": {"dry": 99, "cold": 99}},
    }
    found, _ = losses_of(tables, {"f": rows}, {"name": "rule", "column": "usual"})
    by = {key: dict(zip(one["name"], one["regret"], strict=True)) for key, one in found.by.items()}
    assert by["item"] == pytest.approx({"bread": 3, "milk": 2})
    assert by["group"] == pytest.approx({"dry": 3, "cold": 2})
    assert list(by["weekday"].values()) == pytest.approx([23, *[2] * 6])
    assert found.worst[["instance", "regret"]][:2].to_numpy().tolist() == [
        ["2024-02-26", 23],
        ["2024-03-04", 23],
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "ways"),
    [
        ("battery", {"weekday", "hour"}),
        ("restaurant", {"weekday", "item"}),
        ("grid", {"item"}),
        ("shifts", {"weekday"}),
        *(
            (name, set())
            for name in ("portfolio", "advertising", "knapsack", "set-cover", "call-list", "hardware")
        ),
    ],
)
def test_every_way_that_an_objective_allows_adds_up_to_the_regret(name, ways):
    found, result = losses_of(EXAMPLES[name].study, EXAMPLES[name].data())
    assert found.by.keys() == ways
    sums = [one["regret"].sum() for key, one in found.by.items() if key != "weekday"]  # a day has only one
    assert np.allclose(sums, result.metrics["regret"])
    assert found.worst["regret"].iloc[0] == result.outcomes.regret.max()
