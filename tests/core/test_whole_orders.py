"""What is sold in whole units is ordered in whole units."""

from itertools import product

import numpy as np
import pytest

from core.problems.newsvendor import Newsvendor
from core.problems.template import Setup
from tests.core.problems.cases import batch
from tests.core.studies import HISTORY, ORDERS, decided, metrics, prepared, run, sales

PROBLEM = Newsvendor(underage=9, overage=1).build(Setup())


def orders(table, **keys):
    ready = prepared(ORDERS | keys, features=table, data=HISTORY)
    return decided(ready, run(ready), table).table["decision"]


@pytest.mark.parametrize("keys", [{}, {"capacity": 40.5}])
def test_whole_demands_give_whole_orders_unless_the_step_is_0(keys):
    assert orders(sales(), **keys).dtype.kind == "i"
    assert (orders(sales(), step=0, **keys) % 1).any()
    assert (orders(sales().eval("sold = sold / 4"), **keys) % 1).any()


@pytest.mark.parametrize("seed", range(20))
def test_no_other_whole_orders_cost_less(seed):
    rng = np.random.default_rng(seed)
    demands, underage, overage = rng.uniform(0, 5, 4), rng.choice([1.0, 9.0], 4), rng.choice([1.0, 4.0], 4)
    sizes, capacity = rng.choice([[0.1] * 4, rng.uniform(0.1, 0.3, 4)]), rng.choice([0.3, 0.75, 99])
    known = {"underage": underage, "overage": overage, "sizes": sizes, "step": 1}
    instance = batch([4], per_instance={"capacity": capacity}, demands=demands, **known)
    every = np.array(list(product(range(6), repeat=4)))
    excess = every[every @ sizes <= capacity + 1e-9] - demands
    least = np.maximum(overage * excess, -underage * excess).sum(axis=1).min()
    assert PROBLEM.outcome(PROBLEM.solve(instance), instance).objective == pytest.approx([least])


@pytest.mark.parametrize(("sizes", "capacity"), [([1, 1, 1], 31), ([0.3, 0.7, 1.1], 25)])
def test_items_that_tie_share_a_capacity_in_whole_units_too(sizes, capacity):
    known = {"underage": 9 * np.array(sizes), "overage": 1, "sizes": sizes, "step": 1}
    instance = batch([3], per_instance={"capacity": capacity}, demands=[10, 20, 30], **known)
    assert PROBLEM.solve(instance).values == pytest.approx([5, 10, 15], abs=1)


@pytest.mark.parametrize("method", ["dfl", "sfge"])
def test_training_for_the_decision_loses_nothing_by_it(method):
    """With about one sale a day, rounding up a prediction that already has a margin would cost much."""
    table = sales(days=400, items=tuple("abcdef"))
    table["sold"] = np.random.default_rng(0).poisson(1.0, len(table))
    whole, any_amount = (
        metrics(run(prepared(ORDERS | keys, features=table, data=HISTORY, methods=[method])))["regret"]
        for keys in ({}, {"step": 0})
    )
    assert whole < 1.02 * any_amount


@pytest.mark.parametrize(
    ("file", "data"),
    [
        (
            "till/bread_basket.csv",
            {"instance": "Date", "item": "Item", "history": {"repeats": "count", "missing": "zero"}},
        ),
        ("m5/ten_products.csv", {"item": "id", "history": {}}),
    ],
)
def test_real_sales_give_whole_orders(shared_data, file, data):
    content = (shared_data / file).read_bytes()
    ready = prepared({"template": "newsvendor", "underage": 9, "overage": 1}, features=content, data=data)
    assert decided(ready, run(ready), content).table["decision"].dtype.kind == "i"
