"""Prices as markets export them: ranges of time, numbered hours, and hours that become quarter hours."""

import numpy as np
import pandas as pd
import pytest

from core.errors import Key
from tests.core.history.test_history import inputs
from tests.core.history.test_horizon import BATTERY, BERLIN, DEAREST, codes, daily, prices, sizes
from tests.core.studies import decided, run
from tests.refusals import refused

SPRING, AUTUMN = ("2024-03-10", "2024-04-05"), ("2024-10-10", "2024-11-05")


def with_skipped_hour(ranges):
    """Every hour of the wall clock, with no price for the one that never was."""
    starts = pd.date_range(*SPRING, freq="h", inclusive="left")
    stamps = starts.strftime("%d.%m.%Y %H:%M")
    if ranges:
        stamps += (starts + pd.Timedelta(hours=1)).strftime(" - %d.%m.%Y %H:%M")
    price = np.insert(prices(*SPRING)["price"], starts.get_loc("2024-03-31 02:00"), np.nan)
    return pd.DataFrame({"time": stamps, "price": price})


@pytest.mark.parametrize("ranges", [True, False])
def test_the_blank_row_of_a_skipped_hour_is_no_period(ranges):
    table = with_skipped_hour(ranges)
    ready = daily(table, BATTERY, timezone=BERLIN)
    assert (len(sizes(ready)), sizes(ready)["2024-03-31"], codes(ready)) == (26, 23, [])
    pd.testing.assert_frame_equal(inputs(ready), inputs(daily(prices(*SPRING), BATTERY, timezone=BERLIN)))
    assert set(decided(ready, run(ready), table).table["instance"]) == {"2024-04-05"}
    with refused("ambiguous", "02:00", keys=[Key("timezone", "Europe/Berlin")]):
        daily(table, BATTERY)


@pytest.mark.parametrize(
    ("name", "column", "per_hour", "total"),
    [
        ("entsoe_france_2022.csv", "Day-ahead Price [EUR/MWh]", 1, 2_416_695.00),
        ("entsoe_finland_2025.csv", "Day-ahead Price (EUR/MWh)", 4, 1_418_357.62),
    ],
)
def test_entsoe_exports_run_as_they_are(shared_data, name, column, per_hour, total):
    content = (shared_data / "prices" / name).read_bytes()
    ready = daily(content, BATTERY | {"prices": column}, data={"instance": "MTU (CET/CEST)"})
    days = pd.Series(sizes(ready)) / per_hour
    assert days.value_counts().to_dict() == {24: 363, 23: 1, 25: 1}
    assert ready.targets.sum() == pytest.approx(total, abs=0.005)
    assert len(decided(ready, run(ready), content).table) == 24 * per_hour


def numbered(season, step="h", first=1):
    table = prices(*season, step)
    table["time"] = table["time"].str[:10]
    return table.assign(hour=table.groupby("time").cumcount() + first)


@pytest.mark.parametrize("season", [SPRING, AUTUMN])
@pytest.mark.parametrize(("step", "first"), [("h", 1), ("h", 0), ("30min", 1), ("15min", 1)])
def test_numbered_periods_run_on_through_a_clock_change(season, step, first):
    table, keys = numbered(season, step, first), {"instance": ["time", "hour"]}
    ready = daily(table.sample(frac=1, random_state=0), BATTERY, data=keys, timezone=BERLIN)
    pd.testing.assert_frame_equal(
        inputs(ready), inputs(daily(prices(*season, step), BATTERY, timezone=BERLIN))
    )
    with refused("ambiguous", "hours", keys=[Key("timezone", "Europe/Berlin")]):
        daily(table, BATTERY, data=keys)


@pytest.mark.parametrize("season", [AUTUMN, ("2024-09-01", "2024-10-01")])
def test_hours_may_be_saved_with_a_decimal_point(season):
    table, keys = numbered(season), {"instance": ["time", "hour"]}
    whole, pointed = (
        daily(one, data=keys, timezone=BERLIN) for one in (table, table.astype({"hour": float}))
    )
    pd.testing.assert_frame_equal(inputs(whole), inputs(pointed))


