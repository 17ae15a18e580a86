"""A history's column that changes over time enters by its past only, unless it is known ahead."""

import numpy as np
import pandas as pd
import pytest

from core.history.columns.roles import guessed_roles
from core.rows.options import Data
from core.rows.rows import Rows
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files
from tests.core.studies import HISTORY, ORDERS, as_bytes, decided, metrics, prepared, run, sales
from tests.refusals import refused


def study(table, methods=("pfl",), **data):
    return prepared(ORDERS, features=table, data=HISTORY | data, methods=methods)


def orders(ready, table):
    return decided(ready, run(ready), table).table["decision"].to_numpy()


def with_customers(days=120):
    table = sales(days)
    return table.assign(customers=np.random.default_rng(1).binomial(table["sold"].astype(int), 0.8))


def with_tomorrow(table, **known):
    tomorrow = sales(1, start=pd.Timestamp(table["date"].max()) + pd.Timedelta(days=1))
    return pd.concat([table, tomorrow.assign(sold=np.nan, **known)], ignore_index=True)


def with_promotions():
    table = sales().assign(promo=np.random.default_rng(2).binomial(1, 0.2, 360))
    return table.assign(sold=table["sold"] + 50 * table["promo"])


def values(ready, name):
    one = next(one for one in ready.dataset.inputs if one.name == name)
    return ready.dataset.built.in_own_units(one).values


def test_the_same_days_customers_do_not_flatter_the_results():
    table = with_customers()
    ready = study(table)
    assert (ready.study.data.inputs, ready.study.data.past_inputs) == ((), ("customers",))
    (notice,) = ready.warnings
    assert "only earlier values are used: 'customers'" in notice.message
    honest = metrics(run(study(table, exclude=["customers"])))["regret"]
    assert metrics(run(ready))["regret"] == pytest.approx(honest, rel=0.1)
    assert metrics(run(study(table, inputs=["customers"])))["regret"] < 0.8 * honest


@pytest.mark.parametrize("scale", ["own", "shared"])
def test_a_past_column_is_seen_no_sooner_than_the_targets(scale):
    table = with_customers()
    ready = study(table, history={"lead": 2, "scale": scale})
    earlier = table.groupby("product")["customers"].shift(2)
    mean = earlier.groupby(table["product"]).transform(lambda own: own.rolling(7, min_periods=1).mean())
    ending = ", less its level)" if scale == "own" else ")"
    np.testing.assert_allclose(values(ready, f"customers (newest{ending}"), earlier)
    np.testing.assert_allclose(values(ready, f"customers (mean of 7{ending}"), mean)


def test_tomorrows_rows_change_no_order_and_their_values_are_not_used():
    table = with_customers()
    ready = study(table)
    np.testing.assert_array_equal(orders(ready, with_tomorrow(table)), orders(ready, table))
    found = decided(ready, run(ready), with_tomorrow(table, customers=500))
    np.testing.assert_array_equal(found.table["decision"], orders(ready, table))
    assert [notice.code for notice in found.warnings] == ["column_roles"]


@pytest.mark.parametrize("told_by", ["inputs", "tomorrow's rows"])
def test_a_promotion_that_is_known_ahead_moves_the_order(told_by):
    table = with_promotions()
    ready = study(table, inputs=["promo"]) if told_by == "inputs" else study(with_tomorrow(table, promo=0))
    lift = orders(ready, with_tomorrow(table, promo=1)) - orders(ready, with_tomorrow(table, promo=0))
    assert lift == pytest.approx(50, abs=15)
    with refused("missing_rows", "'promo'"):
        orders(ready, table)


def test_a_copy_keeps_each_role_whatever_its_file_shows():
    table = with_promotions().assign(customers=with_customers()["customers"])
    stored = study(with_tomorrow(table, promo=0)).study.to_dict()
    files = Files(contents={"features.csv": as_bytes(with_tomorrow(table, customers=3))})
    data = prepare(parse_study(stored), files).study.data
    assert (data.inputs, data.past_inputs) == (("promo",), ("customers",))


CALENDAR = {
    "weekday": lambda dates: dates.day_name(),
    "wochentag": lambda dates: np.array(["Mo", "Di", "Mi", "Do", "Fr", "Sa", "So"])[dates.day_of_week],
    "weekend": lambda dates: (dates.day_of_week >= 5).astype(int),
    "month": lambda dates: dates.month,
    "month_name": lambda dates: dates.month_name(),
    "week": lambda dates: dates.isocalendar()["week"].to_numpy(),
    "year": lambda dates: dates.year,
}


def with_calendar(table):
    return table.assign(**{name: part(pd.DatetimeIndex(table["date"])) for name, part in CALENDAR.items()})


@pytest.mark.parametrize("days", [397, 30], ids=["all", "one month"])
def test_calendar_columns_are_worked_out_for_the_next_date(days):
    table = sales(397, start="2023-12-01")  # to the last day of 2024
    ready, new = study(with_calendar(table)), table.tail(3 * days)
    assert ready.study.data.inputs == tuple(CALENDAR)
    found = decided(ready, run(ready), with_calendar(new))
    np.testing.assert_allclose(found.table["decision"], orders(ready, with_calendar(with_tomorrow(new))))
    assert found.warnings == []
    np.testing.assert_allclose(found.table["decision"], orders(ready, with_tomorrow(with_calendar(new))))


def test_a_blank_in_a_price_that_never_changes():
    clean = sales().assign(price=lambda rows: rows["product"].map({"bread": 3.25, "cake": 14.5, "pie": 2}))
    table = clean.assign(price=clean["price"].mask(clean.index.isin([0, 359])))
    ready = study(table)
    assert ready.warnings == []
    np.testing.assert_array_equal(orders(ready, table), orders(study(clean), clean))


def test_each_role_is_guessed():
    table = with_calendar(with_customers())
    rng = np.random.default_rng(3)
    table = table.assign(
        shelf=table["product"].str.len(),
        month_total=table.groupby("month")["sold"].transform("sum"),
        in_stock=np.where(rng.random(360) < 0.95, 1, np.nan),
        sky=rng.choice(["sun", "rain"], 360),
        promo=rng.choice(["x", ""], 360),
    )
    table = with_calendar(with_tomorrow(table, promo=["", "x", ""]))
    rows = Rows.of(Files(contents={"sales.csv": as_bytes(table)}).table("sales.csv"))
    expected = {
        "shelf": "constant",
        "weekend": "calendar",
        "promo": "ahead",
        "customers": "past",
        "month_total": "past",
        "in_stock": "past",
        "sky": "unused",
    }
    assert guessed_roles(rows, Data(features="sales.csv", **HISTORY), ["sold"], list(expected)) == expected


def test_a_rule_does_not_go_by_yesterdays_value_of_its_column():
    table = with_customers().rename(columns={"customers": "plan"})
    ready = study(table, methods=[{"name": "rule", "column": "plan"}])
    assert list(orders(ready, with_tomorrow(table, plan=[1, 2, 3]))) == [1, 2, 3]
    with refused("missing_rows", "'plan'"):
        orders(ready, table)


def test_a_past_column_that_is_absent_or_wholly_blank():
    table = with_customers()
    with refused("missing_column", "mean 'customers'", column="customer"):
        study(table, past_inputs=["customer"])
    with refused("missing_column", "'customers' in new.csv"):
        orders(study(table), sales())
    with refused("no_data", "'customers'"):
        orders(study(table), table.assign(customers=np.nan))
