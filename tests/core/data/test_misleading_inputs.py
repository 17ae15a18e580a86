"""Columns that identify people, or that were fitted to the targets, are no inputs by default."""

import numpy as np
import pandas as pd
import pytest

from tests.core.studies import LONG, TOP_2, long_table, metrics, prepared, run

ROWS = np.arange(360)
USUAL = ("x", "kind", "weight")


def with_column(name, values, **data):
    return prepared(TOP_2, data=LONG | data, features=long_table().assign(**{name: values}))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("who", [f"Person {row}" for row in ROWS]),
        ("notes", [f"Rang on day {row}" if row % 10 == 0 else "" for row in ROWS]),
        ("contact", [f"+1-555-{row:04}" for row in ROWS]),
        ("telefon", 254_700_000_000 + 7_919 * ROWS),
        ("Phone number", 5_550_100 + ROWS // 6),
        ("Surname", [f"Family {row // 6}" for row in ROWS]),
        ("PatientID", 100 + ROWS // 3),
        ("id", ROWS),
    ],
)
def test_names_phone_numbers_and_ids_are_left_out_unless_they_are_named(name, values):
    ready = with_column(name, values)
    assert (ready.study.data.inputs, ready.warnings) == (USUAL, [])
    named = with_column(name, values, inputs=["x", name])
    assert named.study.data.inputs == ("x", name)
    assert [notice.code for notice in named.warnings] == ["identifying_input"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", 20_000 + 137 * ROWS),
        ("population", 10_000_000 * (1 + ROWS)),
        ("phone calls", ROWS),
        ("spend_mobile", ROWS),
        ("paid", ROWS),
        ("mobile", ROWS),
        ("phone", ROWS % 2),
        ("store_id", [f"S{row % 12}" for row in ROWS]),
        ("born", pd.date_range("1990-01-01", periods=360)),
    ],
)
def test_amounts_kinds_and_dates_stay(name, values):
    assert with_column(name, values).study.data.inputs == (*USUAL, name)


def weeks(change=lambda table, later: table, **data):
    """The forecast is an honest one, until `change` alters the table. `later` marks the rows after training."""
    table = long_table(days=200)
    table["forecast"] = 10 + 2 * table["x"] + np.random.default_rng(1).normal(size=len(table))
    table = change(table, table["day"] >= "160")
    return prepared(TOP_2, data=LONG | data, features=table, split={"kind": "ordered"})


def fitted(table, later):
    close = table["value"] + np.random.default_rng(2).normal(0, 0.4, len(table))
    return table.assign(forecast=table["forecast"].where(later, close))


def test_a_forecast_that_was_fitted_on_the_training_rows_is_not_learned_from():
    ready, named = weeks(fitted), weeks(fitted, inputs=[*USUAL, "forecast"])
    assert ready.study.data.inputs == USUAL
    ((left_out,), (kept,)) = ready.warnings, named.warnings
    assert "'forecast' follows a target far better" in kept.message
    assert "not learned from" in left_out.message
    assert metrics(run(ready)) == metrics(run(weeks(exclude="forecast")))
    assert metrics(run(ready))["regret"] < metrics(run(named))["regret"]


def good(table):
    return fitted(table, pd.Series(False, table.index))


@pytest.mark.parametrize(
    "change",
    [
        lambda table, later: table,
        lambda table, later: fitted(table, table["day"] >= "180"),
        lambda table, later: good(table).assign(value=table["value"] + 20 * later),
        lambda table, later: good(table).assign(value=table["value"] * (1 + 3 * later)),
        lambda table, later: good(table).assign(value=table["value"] + 200 * (table.index == 1_000)),
    ],
    ids=["honest", "worse in the test part alone", "a new level", "growth", "an outlier"],
)
def test_other_forecasts_stay(change):
    assert "forecast" in weeks(change).study.data.inputs
