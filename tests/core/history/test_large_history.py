"""What makes a large history quick must not change a digit of it."""

import numpy as np
import pandas as pd
import pytest

from core.history.inputs import lagged
from core.history.inputs.timeline import Timeline
from tests.core.studies import HISTORY, ORDERS, decided, metrics, prepared, run, sales
from tests.refusals import refused


def shop(unit=1.0):
    """One item sells every day, one has gaps, one is never sold on Mondays of late, and one is new."""
    table = sales(300, ("bread", "cake", "pie", "tart"))
    day, product = table.index // 4, table["product"]
    absent = (product == "cake") & (day % 11 == 0) | (product == "pie") & (day > 20) & (day % 7 == 6)
    return table.assign(sold=table["sold"] * unit)[~(absent | (product == "tart") & (day < 290))]


def ready(table, method="pfl", **history):
    return prepared(ORDERS, features=table, data=HISTORY | {"history": history}, methods=[method])


def test_inputs_do_not_depend_on_how_the_items_are_cut_into_blocks(monkeypatch):
    whole = ready(shop(0.1), missing="skip").tasks()[0].features
    monkeypatch.setattr(lagged, "BLOCK_ENTRIES", 100)
    cut = ready(shop(0.1), missing="skip").tasks()[0].features
    np.testing.assert_array_equal(cut.numbers, whole.numbers)
    np.testing.assert_array_equal(cut.transform.level, whole.transform.level)
    np.testing.assert_array_equal(cut.transform.size, whole.transform.size)


@pytest.mark.parametrize(
    ("method", "unit", "history", "drops"),
    [
        ("pfl", 1, {"missing": "zero", "lead": 3}, True),
        ("pfl", 1, {"missing": "skip"}, True),
        ("pfl", 1, {"missing": "zero", "scale": "shared", "lags": [1, 200]}, True),
        ("quantile", 1, {"missing": "skip"}, True),
        ("pfl", 0.1, {"missing": "zero"}, False),
    ],
)
def test_the_newest_entries_decide_as_all_of_them_do(monkeypatch, method, unit, history, drops):
    table, recent, dropped = shop(unit), Timeline.recent, []
    output = run(study := ready(table, method, **history))

    def watched(timeline, reach=0):
        dropped.append(len(timeline.known) - len((kept := recent(timeline, reach)).known))
        return kept

    monkeypatch.setattr(Timeline, "recent", watched)
    from_newest = decided(study, output, table, next_periods=history.get("lead", 1))
    monkeypatch.setattr(Timeline, "recent", lambda timeline, reach=0: timeline)
    from_all = decided(study, output, table, next_periods=history.get("lead", 1))
    assert all(dropped) == drops
    pd.testing.assert_frame_equal(from_newest.table, from_all.table, check_exact=True)


@pytest.mark.parametrize("method", ["pfl", {"name": "sfge", "epochs": 1}, {"name": "saa", "scenarios": [5]}])
def test_single_precision_changes_the_regret_by_rounding_only(monkeypatch, method):
    double = metrics(run(ready(shop(), method, missing="zero")))
    monkeypatch.setattr(lagged, "MOST_ROWS_IN_DOUBLE", 100)
    study = ready(shop(), method, missing="zero")
    assert study.tasks()[0].features.numbers.dtype == np.float32
    assert metrics(run(study))["regret"] == pytest.approx(double["regret"], rel=1e-4)


def test_more_items_than_a_category_may_have_are_told_apart_by_their_past(monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_CATEGORIES", "12")
    table = sales(60, [f"item {number}" for number in range(13)])
    study = ready(table)
    assert "item (identity)" not in study.summary.inputs
    orders = decided(study, run(study), table).table.set_index("item")["decision"]
    assert orders[["item 0", "item 12"]].tolist() == pytest.approx([10, 130], rel=0.3)
    with refused("past_limit", "12 categories"):
        ready(table, scale="shared")
