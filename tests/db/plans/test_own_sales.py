"""A plan that is fed its own sales learns demand, and not what its orders let it sell. All data is simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.plans.reading_back import recorded_decisions
from core.plans.retraining import prepare_retraining
from core.rows.censoring import estimated_demand
from db.plans.store import open_plan
from tests.db.plans.programmes import decide, give, retrained, start, upload

SHOP = {"template": "newsvendor", "demands": "sold", "underage": 2, "overage": 1}
TILL = {"instance": "date", "item": "item", "history": {"repeats": "sum", "missing": "skip"}}
ITEMS, PAST = 8, 70


def demand(days):
    dates = np.repeat(pd.date_range("2026-01-01", periods=days).strftime("%Y-%m-%d"), ITEMS)
    sold = np.random.default_rng(0).normal(50, 12, len(dates)).round().clip(0)
    return pd.DataFrame({"date": dates, "item": [f"cake {one}" for one in range(ITEMS)] * days, "sold": sold})


def mean_orders(home, method, days, every, *, capped):
    """Decide day after day on what the till shows, retrain `every` so many days, and return each day's mean order."""
    till, orders = demand(PAST + days), []
    start(home, SHOP, till[: PAST * ITEMS], TILL, [method])
    for day in range(PAST, PAST + days):
        past, today = till[: day * ITEMS], slice(day * ITEMS, (day + 1) * ITEMS - 1)
        if orders and len(orders) % every == 0:
            assert retrained(home, past) is None
        orders.append(decide(home, past).table["decision"].to_numpy())
        if capped:
            till.loc[today, "sold"] = np.minimum(till.loc[today, "sold"], orders[-1])
    return np.mean(orders, axis=1)


@pytest.mark.parametrize("stock", [48, 56])
def test_estimates_restore_the_quantiles_above_the_stock(stock):
    true = stats.norm(50, 7)
    sales = np.minimum(true.rvs(4_000, np.random.default_rng(0)).round(), stock)
    found = estimated_demand(
        sales, sales == stock, np.zeros(4_000, int), lambda roots: np.full(4_000, roots.mean())
    )
    assert np.quantile(found, [0.5, 0.9]) == pytest.approx(true.ppf([0.5, 0.9]), rel=0.03)
    assert (found[sales < stock] == sales[sales < stock]).all()


@pytest.mark.slow
def test_a_plan_that_is_retrained_on_its_own_sales_does_not_drift_down(home):
    orders = mean_orders(home, "pfl", 60, 15, capped=True)
    assert orders[-15:].mean() == pytest.approx(50, rel=0.03)


@pytest.mark.parametrize("returned_on", [PAST, PAST + 1])
def test_a_return_does_not_hide_a_sell_out(home, returned_on):
    till = demand(PAST + 2)
    start(home, SHOP, till[: PAST * ITEMS], TILL, ["simple", "pfl"])
    order = decide(home, till[: PAST * ITEMS]).table["decision"][0]
    # The first item sells out, and on the next day only has its return.
    till.loc[PAST * ITEMS :, "sold"] = [order] + [5] * (ITEMS - 1) + [0] + [5] * (ITEMS - 1)
    till = pd.concat([till, till.loc[[returned_on * ITEMS]].assign(sold=-1)])
    record = give(home, till)
    assert (record.sold_out.cases, record.achieved) == (1, None)
    assert recorded_decisions(open_plan(home, "plan"), record.lines[0].key)["outcome_demands"][0] == order - 1


def test_the_same_file_of_sold_out_sales_gets_the_recorded_list_after_a_retraining(home):
    till = demand(PAST + 1)
    start(home, SHOP, till[:-ITEMS], TILL, ["pfl"])
    till.loc[PAST * ITEMS :, "sold"] = decide(home, till[:-ITEMS]).table["decision"].to_numpy()
    first = decide(home, till).table["decision"]
    assert retrained(home, till) is None
    assert "demand_estimated" in [one.code for one in open_plan(home, "plan").stored.warnings]
    assert decide(home, till).table["decision"].equals(first)
    assert len(open_plan(home, "plan").versions()) == 2


@pytest.mark.parametrize("layout", ["long", "no items", "wide"])
def test_a_retraining_on_a_table_learns_the_mean_demand_though_nothing_was_scored(home, layout):
    rng, table = np.random.default_rng(1), demand(80)
    usual = rng.uniform(0, 40, 80).round(2).repeat(ITEMS) + (layout == "no items") * rng.random(len(table))
    table = table.assign(usual=usual, sold=(table["sold"] + usual).round())
    data, problem, names = {"instance": "date", "inputs": ["usual"]}, SHOP, ["sold"]
    if layout == "long":
        data |= {"item": "item"}
    elif layout == "wide":
        table = table.pivot(index=["date", "usual"], columns="item", values="sold").reset_index()
        problem = SHOP | {"demands": (names := list(table.columns[2:]))}
    old, new = table[: len(table) // 2], table[len(table) // 2 :]
    start(home, problem, old, data, ["pfl"])
    orders = decide(home, new.drop(columns=names)).table["decision"].to_numpy().reshape(-1, len(names))
    sales = new.assign(**np.minimum(new[names], orders))
    learned = prepare_retraining(open_plan(home, "plan"), *upload(sales), None, None).prepared.targets
    true, sold = new[names].to_numpy().mean(), sales[names].to_numpy().mean()
    assert abs(learned.mean() - true) < (true - sold) / 3
