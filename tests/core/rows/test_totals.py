"""An item that is the sum of the others is no item."""

import numpy as np
import pandas as pd
import pytest

from tests.core.history.test_history import history
from tests.core.history.test_history_warnings import codes
from tests.core.studies import LONG, ORDERS, TOP_2, decided, long_table, metrics, prepared, run, sales
from tests.refusals import refused

SHELF = ORDERS | {"capacity": 70}


def with_sum(table, over=("date",), **name):
    return pd.concat([table, table.groupby(list(over), as_index=False)["sold"].sum().assign(**name)])


def items(ready):
    return set(ready.dataset.layout.item_names[:])


@pytest.mark.parametrize("name", ["Total", "Всего"])
def test_a_total_takes_no_capacity_in_a_study_or_a_decision(name):
    table = with_sum(sales(), product=name)
    clean, ready = history(sales(), SHELF), history(table, SHELF)
    assert codes(ready) == ["total_left_out"]
    assert metrics(run(ready)) == pytest.approx(metrics(run(clean)))
    expected = decided(clean, run(clean), sales()).table
    for study in (ready, clean):
        pd.testing.assert_frame_equal(decided(study, run(study), table).table, expected)


def test_the_studys_total_is_known_in_a_file_too_short_to_show_it():
    table = with_sum(sales(), product="everything")
    ready = history(table, SHELF)
    found = decided(ready, run(ready), table.query("date >= '2024-04-27'"))
    assert list(found.table["item"]) == ["bread", "cake", "pie"]


def test_a_column_of_totals_is_left_out_with_its_own_costs():
    wide = with_sum(sales(), product="all").pivot_table("sold", "date", "product").reset_index()
    found = []
    for columns, costs in (
        (["all", "bread", "cake", "pie"], [1, 2, 3, 4]),
        (["bread", "cake", "pie"], [2, 3, 4]),
    ):
        table = wide[["date", *columns]]
        ready = history(table, SHELF | {"demands": columns, "underage": costs}, keys=())
        found.append(decided(ready, run(ready), table).table)
    pd.testing.assert_frame_equal(*found)


def stores():
    return pd.concat([sales(seed=seed).assign(store=store) for seed, store in enumerate(("north", "south"))])


@pytest.mark.parametrize(
    "table",
    [
        with_sum(stores(), ("date", "product"), store="both"),
        with_sum(stores(), store="both", product="all"),
        with_sum(with_sum(stores(), ("date", "product"), store="both"), ("date", "store"), product="all"),
        pd.concat(
            [
                with_sum(stores(), ("date", "store"), product="all"),
                with_sum(stores(), store="both", product="all").query("store == 'both'"),
            ]
        ),
    ],
    ids=["over stores", "over everything", "both margins", "subtotals and their total"],
)
def test_sums_over_one_of_two_keys(table):
    keys = ("store", "product")
    assert items(history(table, keys=keys)) == items(history(stores(), keys=keys))


def test_named_subtotals_and_a_total_that_counts_unlisted_goods():
    sweet = with_sum(sales().query("product != 'bread'"), product="Sweet total")
    plain = with_sum(sales().query("product == 'bread'"), product="Plain total")
    more = with_sum(sales(items=("bread", "cake", "pie", "tea")), product="Total").query("product != 'tea'")
    assert items(history(pd.concat([sweet, plain]))) == {"bread", "cake", "pie"}
    assert items(history(more)) == {"bread", "cake", "pie"}


@pytest.mark.parametrize(
    "table",
    [
        sales(),  # pie is bread and cake together, but only on average
        sales(items=("Total", "cake", "pie")),  # a brand
        sales().assign(sold=np.tile([10, 20, 30], 120)),
        with_sum(sales(items=("bread",)), product="butter"),
    ],
    ids=["on average", "by name", "never changing", "twins"],
)
def test_items_that_only_look_like_a_total_stay(table):
    ready = history(table)
    assert (items(ready), codes(ready)) == (set(table["product"]), [])


def test_a_table_that_is_no_history_is_refused():
    table = long_table()
    totals = (
        table.groupby("day", as_index=False)[["x", "value"]].sum().assign(item="all", kind="red", weight=1)
    )
    table = pd.concat([table, totals])
    with refused("suspect_value", "'all'", "its rows"):
        prepared(TOP_2, features=table, data=LONG)
    wide = table.pivot_table("value", "day", "item")
    with refused("suspect_value", "'all'", "its column"):
        prepared(TOP_2 | {"benefits": list(wide)}, features=wide.assign(x=np.arange(60) % 7))


def test_a_history_that_is_not_cleaned_keeps_its_total():
    ready = history(with_sum(sales(), product="Total"), clean=False)
    assert ("Total" in items(ready), codes(ready)) == (True, ["total_item"])
