"""Decisions follow costs of error that are not the study's. Demand is normal, so the best order is a known quantile."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from tests.core.studies import HISTORY, KNAPSACK, LONG, ORDERS, decided, long_table, prepared, run

LOW, HIGH = norm(100, 20).ppf([0.1, 0.9])
REVERSED = {"underage": 1, "overage": 9}


def sales(products=("bread",), days=400):
    dates = pd.date_range("2024-01-01", periods=days).strftime("%Y-%m-%d")
    table = pd.DataFrame({"date": dates.repeat(len(products)), "product": products * days})
    return table.assign(sold=np.random.default_rng(0).normal(100, 20, len(table)).round())


def trained(problem, table, method, data=HISTORY):
    ready = prepared(problem, features=table, data=data, methods=[method])
    return ready, run(ready)


def codes(made):
    return [notice.code for notice in made.warnings]


@pytest.mark.parametrize("method", ["margin", "pfl", "dfl", "auto", "saa"])
def test_new_costs_give_the_order_that_suits_them(method):
    study = trained(ORDERS, sales(), method)
    made = decided(*study, sales(), changes=REVERSED, explain=True)
    assert made.table["decision"].tolist() == pytest.approx([LOW], abs=12)
    # The sales are pure noise, so a method may rightly have no reason to give.
    assert set(codes(made)) - {"no_reasons"} == (set() if method == "saa" else {"stakes_changed"})


def test_costs_in_the_same_ratio_change_nothing():
    study = trained(ORDERS, sales(), "margin")
    made = decided(*study, sales(), changes={"underage": 90, "overage": 10})
    pd.testing.assert_frame_equal(made.table, decided(*study, sales()).table)
    assert made.warnings == []


def test_items_that_swap_their_costs_in_a_column_swap_their_orders():
    def with_costs(dear):
        table = sales(("bread", "cake"))
        return table.assign(margin=np.where(table["product"] == dear, 9, 1 / 9))

    study = trained(ORDERS | {"underage": "margin"}, with_costs("bread"), "dfl")
    same, swapped = (decided(*study, with_costs(dear)) for dear in ("bread", "cake"))
    assert same.table["decision"].tolist() == pytest.approx([HIGH, LOW], abs=12)
    assert swapped.table["decision"].tolist() == pytest.approx([LOW, HIGH], abs=12)
    assert (codes(same), codes(swapped)) == ([], ["stakes_changed"])


def test_a_table_with_a_column_per_item_follows_them_too():
    table = (
        sales(("bread", "cake")).pivot(index="date", columns="product", values="sold").assign(x=range(400))
    )
    study = trained(ORDERS | {"demands": ["bread", "cake"]}, table, "margin", {})
    made = decided(*study, table[200:201], changes=REVERSED)
    assert made.table["decision"].tolist() == pytest.approx([LOW, LOW], abs=6)


def test_a_higher_penalty_packs_less():
    study = trained(KNAPSACK | {"predict": ["weights"], "penalty": 0}, long_table(), "margin", LONG)
    free, dear = (decided(*study, long_table()[:60], changes={"penalty": cost}) for cost in (0, 50))
    assert dear.table["decision"].sum() < 0.6 * free.table["decision"].sum()


def test_a_higher_wage_staffs_fewer():
    hours = pd.DataFrame({"day": np.arange(100).repeat(4), "hour": list(range(4)) * 100, "x": 1})
    hours["calls"] = sales()["sold"]
    shifts = {"template": "shifts", "demands": "calls", "starts": [0, 1, 2, 3], "length": 1}
    study = trained(
        shifts | {"wage": 1, "shortage_cost": 10}, hours, "margin", {"instance": "day", "item": "hour"}
    )
    made = decided(*study, hours[:4], changes={"wage": 9})
    assert made.table["decision"].tolist() == pytest.approx([LOW] * 4, abs=8)
