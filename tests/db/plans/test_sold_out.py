"""Sales that stop at the plan's own order are no evidence of demand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.plans.record import Line
from core.plans.sold_out import reach_of, with_sold_out_hidden
from core.plans.track_record import TrackRecord
from core.plans.tracking.baseline import AgainstBaseline
from core.problems.batch import Decisions, Parameters
from core.problems.newsvendor.problem import NewsvendorProblem
from core.problems.side_constraints.limits import GroupRules
from db.plans.retraining import conclude, retrain
from db.results import read_report
from db.runs import get_run
from tests.db.cases import drain
from tests.db.plans.programmes import decide, give, start, upload

SHOP = {"template": "newsvendor", "demands": "sold", "underage": 4, "overage": 1, "step": 1}
DAYS = {"instance": "day", "item": "dish", "inputs": ["usual", "generous"]}


def days(count, first=0):
    """Simulated. Ordering `generous` is about right, and a forecast of the mean is too low."""
    rng = np.random.default_rng(first)
    usual = rng.integers(15, 40, 3 * count)
    return pd.DataFrame(
        {
            "day": np.repeat([f"d{first + day:03}" for day in range(count)], 3),
            "dish": ["soup", "pie", "salad"] * count,
            "usual": usual,
            "generous": usual + 6,
            "sold": (usual + rng.normal(0, 7, 3 * count)).round().clip(0),
        }
    )


def cost(orders, demand):
    return float(np.maximum(4 * (demand - orders), orders - demand).sum()) / (len(demand) / 3)


@pytest.fixture
def month(home):
    start(home, SHOP, days(80), DAYS, [{"name": "rule", "column": "generous"}, "pfl"])
    month = days(40, first=100)
    orders = decide(home, month.drop(columns="sold")).table.set_index(["instance", "item"])["decision"]
    return month.join(orders, on=["day", "dish"])


def till(month):
    return month.assign(sold=np.minimum(month["sold"], month["decision"])).drop(columns="decision")


def test_a_plan_that_sells_out_gets_bounds_that_hold_the_truth(home, month):
    record = give(home, till(month))
    true_gain = cost(month["generous"], month["sold"]) - cost(month["decision"], month["sold"])
    seeming_gain = cost(month["generous"], till(month)["sold"]) - cost(month["decision"], till(month)["sold"])
    assert (
        record.sold_out.least_gain < true_gain < 0 < seeming_gain == pytest.approx(record.sold_out.most_gain)
    )
    assert record.outcome == "unclear"
    assert f"sold out in {(month['sold'] >= month['decision']).sum()} of 120 cases" in record.sentence
    assert (record.achieved, record.baseline, record.best) == (None, None, None)
    assert all(row["achieved"] is None for row in record.to_dict()["record"] if row["sold_out"])
    assert AgainstBaseline().running_gains(record)["least"].mean() == pytest.approx(
        record.sold_out.least_gain
    )


@pytest.mark.parametrize("are_sales", [True, False])
def test_a_retraining_on_the_plans_own_sales_claims_no_gain_but_takes_over(home, month, are_sales):
    give(home, till(month))
    run = retrain(home, "plan", *upload(till(month) if are_sales else month.drop(columns="decision")))
    drain(home)
    (verdict,) = read_report(home, get_run(home, run).study_id).verdicts
    assert conclude(home, "plan", run) is None
    assert (verdict.comparisons[0].outcome is None) == ("sold out" in verdict.sentence) == are_sales


def test_true_demand_is_judged_in_full_though_some_equals_the_order(home, month):
    assert (month["sold"] == month["decision"]).any()
    record = give(home, month.drop(columns="decision"))
    assert record.sold_out is None
    assert record.achieved == pytest.approx(cost(month["decision"], month["sold"]))


@pytest.mark.parametrize(("order", "sales"), [(15, 15), (15.4, 15), (15.6, 16), (15.0275, 15.03)])
@pytest.mark.parametrize("rival", [10, 15.2, 22])
def test_the_bounds_are_those_over_all_possible_demands(order, sales, rival):
    def one(value):
        return np.array([value], float)

    offsets = np.array([0, 1])
    seen = Parameters(offsets, {"demands": one(sales), "underage": one(4), "overage": one(1)})
    plan, baseline = (Decisions.optimal(one(amount), offsets) for amount in (order, rival))
    reach = reach_of(NewsvendorProblem(GroupRules.of({}, ceiling=np.inf)), plan, baseline, seen)
    demands = sales + np.arange(0, 20, 0.01)
    possible = [(cost(rival, one(demand)) - cost(order, one(demand))) / 3 for demand in demands]
    assert (reach["least_gain"], reach["most_gain"]) == pytest.approx((min(possible), max(possible)))


@pytest.mark.parametrize(
    ("passed", "hidden"),
    [
        ([3, 2, 0, 3, 2], 0),  # true demand
        ([0] * 9 + [1] + [0] * 10, 20),  # sales, and one day on which more was made
        ([3] * 20 + [0] * 20, 20),  # true demand, and then sales
    ],
)
def test_outcomes_are_taken_for_sales_where_they_seldom_pass_the_order(passed, hidden):
    line = Line("", "", 1, "", None, "", rows=5, changed=False, inputs={}, achieved=1.0)
    lines = [replace(line, reach={"at": 1, "met": 1, "passed": count}) for count in passed]
    assert sum(one.achieved is None for one in with_sold_out_hidden(lines)) == hidden


@pytest.mark.parametrize(
    ("least", "why"),
    [(-1, "But chance could still explain that lead."), (-9, "So which is better cannot be told yet.")],
)
def test_bounds_that_give_no_verdict_say_why(least, why):
    line = Line("", "", 1, "", None, "", rows=1, changed=False, inputs={})
    reaches = [{"of": 1, "at": 1, "least_gain": gain + least, "most_gain": gain} for gain in (-40, 50) * 6]
    record = TrackRecord("plan", [replace(line, reach=reach) for reach in reaches], False, "Rule")
    assert f"whatever the unseen demand was. {why}" in AgainstBaseline().summarise(record).sentence
