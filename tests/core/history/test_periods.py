"""What counts as one period of a history: its step, its label, and whether it is over."""

import holidays
import numpy as np
import pandas as pd
import pytest

from core.errors import InputError, Key
from core.plans.newer_data import on_newer_data
from core.runs.prepare import prepare
from core.tables import Files
from tests.core.history.test_history import history
from tests.core.history.test_history_warnings import codes
from tests.core.studies import ORDERS, as_bytes, decided, prepared, run, sales
from tests.refusals import refused


def series(labels, sold=None):
    return pd.DataFrame({"date": labels, "sold": 100 + np.arange(len(labels)) if sold is None else sold})


def alone(table, method="pfl", **options):
    return history(table, keys=(), study={"methods": [method]}, **options)


def next_order(table, changes=None, **options):
    ready = alone(table, **options)
    return tuple(
        decided(ready, run(ready), table, changes=changes or {}).table.iloc[0][["instance", "decision"]]
    )


@pytest.mark.parametrize(
    ("step", "noun", "missing"),
    [
        *[("14D", "fortnight", missing) for missing in (None, "zero", "skip")],
        ("28D", "4-week period", None),
        ("10D", "10-day period", "zero"),
        ("QS", "quarter", None),
        ("QE", "quarter", "zero"),
        ("ME", "month", None),
        ("YS", "year", None),
        ("4h", "4-hour period", None),
        ("5min", "5-minute period", None),
        ("SMS", "day", "zero"),
    ],
)
def test_any_regular_step_is_a_period(step, noun, missing):
    dates = pd.date_range("1960-01-01", periods=61, freq=step)
    table = series(dates[:-1])
    ready = alone(table, missing=missing)
    assert (len(ready.targets), ready.summary.period) == (60, noun)
    date, order = decided(ready, run(ready), table).table.iloc[0][["instance", "decision"]]
    assert (pd.Timestamp(date), order) == (dates[-1], pytest.approx(160, abs=6))


def test_an_absent_fortnight_is_one_gap():
    table = series(pd.date_range("2020-01-03", periods=40, freq="14D")).drop(index=2)
    with refused("missing_rows", "2020-01-31"):
        alone(table)
    assert list(alone(table, missing="zero").targets[:4, 0]) == [100, 101, 0, 103]


@pytest.mark.parametrize("spelling", ["%b-%d", "%d-%b"])
def test_days_without_a_year_are_not_taken_for_months(spelling):
    table = series(pd.date_range("2024-01-01", periods=180).strftime(spelling))
    with refused("bad_value", "no year", row=2, column="date"):
        alone(table, missing="skip")


MONTHS, WEEKS = (
    pd.period_range("2015-01", periods=120, freq="M"),
    pd.period_range("2019-06-03", periods=109, freq="W"),
)


@pytest.mark.parametrize(
    ("labels", "period", "following"),
    [
        (MONTHS.strftime("%Y%m"), "month", "2025-01-01"),
        (MONTHS.strftime("%y-%b"), "month", "2025-01-01"),
        (WEEKS.start_time.strftime("%G%V"), "week", "2021-07-05"),
        (WEEKS.astype(str), "week", "2021-07-05"),
        (pd.date_range("2022-01-02", periods=156, freq="7D").strftime("%Y-W%U"), "week", "2024-12-30"),
    ],
)
def test_labels_of_months_and_weeks(labels, period, following):
    ready = alone(series(labels), country="DE")
    assert (ready.summary.period, list(ready.targets[:, 0])) == (period, list(100 + np.arange(len(labels))))
    assert list(decided(ready, run(ready), series(labels)).table["instance"]) == [following]


def holiday_weeks(effect=100):
    """The Mondays of five years up to the week before Easter 2024, and each week's holidays and sales."""
    days = pd.date_range("2019-01-07", "2024-03-24")
    counts = np.isin(days.date, list(holidays.DE(years=range(2019, 2025)))).reshape(-1, 7).sum(axis=1)
    return days[::7], counts, 100 + effect * counts + np.random.default_rng(0).integers(-3, 4, len(counts))


@pytest.mark.parametrize(("later", "following"), [(0, "2024-03-25"), (6, "2024-03-31")])
def test_the_sales_show_whether_weeks_are_labelled_by_their_last_days(later, following):
    mondays, _, sold = holiday_weeks()
    table = series(mondays + pd.Timedelta(days=later), sold)
    _, by_monday = next_order(series(mondays, sold), country="DE", dates_mark="start")
    assert next_order(table, country="DE") == (following, by_monday)
    assert by_monday == pytest.approx(200, rel=0.1)


def test_where_the_sales_do_not_show_it_the_header_does_or_the_user_is_asked():
    mondays, counts, sold = holiday_weeks(effect=0)
    table = series(mondays + pd.Timedelta(days=6), sold)
    with refused("ambiguous", "'2019-01-13'", keys=[Key("dates_mark", "end")]):
        alone(table, country="DE")
    named = table.rename(columns={"date": "Week ending"})
    for ready in (
        alone(table, country="DE", dates_mark="end"),
        alone(series(mondays, sold), country="DE"),
        prepared(ORDERS, features=named, data={"instance": "Week ending", "history": {"country": "DE"}}),
    ):
        (holiday_counts,) = (one.values for one in ready.dataset.inputs if one.name.endswith("(holidays)"))
        assert list(holiday_counts) == list(counts)


