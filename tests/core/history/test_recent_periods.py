"""`history.recent`: only the last periods become rows, and their inputs still see the earlier ones."""

import numpy as np
import pandas as pd
import pytest

import dflboard
from tests.core.studies import HISTORY, ORDERS, prepared, sales


def inputs_of(table, **history):
    dataset = prepared(ORDERS, features=table, data=HISTORY | {"history": history}).dataset
    return dataset.layout.names.tolist(), {one.name: one.values for one in dataset.built.inputs}


@pytest.mark.parametrize("recent", [60, 5_000])
def test_the_last_days_have_the_inputs_that_they_have_in_the_whole_history(recent):
    table = sales(400)
    (days, inputs), (_, whole) = inputs_of(table, recent=recent), inputs_of(table)
    assert days == table["date"].unique().tolist()[-recent:]
    assert whole.keys() - inputs.keys() == ({"date (month)"} if recent == 60 else set())
    for name, values in inputs.items():
        np.testing.assert_array_equal(values, whole[name][-3 * recent :])


def test_with_a_horizon_it_counts_days_and_not_hours():
    times = pd.date_range("2024-01-01", periods=24 * 60, freq="h")
    table = pd.DataFrame({"time": times, "price": np.random.default_rng(0).normal(50, 9, len(times))})
    data = {"instance": "time", "history": {"horizon": "day", "recent": 29}}
    battery = {"template": "battery", "prices": "price", "power": 1, "energy": 2}
    layout = prepared(battery, features=table, data=data).dataset.layout
    assert (layout.names[0], len(layout), len(layout.rows)) == ("2024-02-01", 29, 29 * 24)


def test_without_rows_the_day_after_the_studys_own_is_decided():
    table, data = sales(200), HISTORY | {"history": {"recent": 70}}
    study = {"data": data, "problem": ORDERS, "methods": ["last"], "seeds": 1}
    findings = dflboard.run_study(study, features=table, progress=False)
    assert findings.decide(1)["decision"].tolist() == table["sold"][-21:-18].tolist()  # a week before
    pd.testing.assert_frame_equal(findings.decide(1), findings.decide(1, table))
