"""A history's new file may differ from the study's: in its items, and in how its names are spelled."""

import pandas as pd
import pytest

from tests.core.studies import HISTORY, ORDERS, decided, metrics, prepared, run, sales


def shop():
    """Bread sells about 100 a day, cake 20 and pie 300."""
    table = sales(200)
    return table.assign(sold=table["sold"] * table["product"].map({"bread": 10, "cake": 1, "pie": 10}))


def with_twin(table, days):
    return pd.concat([table, table[table["product"] == "cake"].tail(days).assign(product="tart")])


SHARED = HISTORY | {"history": {"scale": "shared"}}


def test_a_new_item_is_ordered_like_the_known_one_that_it_resembles():
    ready = prepared(ORDERS, features=shop(), data=SHARED)
    found = decided(ready, run(ready), with_twin(shop(), 40))
    orders = found.table.set_index("item")["decision"]
    assert orders["tart"] == pytest.approx(orders["cake"])
    assert [notice.code for notice in found.warnings] == ["new_item"]
    assert "'tart'" in found.warnings[0].message


def test_the_warning_names_a_new_item_that_no_known_one_is_near():
    ready = prepared(ORDERS, features=shop(), data=SHARED)
    new = pd.concat([with_twin(shop(), 40), sales(200, items=("saffron",)).assign(sold=1.0)])
    assert "none is near 'saffron':" in decided(ready, run(ready), new).warnings[0].message
    alone = decided(ready, run(ready), sales(200, items=("saffron",)))
    assert "none is near 'saffron':" in alone.warnings[0].message


def test_an_item_that_starts_after_training_is_scored_in_the_same_way():
    plain, late = (
        prepared(ORDERS, features=table, data=HISTORY) for table in (shop(), with_twin(shop(), 35))
    )
    assert metrics(run(late))["mse"] < metrics(run(plain))["mse"]  # the smallest item has the least noise


@pytest.mark.parametrize("shouting", ["study", "new"])
def test_the_letter_case_of_the_header_may_change(shouting):
    tables = {"study": sales(), "new": sales()}
    ready = prepared(ORDERS, features=sales(), data=HISTORY)
    expected = decided(ready, run(ready), sales()).table
    tables[shouting] = sales().rename(columns=str.upper)
    ready = prepared(ORDERS, features=tables["study"], data=HISTORY)
    assert decided(ready, run(ready), tables["new"]).table.equals(expected)


def test_a_quiet_day_raises_no_warning_about_the_studys_capacity():
    ready = prepared(ORDERS | {"capacity": 80}, features=sales(), data=HISTORY)
    output = run(ready)
    assert decided(ready, output, sales()).warnings == []
    raised = decided(ready, output, sales(), changes={"capacity": 8_000})
    assert [notice.code for notice in raised.warnings] == ["limit_never_binds"]