def test_a_25th_hour_on_an_ordinary_day_is_refused():
    table = numbered(AUTUMN)
    table.loc[23, "hour"] = 25
    with refused("bad_value", "period 25", "2024-10-10", row=25, column="hour"):
        daily(table, BATTERY, data={"instance": ["time", "hour"]}, timezone=BERLIN)


HOURS = prices("2024-09-01", "2024-10-01")


def then_quarters(days=8, share=1.0):
    quarters = prices("2024-10-01", f"2024-10-{1 + days:02}", "15min")
    return pd.concat([HOURS, quarters.assign(price=share * quarters["price"])], ignore_index=True)


@pytest.mark.parametrize(
    ("days", "options"),
    [(8, {}), (8, {"missing": "zero"}), (8, {"missing": "skip"}), (1, {"period": "hour"})],
)
def test_an_hours_price_holds_for_each_of_its_quarters(days, options):
    table = then_quarters(days)
    ready = daily(table, BATTERY, timezone=BERLIN, **options)
    expected = np.append(HOURS["price"].repeat(4), table["price"][len(HOURS) :])
    np.testing.assert_array_equal(ready.targets[:, 0], expected)
    assert (set(sizes(ready).values()), codes(ready)) == ({96}, ["step_changed"])
    assert list(decided(ready, run(ready), table).table["predicted_prices"]) == list(
        expected[-7 * 96 : -6 * 96]
    )


@pytest.mark.parametrize("changes", [{}, {"repeats": "sum"}])
def test_a_run_on_hours_decides_quarter_hours(changes):
    ready = daily(HOURS, BATTERY, methods=["pfl"], timezone=BERLIN)
    output, table = run(ready), then_quarters()
    for new in (table, table[len(HOURS) :]):
        found = decided(ready, output, new, changes=changes).table
        assert (len(found), found["decision"].max()) == (96, 0.25)
        assert np.abs(found["predicted_prices"] - (50 + np.arange(96) // 4)).mean() < 4


@pytest.mark.parametrize(("share", "right", "wrong"), [(0.25, "sum", "mean"), (1, "mean", "sum")])
def test_the_values_show_how_quarters_make_an_hour(share, right, wrong):
    ready = daily(HOURS, DEAREST, timezone=BERLIN)
    output, table = run(ready), then_quarters(share=share)
    for changes in ({}, {"repeats": wrong}):
        with refused("ambiguous", row=722, keys=[Key("repeats", right)]):
            decided(ready, output, table, changes=changes)
    found = decided(ready, output, table, changes={"repeats": right}).table
    assert found["predicted_benefits"].mean() == pytest.approx(61.5, abs=3)


@pytest.mark.parametrize("missing", [None, "zero", "skip"])
def test_totals_of_two_lengths_are_not_mixed(missing):
    with refused("ambiguous", "totals", keys=[Key("period", "hour"), Key("repeats", "sum")]):
        daily(then_quarters(share=0.25), DEAREST, timezone=BERLIN, missing=missing)


def test_an_absent_price_is_never_zero():
    with refused("missing_rows", "2024-09-05T04:00", keys=[Key("missing", "skip")]):
        daily(HOURS.drop(index=100), BATTERY, missing="zero")
    with refused("missing_rows", "2024-09-05T04:00", keys=[Key("missing", "skip")]) as refusal:
        daily(HOURS.drop(index=100), BATTERY)
    assert "zero" not in str(refusal.value)


@pytest.mark.parametrize("options", [{}, {"repeats": "sum"}])
@pytest.mark.parametrize("change", [0, 5])
def test_prices_are_never_added_up(options, change):
    table = pd.concat([HOURS, HOURS[-48:].assign(price=HOURS["price"] + change)])
    with refused("repeated_key", keys=[Key("repeats", "mean")]) as refusal:
        daily(table, BATTERY, **options)
    assert "sum" not in str(refusal.value)
