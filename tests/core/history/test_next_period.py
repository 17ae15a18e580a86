"""Which period comes next, which items are due in it, and histories as tills export them.

The files in `histories/` are simulated.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.runs.prepare import prepare
from core.study.file import parse_study, read_study
from core.tables import Files
from tests.core.history.test_history import history, inputs
from tests.core.history.test_history_warnings import codes, following
from tests.core.studies import ORDERS, decided, metrics, prepared, run, sales
from tests.refusals import refused

HISTORIES = Path(__file__).parent / "histories"
UNBOUND = {key: value for key, value in ORDERS.items() if key != "demands"}


def sample(name, **options):
    study = read_study((HISTORIES / name / "study.toml").read_bytes()).to_dict()
    study["data"]["history"] |= options
    ready = prepare(parse_study(study), Files(HISTORIES / name))
    return prepare(
        parse_study(ready.study.to_dict()), Files(HISTORIES / name), check=False
    )  # as it is stored


def next_of(ready, name, file="data.csv"):
    return decided(ready, run(ready), (HISTORIES / name / file).read_bytes())


def test_a_new_item_falls_back_on_its_own_past():
    ready = sample("late-product")
    own = pd.read_csv(HISTORIES / "late-product/data.csv").query("product == 'new'")["sold"].mean()
    assert next_of(ready, "late-product").table.set_index("item")["decision"]["new"] == pytest.approx(own)
    assert metrics(run(ready))["regret"] == pytest.approx(34.74, abs=0.005)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("clock-change", [81, 100]), ("row-per-sale", [4, 5]), ("column-per-day", [7, 3, 5])],
)
def test_last_repeats_the_same_time_of_the_cycle(name, expected):
    assert list(next_of(sample(name), name).table.filter(like="predicted_").iloc[:, 0]) == expected


@pytest.mark.parametrize("missing", ["skip", "zero"])
@pytest.mark.parametrize(
    ("file", "monday", "muffins"),
    [
        ("cafe_week2", "2026-12-28", False),
        ("cafe_only_week2", "2026-12-28", False),
        ("cafe_one_sunday", "2026-12-21", True),
    ],
)
def test_a_cafe_stays_closed_on_sunday_and_orders_no_stopped_muffins(missing, file, monday, muffins):
    found = next_of(sample("cafe", missing=missing), "cafe", f"{file}.csv")
    assert set(found.table["instance"]) == {monday}
    assert ("Muffin" in set(found.table["item"])) == muffins
    assert any("for 'Muffin'" in notice.message for notice in found.warnings) != muffins


@pytest.mark.parametrize("missing", ["skip", "zero"])
def test_an_item_that_sells_now_and_then_or_was_sold_out_has_not_stopped(missing):
    table = sales()
    table = table[
        (table["product"] != "pie") | ((table.index // 3 % 5 == 0) & (table["date"] < "2024-04-20"))
    ]
    table = table[(table["product"] != "cake") | (table["date"] < "2024-04-27")]
    assert list(following(table, missing=missing).table["item"]) == ["bread", "cake", "pie"]


def test_an_item_whose_sales_fell_to_zero_is_ordered_only_on_request():
    table = sales()
    table.loc[(table["product"] == "pie") & (table["date"] > "2024-04-20"), "sold"] = 0
    found = following(table)
    assert (list(found.table["item"]), codes(found)) == (["bread", "cake"], ["items_left_out"])
    assert "only zeros, since 2024-04-20" in found.warnings[0].message
    asked = following(table, pd.concat([table, sales(1, start="2024-04-30").assign(sold=None)]))
    assert (list(asked.table["item"]), codes(asked)) == (["bread", "cake", "pie"], ["item_at_zero"])
    alone = following(table.query("product == 'pie'"))
    assert (list(alone.table["item"]), codes(alone)) == (["pie"], ["item_at_zero"])


def test_a_shop_that_has_begun_to_open_on_sundays():
    table = sales(118)  # to Saturday 27 April
    table = table[(pd.to_datetime(table["date"]).dt.day_of_week != 6) | (table["date"] > "2024-04-10")]
    assert set(following(table, missing="skip").table["instance"]) == {"2024-04-28"}


@pytest.mark.parametrize("missing", [None, "skip", "zero"])
@pytest.mark.parametrize(
    ("row", "typed"), [(7, "2204-01-03"), (359, "2042-04-29"), (200, "2014-03-07"), (7, "2025-01-03")]
)
def test_a_mistyped_year_is_refused_by_its_row(missing, row, typed):
    table = sales()
    table.loc[row, "date"] = typed
    refusal = refused("suspect_value", typed, row=row + 2, column="date")
    with refusal:
        history(table, missing=missing)
    with refusal:
        following(sales(), table, missing=missing)


def test_a_year_too_many_that_lands_just_after_the_end():
    table = sales(400)
    table.loc[3 * 70, "date"] = "2025-03-11"
    with refused("suspect_value", row=212):
        history(table, missing="skip")


def test_a_seasonal_stall_is_no_mistyped_year():
    table = pd.concat(
        [sales(30, start="2022-12-01"), sales(30, start="2023-12-01"), sales(1, start="2024-12-01")]
    )
    assert history(table, missing="skip").summary.rows == len(table)


@pytest.mark.parametrize("missing", ["skip", "zero"])
@pytest.mark.parametrize(
    ("frequency", "count", "expected"),
    [("SMS", 40, "2025-09-01"), ("SMS", 41, "2025-09-15"), ("SME", 27, "2025-02-28")],
)
def test_dates_twice_a_month_go_on_to_the_next_of_those(missing, frequency, count, expected):
    dates = pd.date_range("2024-01-01", periods=count, freq=frequency)
    table = sales(count, items=("bread",)).assign(date=dates)
    assert list(following(table, missing=missing).table["instance"]) == [expected]


def test_irregular_dates_say_that_the_next_is_a_guess():
    days = np.random.default_rng(0).integers(4, 20, 40).cumsum()
    table = sales(40, items=("bread",)).assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
    assert "next_date_unclear" in codes(following(table, missing="skip"))


@pytest.mark.parametrize("missing", [None, "zero"])
def test_a_chosen_date(missing):
    table = sales()
    ready = history(table, missing=missing)
    output = run(ready)
    earlier = decided(ready, output, table, date=pd.Timestamp("2024-04-10")).table
    pd.testing.assert_frame_equal(earlier, decided(ready, output, table[table["date"] < "2024-04-10"]).table)
    later = decided(ready, output, table, date=pd.Timestamp("2024-06-04"))
    assert (set(later.table["instance"]), codes(later)) == ({"2024-06-04"}, ["stale_history"])
    assert later.table["decision"].sum() == pytest.approx(60, abs=12)  # the weeks between are not zeros
    with refused("too_little_data", "2024-01-01"):
        decided(ready, output, table, date=pd.Timestamp("2023-04-10"))


def test_a_row_per_sale_and_a_column_per_day_equal_the_plain_history():
    table = sales(60)
    expected = metrics(run(history(table)))
    receipts = table.loc[table.index.repeat(table["sold"])].drop(columns="sold")
    receipts["receipt"] = np.arange(len(receipts)) // 2
    assert metrics(run(history(receipts, UNBOUND, repeats="count"))) == expected
    across = table.pivot(index="product", columns="date", values="sold")
    across = across.rename(columns=lambda day: f"{pd.Timestamp(day):%d.%m.%Y}").assign(
        Total=across.sum(axis=1)
    )
    ready = prepared(UNBOUND, features=across.reset_index(), data={"item": "product", "history": {}})
    assert metrics(run(ready)) == expected
    assert "Total" not in inputs(ready)


@pytest.mark.parametrize(
    ("problem", "text", "refusal"),
    [
        (
            UNBOUND,
            "p,2024-01-01,2024-01-02,2024-01-03\na,1,2,3\nb,1,-2,3\n",
            refused("bad_value", "-2", row=3, column="2024-01-02"),
        ),
        (UNBOUND, "p,2024-02-28,2024-02-30,2024-03-01\na,1,2,3\n", refused("bad_table", "'2024-02-30'")),
        (UNBOUND, "p,mon,tue\na,1,2\n", refused("missing_option", "each date")),
        (
            ORDERS,
            "p,2024-01-01,2024-01-02\na,1,2\n",
            refused("conflicting_options", at=("problem", "demands")),
        ),
    ],
)
def test_a_faulty_column_per_day_is_refused(problem, text, refusal):
    with refusal:
        prepared(
            problem, features=text, data={"item": "p", "history": {}}, split={"fractions": [0.34, 0.33, 0.33]}
        )


def test_a_real_till_runs_as_it_is(shared_data):
    till = (shared_data / "till/bread_basket.csv").read_bytes()
    keys = {"instance": "Date", "item": "Item", "history": {"repeats": "count", "missing": "zero"}}
    ready = prepared(UNBOUND, features=till, data=keys)
    coffee = ready.dataset.layout.item_names[:] == "Coffee"
    assert (ready.targets.sum(), ready.targets[coffee].sum(), ready.study.data.inputs) == (21_293, 5_471, ())
    orders = decided(ready, run(ready), till).table.set_index("item")
    assert (set(orders["instance"]), orders["decision"].idxmax()) == ({"2017-04-10"}, "Coffee")


def test_real_sales_with_a_column_per_day_run_as_they_are(shared_data):
    across = (shared_data / "m5/ten_products.csv").read_bytes()
    ready = prepared(UNBOUND, features=across, data={"item": "id", "history": {}})
    assert ready.targets.sum() == 11_709
    assert list(decided(ready, run(ready), across).table["instance"]) == ["2016-04-25"] * 10


@pytest.mark.parametrize("method", ["last", "quantile"])
def test_a_product_with_no_past_is_not_ordered_like_the_average_one(method):
    ready = history(sales(), study={"methods": [method]})
    first = pd.DataFrame({"date": ["2024-04-30"], "product": "tart"})
    found = decided(ready, run(ready), pd.concat([sales(), first]))
    assert (list(found.table["decision"]), "new_item" in codes(found)) == ([0], True)


@pytest.mark.parametrize("missing", [None, "skip", "zero"])
@pytest.mark.parametrize(
    ("date", "typed"),
    [("2024-02-20", "2042-02-20"), ("2024-02-20", "2025-02-20"), ("2024-04-29", "2025-04-29")],
)
def test_a_mistyped_year_on_a_whole_date_or_in_a_header(missing, date, typed):
    across = sales().pivot(index="product", columns="date", values="sold").rename(columns={date: typed})
    with refused("suspect_value", typed):
        prepared(
            UNBOUND, features=across.reset_index(), data={"item": "product", "history": {"missing": missing}}
        )
    with refused("suspect_value", typed):
        history(sales().replace(date, typed), missing=missing)


def test_two_sales_of_one_day_are_each_quoted_as_written():
    table = pd.concat([sales().assign(date=sales()["date"] + time) for time in (" 07:16", " 08:38")])
    with refused("repeated_key", "08:38 / bread", "'2024-01-01 07:16 / bread'"):
        history(table)
