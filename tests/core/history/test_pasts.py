"""A row's past, as a pretrained forecaster gets it. Each target is its period's number, so the answers are known."""

import numpy as np
import pandas as pd
import pytest

from tests.core.methods.small_studies import tasks


def pasts(table, history, problem=None, **keys):
    """(target, past, periods ahead) for every row of the three parts."""
    contents = {
        "data": {"features": "rows.csv", "instance": "time", "history": history, **keys},
        "problem": problem or {"template": "newsvendor", "demands": "value", "underage": 2, "overage": 1},
    }
    return [
        (target, *past)
        for task in tasks(contents, rows=table)
        for target, past in zip(
            task.targets[:, 0], task.features.source.pasts(task.features.rows), strict=True
        )
    ]


def counting(periods, step="D"):
    times = pd.date_range("2024-01-01", periods=periods, freq=step).astype(str)
    return pd.DataFrame({"time": times, "value": np.arange(periods)})


@pytest.mark.parametrize("lead", [1, 3])
def test_a_past_is_the_items_own_and_ends_a_lead_before_its_row(lead):
    days = counting(400)
    table = pd.concat([days.assign(item="b"), days[30:].assign(item="a", value=days["value"] + 1_000)])
    found = pasts(table, {"lead": lead}, item="item")
    assert len(found) == 770
    for target, past, ahead in found:
        first, newest = 1_030 if target >= 1_000 else 0, int(target) - lead
        assert (past.tolist(), ahead) == (list(range(first, newest + 1))[-366:], lead)


def test_a_skipped_period_keeps_its_place():
    _, past, ahead = pasts(counting(40).drop([5, 38]), {"missing": "skip"})[-1]
    np.testing.assert_array_equal(past, [np.nan if day in (5, 38) else day for day in range(39)])
    assert ahead == 1


def test_no_hour_of_a_horizon_sees_another():
    battery = {"template": "battery", "prices": "value", "power": 1, "energy": 2}
    found = pasts(counting(24 * 20, "h"), {"horizon": "day"}, battery)
    assert len(found) == 480
    for target, past, ahead in found:
        day, hour = divmod(int(target), 24)
        assert (past.tolist(), ahead) == (list(range(24 * day)), hour + 1)
