"""Histories that were once read, without a word, in a way that their owner cannot have meant."""

import pandas as pd
import pytest

from core.errors import Key
from tests.core.history.test_history import history
from tests.core.studies import ORDERS, decided, run, sales
from tests.refusals import refused


def codes(found):
    return [notice.code for notice in found.warnings]


def following(table, new=None, **options):
    ready = history(table, **options)
    return decided(ready, run(ready), table if new is None else new, next_periods=1)


def every(frequency, count):
    dates = pd.date_range("2024-01-01", periods=count, freq=frequency).strftime("%Y-%m-%d")
    return sales(count, items=("bread",)).assign(date=dates)


def test_a_plain_history_raises_no_warning():
    assert codes(history(sales())) == codes(following(sales())) == []
    assert codes(history(every("ME", 26))) == codes(history(every("MS", 25))) == []


@pytest.mark.parametrize(
    ("frequency", "count", "expected"),
    [("MS", 10, "2024-11-01"), ("QS", 12, "2027-01-01"), ("YS", 12, "2036-01-01"), ("14D", 12, "2024-06-17")],
)
def test_the_next_period_follows_the_files_own_step(frequency, count, expected):
    assert following(every(frequency, count), missing="skip").table["instance"].tolist() == [expected]


def test_a_new_item_is_not_closed_on_a_weekday_that_it_has_yet_to_see():
    table = sales().query("product != 'pie' or date >= '2024-04-27'")
    assert following(table, missing="skip").table["item"].tolist() == ["bread", "cake", "pie"]


def test_a_new_item_is_closed_when_all_others_are():
    table = sales(118).query("product != 'pie' or date >= '2024-04-25'")  # to Saturday 27 April
    table = table[pd.to_datetime(table["date"]).dt.day_of_week != 6]
    assert following(table, missing="skip").table["instance"].tolist() == ["2024-04-29"] * 3


def test_an_item_that_drops_out_of_the_orders_is_named():
    found = following(sales(), sales().iloc[:-1])
    assert codes(found) == ["items_left_out"]
    assert "for 'pie'," in found.warnings[0].message
    assert 'missing = "zero"' in found.warnings[0].message


def test_a_stray_word_in_an_input_is_named_as_the_cause():
    table = sales().assign(price=lambda rows: rows["product"].str.len().astype(str))
    new = table.copy()
    new.loc[100, "price"] = "oops"
    with refused("bad_value", "'oops'", row=102, column="price"):
        following(table, new)
    new.loc[100, "price"] = "4.99"
    with refused("missing_rows", "'price'", "row 102"):
        following(table, new)


@pytest.mark.parametrize("days", [3, 10], ids=["going on", "overlapping"])
def test_a_short_file_is_continued_backwards_by_the_studys_own(days):
    table = sales(123)
    found = following(table.head(360), table.tail(3 * days))
    assert "taken from the study's own file" in found.warnings[0].message
    pd.testing.assert_frame_equal(found.table, following(table.head(360), table).table)


@pytest.mark.parametrize(
    "new", [sales(seed=1).tail(30), sales(200).tail(30)], ids=["another shop", "much later"]
)
def test_a_short_file_that_does_not_continue_the_studys_stands_alone(new):
    assert "means stand in for the rest" in following(sales(), new).warnings[0].message


def test_four_weeks_are_enough_to_decide_from():
    assert codes(following(sales(), sales().tail(28 * 3))) == []


def test_the_days_that_an_old_file_lacks_are_no_zeros():
    later = sales(1, start="2024-05-14").assign(sold=None)
    found = following(sales(), pd.concat([sales(), later]), missing="zero")
    assert codes(found) == ["stale_history"]
    assert found.table["decision"].sum() == pytest.approx(60, abs=12)


def test_a_closed_sunday_does_not_make_a_file_old():
    table = sales(118)  # to Saturday 27 April
    table = table[pd.to_datetime(table["date"]).dt.day_of_week != 6]
    monday = sales(1, start="2024-04-29").assign(sold=None)
    assert codes(following(table, pd.concat([table, monday]), missing="zero")) == []


def test_a_shop_that_reopens_does_not_order_for_the_months_that_it_was_shut():
    table = pd.concat([sales(), sales(7, start="2024-08-01")])
    found = following(table, missing="zero")
    assert "between 2024-04-29 and 2024-08-01" in found.warnings[0].message
    assert found.table["decision"].sum() == pytest.approx(60, abs=12)
    assert len(history(table, missing="zero").dataset.layout) == 127
    assert len(history(table, missing="zero", clean=False).dataset.layout) == 220


def test_the_long_silences_of_a_slow_seller_are_zeros():
    table = sales(1_000, items=("pump",)).sample(50, random_state=0)
    ready = history(table, missing="zero")
    span = pd.to_datetime(table["date"]).sort_values()
    assert span.diff().max().days > 50
    assert (codes(ready), len(ready.dataset.layout)) == ([], (span.max() - span.min()).days + 1)


@pytest.mark.parametrize(
    ("period", "days", "expected"),
    [
        ("week", 119, []),
        ("week", 120, ["partial_period"]),
        ("month", 425, []),
        ("month", 424, ["partial_period"]),
    ],
)
def test_days_that_stop_within_the_period_that_they_are_summed_into(period, days, expected):
    assert codes(history(sales(days), period=period, repeats="sum")) == expected


def test_a_shuffled_history():
    with refused("leak", keys=[Key("kind", "ordered")]):
        history(sales(), study={"split": {"kind": "random"}})
    assert codes(history(sales(), study={"split": {"kind": "folds"}})) == []


def test_takings_at_several_prices_give_the_sales_away():
    table = sales()
    prices = table["product"].map({"bread": 9.0, "cake": 1.0, "pie": 2.5})
    assert codes(history(table.assign(price=prices))) == []
    assert codes(history(table.assign(takings=prices * table["sold"]), ahead=["takings"])) == ["leak"]


def test_a_bad_target_is_placed_in_the_files_own_column():
    table = sales()
    table.loc[7, "sold"] = -2
    with refused("bad_value", "-2", row=9, column="sold"):
        history(table)
    wide = table.pivot(index="date", columns="product", values="sold").reset_index()
    with refused("bad_value", "-2", row=4, column="cake"):
        history(wide, ORDERS | {"demands": ["bread", "cake", "pie"]}, keys=())


def test_numbered_periods_are_refused():
    with refused("bad_value", keys=["instance"]):
        history(sales().assign(date=[row // 3 for row in range(360)]))
