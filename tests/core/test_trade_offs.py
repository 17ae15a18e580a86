"""A trade-off's curve equals a recount from the decisions that its points give."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.decisions.kinds.registry import kind_of
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.runs.trained import TrainedRun
from core.runs.what_if import Seeds, achieved_by_limit
from core.tables import Files
from tests.core.studies import KNAPSACK, LONG, TOP_2, as_bytes, decided, long_table, prepared, run
from tests.refusals import refused

ORDERS = {"template": "newsvendor", "demands": "value", "underage": "weight", "overage": 1}
SHIFTS = {
    "template": "shifts",
    "demands": "value",
    "starts": [0, 3],
    "length": 3,
    "serves": 2,
    "wage": 1,
    "shortage_cost": 2,
    "period_hours": 1,
}
TABLE = long_table(days=100)


def points(ready, table):
    """Yield each point of the curve, with the test rows and the decisions that picking it gives for them."""
    policy = run(ready).policy
    trade_off = kind_of(ready.study.problem).trade_off()
    curve = trade_off.curve(ready, {}, Seeds([policy], None))
    assert trade_off.today in curve.index
    assert len(curve) > 5
    rows = table.iloc[ready.folds[-1].test.rows]
    request = DecisionRequest(files=Files(contents={"new.csv": as_bytes(rows)}), file="new.csv")
    for value, point in curve.iterrows():
        asked = trade_off.applied(request, value, 1.0)
        yield (
            point,
            rows,
            decide(ready.study, ready.dataset.files, policy, asked).table["decision"].to_numpy(),
        )


@pytest.mark.parametrize("method", ["pfl", "saa"])
def test_the_service_and_cost_of_orders(method):
    services = []
    for point, rows, orders in points(prepared(ORDERS, data=LONG, features=TABLE, methods=[method]), TABLE):
        excess = orders - rows["value"]
        cost = np.maximum(excess, -excess * rows["weight"]).sum() / rows["day"].nunique()
        assert point.tolist() == pytest.approx([cost, (excess >= 0).mean()])
        services.append(point["service"])
    assert services == sorted(services)
    assert services[-1] - services[0] > 0.5


def test_the_service_and_cost_of_shifts():
    for point, rows, workers in points(prepared(SHIFTS, data=LONG, features=TABLE), TABLE):
        short = np.maximum(rows["value"] - 2 * workers.repeat(3), 0)
        cost = (3 * workers.sum() + 2 * short.sum()) / rows["day"].nunique()
        assert point.tolist() == pytest.approx([cost, (short == 0).mean()])


@pytest.mark.parametrize("problem", [TOP_2, TOP_2 | {"k": None, "share": 0.5}, KNAPSACK])
def test_what_each_length_of_a_list_achieves(problem):
    for point, rows, chosen in points(prepared(problem, data=LONG, features=TABLE), TABLE):
        days = rows["day"].nunique()
        assert point["ours"] == pytest.approx(rows["value"] @ chosen / days)
        assert point["low"] - 1e-9 <= point["ours"] <= point["high"] + 1e-9
        if problem is not KNAPSACK:
            assert point["theirs"] == pytest.approx(rows["value"].mean() * chosen.sum() / days, rel=0.05)


def test_a_trials_curve_adds_up_the_scores_of_those_chosen():
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"x": rng.normal(size=4000), "treated": rng.integers(0, 2, 4000)})
    people["came"] = people["treated"] * people["x"] + rng.normal(size=4000)
    people = people.assign(day=people.index // 50, item=people.index % 50)
    problem = {"template": "top_k", "k": 10, "benefits": {"treatment": "treated", "outcome": "came"}}
    ready = prepared(
        problem, data=LONG | {"inputs": ["x"]}, features=people, split={"fractions": [0.5, 0.1, 0.4]}
    )
    found = {}
    for point, rows, chosen in points(ready, people):
        assert point["ours"] == pytest.approx(ready.targets[rows.index, 0] @ chosen / rows["day"].nunique())
        found[point["limit"]] = point
    assert found[25]["low"] > found[25]["theirs"]
    assert found[50]["ours"] == pytest.approx(found[50]["theirs"])


def test_a_length_grows_with_the_file_as_the_studys_own_does():
    ready = prepared(TOP_2 | {"k": 20}, data={"cohort_size": 10, "population": 100}, features=TABLE)
    output, trade_off = run(ready), kind_of(ready.study.problem).trade_off()
    changes = trade_off.applied(DecisionRequest(files=Files(), file=""), 20, 2.53).changes
    lists = [
        decided(ready, output, TABLE[:253], changes=one).table["decision"].sum() for one in ({}, changes)
    ]
    assert lists == [51, 51]


def test_with_folds_todays_point_is_the_studys_result():
    ready = prepared(ORDERS, data=LONG, features=TABLE, split={"folds": 3})
    output = run(ready)
    curve = kind_of(ready.study.problem).trade_off().curve(ready, {}, Seeds([output.policy], None))
    (result,) = output.results
    expected = [result.outcomes.achieved.mean(), result.details["service_level"]]
    assert curve.loc[0].tolist() == pytest.approx(expected)


def test_the_budget_chart_needs_every_folds_policy():
    ready = prepared(TOP_2, data=LONG, features=TABLE, split={"folds": 3})
    output = run(ready)
    whole = Seeds([output.policy], None)
    last = Seeds([replace(TrainedRun.from_bytes(output.policy), earlier_folds=()).to_bytes()], None)
    curve = achieved_by_limit(ready, {}, whole, whole, 1).set_index("limit")
    assert curve.loc[2, "ours"] == pytest.approx(output.results[0].outcomes.achieved.mean())
    assert achieved_by_limit(ready, {}, whole, last, 1) is None


def test_a_list_takes_no_buffer():
    ready = prepared(TOP_2, data=LONG, features=TABLE)
    with refused("not_applicable"):
        decided(ready, run(ready), TABLE, buffer=0.1)