@pytest.mark.parametrize(("step", "expected"), [("ME", [1, 0, 0, 2]), ("QE", [1, 5, 0, 3])])
def test_months_and_quarters_labelled_by_their_last_days_get_their_own_holidays(step, expected):
    ready = alone(series(pd.date_range("2019-01-01", periods=20, freq=step)), country="DE")
    assert list(ready.dataset.inputs[-1].values[:4]) == expected


def days(start, end):
    return series(dates := pd.date_range(start, end), 100 + np.arange(len(dates)) % 7)


WEEKLY = {"period": "week", "repeats": "sum"}


@pytest.mark.parametrize("method", ["pfl", "last"])
def test_unfinished_weeks_are_no_periods(method):
    table = days("2024-01-04", "2024-07-02")  # from a Thursday to a Tuesday
    ready = alone(table, method, **WEEKLY)
    assert (list(ready.targets[:, 0]), codes(ready)) == ([721] * 25, ["partial_period"] * 2)
    assert next_order(table, method=method, **WEEKLY) == ("2024-07-01", pytest.approx(721, abs=1))
    assert len(alone(table, partial="keep", **WEEKLY).targets) == 27


def test_an_unfinished_week_is_no_zero_before_the_rows_to_decide():
    table = pd.concat([days("2024-01-01", "2024-07-02"), series([pd.Timestamp("2024-07-08")], np.nan)])
    ready = alone(table, "last", missing="zero", **WEEKLY)
    for options in ({}, {"date": pd.Timestamp("2024-07-08")}):
        assert list(decided(ready, run(ready), table, **options).table["decision"]) == [721]


@pytest.mark.parametrize(("period", "end", "count"), [("week", "2024-08-30", 35), ("month", "2024-08-30", 8)])
def test_a_period_that_ends_on_closed_days_is_whole(period, end, count):
    ready = alone(series(pd.bdate_range("2024-01-01", end)), period=period, repeats="sum")
    assert (len(ready.targets), codes(ready)) == (count, [])


@pytest.mark.parametrize(("until", "count"), [("12:00", 59), ("17:30", 60)])
def test_a_till_that_was_exported_at_noon(until, count):
    minutes = np.random.default_rng(0).integers(8 * 60, 18 * 60, (60, 40)) + 1_440 * np.arange(60)[:, None]
    stamps = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(minutes.ravel()), "min")
    assert len(alone(series(stamps[stamps < f"2024-02-29 {until}"], 1), repeats="sum").targets) == count


def test_a_last_week_with_far_less_than_usual_is_asked_about():
    table = series(pd.date_range("2023-01-08", periods=60, freq="7D"), [700, 720] * 29 + [710, 200])
    assert len(alone(table).targets) == 59
    with refused("ambiguous", "2024-02-25", keys=[Key("partial", "skip")]):
        next_order(table, method="last")
    assert next_order(table, {"partial": "skip"}, method="last") == ("2024-02-25", 710)
    assert next_order(table, {"partial": "keep"}, method="last") == ("2024-03-03", 200)


def test_the_pharmacys_last_week_is_unfinished(shared_data):
    content = (shared_data / "sales" / "pharmacy_weekly.csv").read_bytes()
    drugs = content.decode().splitlines()[0].split(",")[1:]
    ready = prepared(ORDERS | {"demands": drugs}, features=content, data={"instance": "datum", "history": {}})
    assert (len(ready.dataset.layout.names), ready.dataset.layout.names[-1]) == (301, "10/6/2019")


def test_weekly_totals_are_not_mixed_with_daily_ones():
    weekly = series(pd.date_range("2023-06-05", "2023-12-25", freq="7D"), 721)
    table = pd.concat([weekly, days("2024-01-01", "2024-03-31")])
    with refused("ambiguous", keys=[Key("period", "week"), Key("repeats", "sum")]):
        alone(table, missing="zero")
    assert list(alone(table, **WEEKLY).targets[:, 0]) == [721] * 43


def test_hours_that_end_at_24_are_summed_into_their_own_day():
    table = sales(30, items=[f"{hour:02}:00" for hour in range(1, 25)])
    ready = alone(series(table["date"] + " " + table["product"], table["sold"]), period="day", repeats="sum")
    assert list(ready.targets[:, 0]) == list(table.groupby("date")["sold"].sum())


def test_a_retraining_does_not_inherit_that_the_last_week_is_whole():
    days = series(pd.date_range("2024-01-01", periods=7 * 40 + 2))
    ready = alone(days[:-9], period="week", repeats="sum", partial="keep")
    (key,), new = ready.study.runs(), Files(contents={"new.csv": as_bytes(days)})
    newer = on_newer_data(ready.study, ready.dataset.files, key, new, {"features": "new.csv"}, None)
    assert len(prepare(*newer).targets) == 40


def first_advice(table, **options):
    with pytest.raises(InputError) as refusal:
        alone(table, **options)
    key = refusal.value.keys[0]
    return {key.name: key.value}


def test_the_first_advice_on_a_gap_follows_from_the_values():
    dates = pd.date_range("2024-01-01", periods=60).delete(30)
    assert first_advice(series(dates)) == {"missing": "skip"}
    assert first_advice(series(dates, np.resize([1, 4, 2], 59))) == {"missing": "zero"}


def test_the_first_advice_on_overlapping_exports_doubles_nothing():
    table = series(pd.date_range("2024-01-01", periods=60))
    twice = pd.concat([table[:40], table[30:]])
    assert list(alone(twice, **first_advice(twice)).targets[:, 0]) == list(table["sold"])
    assert first_advice(pd.concat([table, table.assign(sold=3)])) == {"repeats": "sum"}
    assert first_advice(twice.assign(sold=1)) == {"repeats": "sum"}
