"""Plans for goods that keep. All data is simulated."""

import json

import numpy as np
import pandas as pd
import pytest

from app.api.calls import call
from core.decisions.request import DecisionRequest
from core.errors import InputError
from core.plans.answering import decide_and_record
from core.plans.reading_back import recorded_decisions
from core.plans.reviewing import track_record
from core.tables import Files
from db.plans.store import open_plan
from tests.core.stock.shop import PROBLEM, sales
from tests.db.plans.programmes import codes, give, retrained, start

DATA, PAST = {"instance": "week", "item": "product", "history": {}}, 70
COUNT = pd.DataFrame(
    {"product": ["p0", "p1", "p2", "p3"], "on_hand": [9, 4, 30, 50], "due_1": 10, "due_2": 20}
)


def decide(home, till, weeks, count=None, **options):
    files = Files(contents={"sales.csv": till[: 4 * (PAST + weeks)], "stock.csv": count})
    request = DecisionRequest(
        files=files, file="sales.csv", stock=None if count is None else "stock.csv", **options
    )
    return decide_and_record(open_plan(home, "plan"), request)


def started(home, weeks, methods=("cover", "pfl"), problem=PROBLEM, **simulation):
    till = sales(PAST + weeks, **simulation)
    start(home, problem, till[: 4 * PAST], DATA, methods)
    return till


class Shelf:
    """The shop's real stock, as a plain loop."""

    def __init__(self):
        self.on_hand, self.due = (
            COUNT["on_hand"].to_numpy(),
            [COUNT["due_1"].to_numpy(), COUNT["due_2"].to_numpy()],
        )

    def sell(self, order, demand):
        self.due.append(np.asarray(order))
        available = self.on_hand + self.due.pop(0)
        self.on_hand = np.maximum(available - demand, 0)
        return available - self.on_hand


def wanted(till, week):
    return till["sold"].to_numpy()[4 * (PAST + week) :][:4]


def test_a_plan_keeps_track_of_its_stock_and_of_the_baselines(home):
    till, ours, theirs, costs = started(home, 6), Shelf(), Shelf(), []
    for week in range(6):
        table = decide(home, till, week, None if week else COUNT).table
        assert table["on_hand"].tolist() == ours.on_hand.tolist()
        assert table["due"].tolist() == sum(ours.due).tolist()
        recorded = recorded_decisions(open_plan(home, "plan"), table["instance"][0])
        assert recorded["arrives"].tolist() == table["arrives"].tolist()
        for shelf, orders in ((ours, table["decision"]), (theirs, recorded["baseline"])):
            sold = shelf.sell(orders, wanted(till, week))
            costs.append(0.2 * shelf.on_hand.sum() + (wanted(till, week) - sold).sum())
    give(home, till)
    scored = [(line.achieved, line.baseline) for line in open_plan(home, "plan").lines()]
    np.testing.assert_allclose(np.ravel(scored), costs)
    record, gain = track_record(open_plan(home, "plan")), np.diff(np.reshape(costs, (-1, 2))).mean()
    least, most = open_plan(home, "plan").tracking.gain_bounds(record).mean(axis=0)
    assert least - 1e-9 <= gain <= most + 1e-9


def test_the_first_list_needs_a_count_and_then_holds_it(home):
    till = started(home, 0)
    with pytest.raises(InputError, match="give a stock count"):
        decide(home, till, 0)
    first = decide(home, till, 0, COUNT)
    again = decide(home, till, 0)
    assert again.is_recorded
    assert again.table.equals(first.table)
    corrected = decide(home, till, 0, COUNT.assign(on_hand=0))
    assert corrected.superseded
    assert corrected.table["decision"].sum() > first.table["decision"].sum()


def test_a_count_replaces_only_what_it_states(home):
    till, shelf = started(home, 1), Shelf()
    shelf.sell(decide(home, till, 0, COUNT).table["decision"], wanted(till, 0))
    decided = decide(home, till, 1, pd.DataFrame({"product": ["p2"], "on_hand": [77]}))
    assert decided.table["on_hand"].tolist() == [*shelf.on_hand[:2], 77, shelf.on_hand[3]]
    assert decided.table["due"].tolist() == sum(shelf.due).tolist()
    assert "stock_not_counted" in codes(decided)
    assert "nothing_due" not in codes(decided)


def test_the_sales_of_weeks_without_a_list_are_taken_off(home):
    till, shelf = started(home, 3), Shelf()
    order = decide(home, till, 0, COUNT.assign(on_hand=300)).table["decision"]
    shelf.on_hand = np.full(4, 300)
    for week in range(3):
        shelf.sell(order * (week == 0), wanted(till, week))
    assert decide(home, till, 3).table["on_hand"].tolist() == shelf.on_hand.tolist()


def test_a_plan_asks_for_a_count_if_sales_are_missing(home):
    till = started(home, 3)
    decide(home, till, 0, COUNT)
    with pytest.raises(InputError, match="does not have all the sales since the list of 2023-05-08"):
        decide(home, till[-8:], 3)
    assert decide(home, till[-8:], 3, COUNT).table["on_hand"].tolist() == COUNT["on_hand"].tolist()


@pytest.mark.slow
def test_a_plan_that_is_fed_its_own_sales_for_a_year_does_not_drift_down(home):
    """Shortages are cheap here, so the shop often sells out."""
    demand = started(home, 52, ["cover"], PROBLEM | {"shortage_cost": 0.3}, means=(20, 20, 30, 30))
    till, shelf, rates, sold_out = demand.copy(), Shelf(), [], []
    for week in range(52):
        if week and not week % 13:
            assert retrained(home, till[: 4 * (PAST + week)]) is None
        table = decide(home, till, week, None if week else COUNT).table
        assert table["on_hand"].tolist() == shelf.on_hand.tolist()
        till.loc[4 * (PAST + week) : 4 * (PAST + week) + 3, "sold"] = shelf.sell(
            table["decision"], wanted(demand, week)
        )
        rates.append(table["predicted_demands"].mean())
        sold_out.append(shelf.on_hand == 0)
    true, sold = (one["sold"][-4 * 26 :].mean() for one in (demand, till))
    assert np.mean(sold_out) > 0.25
    assert abs(np.mean(rates[-13:]) - true) < (true - sold) / 2


def test_the_api_takes_the_count_in_its_body(home):
    till = started(home, 0)

    def post(body, query=()):
        return call(home.folder, "plan", "decide", query, json.dumps(body).encode(), is_json=True)

    assert post(till.to_dict("records"))[1]["code"] == "missing_option"
    assert post(till.to_dict("records"), [("stock", "stock.csv")])[1]["code"] == "bad_request"
    status, answer = post({"rows": till.to_csv(index=False), "stock": COUNT.to_dict("records")})
    assert (status, answer["decisions"]) == (200, decide(home, till, 0).table.to_dict("records"))


def test_a_list_is_scored_though_one_items_sales_are_missing(home):
    till = sales(PAST + 1, means=[5] * 6)
    start(home, PROBLEM, till[:-6], DATA, ["cover"])
    count = pd.DataFrame({"product": till["product"][:6], "on_hand": 100, "due_1": 0})
    files = Files(contents={"sales.csv": till[:-6], "stock.csv": count})
    decide_and_record(
        open_plan(home, "plan"), DecisionRequest(files=files, file="sales.csv", stock="stock.csv")
    )
    assert give(home, till[-6:-1]).achieved == pytest.approx(0.2 * (100 - till["sold"][-6:-1]).sum())
