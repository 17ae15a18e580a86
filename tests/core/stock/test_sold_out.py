"""Sold-out periods are lower bounds on demand."""

import numpy as np
import pandas as pd
import pytest

from tests.core.stock.shop import as_flags, replayed, sales, studied
from tests.refusals import refused

MEANS = np.tile([4, 10, 25, 60], 5)


def sold_out_a_third(rows):
    """The sales of a shop whose shelves held a little more than the mean demand."""
    means = np.resize(MEANS, len(rows))
    shelf = np.round(means + np.sqrt(means) * np.random.default_rng(1).uniform(-0.2, 1.4, len(rows)))
    return rows.assign(sold=np.minimum(rows["sold"], shelf), available=rows["sold"] < shelf)


def test_orders_from_sales_that_sold_out_are_those_from_the_full_demand():
    full = sales(200, MEANS)
    seen = sold_out_a_third(full)
    assert (~seen["available"]).mean() == pytest.approx(1 / 3, abs=0.03)

    def first_orders(rows, **keys):
        """What each period would order with empty shelves and nothing due."""
        _, replay = replayed(studied(rows, ["dfl"], shortage_cost=4, **keys))
        return replay.policy.predict(replay.test.features)[:, 1].sum()

    wanted = first_orders(full)
    assert first_orders(seen, in_stock="available") == pytest.approx(wanted, rel=0.05)
    assert first_orders(seen.drop(columns="available")) < 0.95 * wanted


@pytest.mark.parametrize(
    "spelling", [{True: 1, False: 0}, {True: "TRUE", False: "FALSE"}, {True: "yes", False: "no"}]
)
def test_a_file_of_flags_gives_what_a_column_does(spelling):
    seen = sold_out_a_third(sales(60, MEANS))
    seen["available"] = seen["available"].map(spelling)
    files = {"flags.csv": as_flags(seen).iloc[::-1].to_csv(index=False).encode()}
    from_file = studied(seen.drop(columns="available"), files=files, in_stock="flags.csv")
    assert np.array_equal(from_file.targets, studied(seen, in_stock="available").targets)
    assert from_file.targets.sum() > 1.02 * seen["sold"].sum()
    assert "flags.csv" in from_file.study.files()


def test_an_estimate_gives_no_later_level_away():
    rows = sales(100, [20] * 4).assign(available=lambda rows: rows.index // 4 != 59)
    rows["sold"] *= rows["available"] * np.where(rows.index // 4 >= 60, 5, 1)
    assert studied(rows, in_stock="available").targets[4 * 59 : 4 * 60].mean() < 40


def test_an_item_starts_when_it_is_first_in_stock():
    rows = sales().assign(available=lambda rows: (rows["product"] != "p3") | (rows.index >= 4 * 50))
    rows["sold"] *= rows["available"]
    assert np.array_equal(studied(rows, in_stock="available").targets[:, 0], rows["sold"][rows["available"]])


def test_an_item_that_was_never_in_stock_is_named_and_not_ordered():
    rows = sales().assign(available=lambda rows: rows["product"] != "p1")
    prepared = studied(rows.assign(sold=rows["sold"] * rows["available"]), ["margin"], in_stock="available")
    (warning,) = prepared.warnings
    assert (warning.code, "'p1'" in warning.message) == ("never_in_stock", True)
    assert not replayed(prepared)[1].decisions.values[1::4].any()


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda flags: flags.assign(product=list("wxyz")), "mismatch"),
        (lambda flags: flags.rename(columns=lambda name: name.replace("202", "201")), "mismatch"),
        (lambda flags: flags.replace({1: 7}), "bad_value"),
        (lambda flags: flags.rename(columns={"product": "sku"}), "missing_column"),
        (lambda flags: pd.DataFrame({"product": ["p0"], "available": [1]}), "missing_column"),
    ],
)
def test_a_file_of_flags_that_does_not_fit_is_refused(spoil, code):
    flags = spoil(as_flags(sales().assign(available=1)))
    with refused(code):
        studied(sales(), files={"flags.csv": flags}, in_stock="flags.csv")


@pytest.mark.parametrize("history", [True, False])
def test_a_newsvendor_orders_the_quantile_of_demand_and_not_of_sales(history):
    rng = np.random.default_rng(0)
    rows = sales(600, [50]).assign(stock=rng.integers(46, 56, 600), noise=rng.random(600))
    rows["sold"] = np.minimum(rows["sold"], rows["stock"])
    data = {"features": "sales.csv", "instance": "week", "item": "product", "exclude": ["noise"] * history}
    problem = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1, "stock": "stock"}
    tables = {"data": data | ({"history": {}} if history else {}), "problem": problem}
    _, replay = replayed(studied(rows, ["saa"], tables=tables))
    assert replay.decisions.values.mean() == pytest.approx(59, abs=2)  # the 0.9 quantile of Poisson(50)
