"""A day or a week as one decision, with and without clock changes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.decisions.hindsight import Hindsight
from core.errors import Key
from core.runs.replay import Replay
from tests.core.history.test_history import inputs
from tests.core.studies import ORDERS, decided, prepared, run, sales
from tests.refusals import refused

BERLIN = "Europe/Berlin"
DEAREST = {"template": "top_k", "benefits": "price", "k": 3}


def prices(start="2024-10-01", end="2024-11-10", step="h", zone=BERLIN, spelling="%Y-%m-%d %H:%M"):
    times = pd.date_range(start, end, freq=step, tz=zone, inclusive="left")
    noise = np.random.default_rng(0).normal(size=len(times))
    return pd.DataFrame({"time": times.strftime(spelling), "price": (50 + times.hour + 9 * noise).round(2)})


def daily(table, problem=DEAREST, *, data=None, methods=("last",), **options):
    keys = {"instance": "time", "history": {"horizon": "day"} | options} | (data or {})
    return prepared(problem, features=table, data=keys, methods=methods)


def sizes(ready):
    layout = ready.dataset.layout
    return dict(zip(layout.names, np.diff(layout.offsets), strict=True))


def codes(found):
    return [notice.code for notice in found.warnings]


@pytest.mark.parametrize(
    ("step", "period", "count"), [("h", "hour", 1), ("30min", "30min", 2), ("15min", "15min", 4)]
)
def test_a_day_has_as_many_items_as_the_clock_gives_it(step, period, count):
    table = prices("2024-03-20", "2024-11-01", step)
    ready = daily(table, timezone=BERLIN)
    days = sizes(ready)
    assert (days.pop("2024-03-31"), days.pop("2024-10-27"), set(days.values())) == (
        23 * count,
        25 * count,
        {24 * count},
    )
    assert (ready.study.data.history.period, ready.summary.period, codes(ready)) == (period, "day", [])
    np.testing.assert_array_equal(ready.targets[:, 0], table["price"])


@pytest.mark.parametrize(
    "zone", [BERLIN, "America/New_York", "America/Santiago", "Australia/Adelaide", "Asia/Kolkata"]
)
def test_a_zone_its_offsets_and_utc_name_the_same_periods(zone):
    times = pd.date_range("2024-03-08 12:00", "2024-11-05 12:00", freq="h", tz=zone)
    table = pd.DataFrame({"price": np.arange(len(times))})
    spelled = [time.isoformat(timespec="minutes") for time in times]
    for stamps, options, backwards in (
        (times.strftime("%d.%m.%Y %H:%M"), {"timezone": zone}, False),
        (times.strftime("%d.%m.%Y %H:%M"), {"timezone": zone.lower()}, True),
        (spelled, {}, False),
        (times.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ"), {"timezone": zone}, False),
    ):
        ready = daily(table.assign(time=stamps).iloc[:: -1 if backwards else 1], **options)
        assert list(ready.dataset.layout.item_names) == spelled[12:-13]
        assert list(ready.targets[:, 0]) == list(range(12, len(times) - 13))
        assert sizes(ready) == pd.Series(times.strftime("%Y-%m-%d")[12:-13]).value_counts().to_dict()


def test_the_inputs_are_the_same_clock_time_on_earlier_days():
    table = prices()
    built = inputs(daily(table, timezone=BERLIN, scale="shared")).loc[
        ("2024-10-28", "2024-10-28T08:00+01:00")
    ]
    at_eight = table[table["time"].str.endswith("08:00") & (table["time"] < "2024-10-28")]["price"].to_numpy()
    before = table[table["time"] < "2024-10-28"]["price"].to_numpy()
    on_workdays = at_eight[pd.date_range(end="2024-10-27", periods=len(at_eight)).day_of_week < 5]
    assert built.filter(like="(").drop(
        ["item (identity)", "time (hour)", "time (weekday)"]
    ).to_dict() == pytest.approx(
        {
            "price (lag 24)": at_eight[-1],
            "price (lag 48)": at_eight[-2],
            "price (lag 168)": at_eight[-7],
            "price (lag 336)": at_eight[-14],
            "price (mean of 24)": before[-24:].mean(),
            "price (mean of 168)": before[-168:].mean(),
            "price (long mean)": before.mean(),
            "price (newest)": before[-1],
            "price (this time of day, mean of 7)": at_eight[-7:].mean(),
            "price (this time of day, mean of 28)": at_eight.mean(),
            "price (this time on like days, mean of 2)": on_workdays[-2:].mean(),
            "price (this time on like days, mean of 6)": on_workdays[-6:].mean(),
            "price (this time on like days, mean of 20)": on_workdays[-20:].mean(),
            "price (this time of the season, mean of 4)": at_eight[-7::-7].mean(),
            "price (this time of the season, mean of 13)": at_eight[-7::-7].mean(),
        }
    )


@settings(max_examples=12)
@given(
    lead=st.integers(1, 3),
    day=st.sampled_from(["2024-03-30", "2024-03-31", "2024-04-01", "2024-04-02", "2024-04-07"]),
    missing=st.sampled_from(["zero", "skip"]),
)
def test_no_input_sees_past_the_horizon_lead_before(lead, day, missing):
    table = prices("2024-03-10", "2024-04-20").sample(frac=0.9, random_state=lead).sort_index()
    too_new = pd.to_datetime(table["time"]) >= pd.Timestamp(day) - pd.Timedelta(days=lead - 1)

    def built(frame):
        ready = daily(frame, timezone=BERLIN, lead=lead, missing=missing)
        return inputs(ready).assign(last=ready.dataset.source.seasons(np.arange(len(ready.targets)))[:, 0])

    before, after = built(table), built(table.assign(price=table["price"] + 1e6 / 3 * too_new))
    pd.testing.assert_frame_equal(before.loc[:day], after.loc[:day], check_exact=True)
    following = str((pd.Timestamp(day) + pd.Timedelta(days=1)).date())
    assert not before.loc[following].equals(after.loc[following])


@pytest.mark.parametrize("method", ["pfl", "last", "quantile"])
def test_a_decision_is_the_one_that_was_scored_whatever_follows_it(method):
    table = prices("2024-09-01", "2024-10-30")
    ready = daily(table, methods=[method], timezone=BERLIN)
    output, later = run(ready), table["time"] >= "2024-10-27"
    scored = Hindsight.of(Replay(ready, output.policy), "2024-10-27").items
    changed = table.assign(price=table["price"].mask(later, -table["price"] * 7))
    for new, options in (
        (table[~later], {}),
        (table.assign(price=table["price"].mask(later)), {}),
        (changed, {"date": pd.Timestamp("2024-10-27")}),
    ):
        found = decided(ready, output, new, **options)
        assert (set(found.table["instance"]), codes(found)) == ({"2024-10-27"}, [])
        assert list(found.table["item"][2:4]) == ["2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00"]
        pd.testing.assert_frame_equal(found.table.drop(columns="instance"), scored[found.table.columns[1:]])


def test_last_is_the_same_clock_time_a_week_earlier():
    table = prices(end="2024-10-30")
    ready = daily(table, timezone=BERLIN)
    expected = table[table["time"].str.startswith("2024-10-23")]["price"]
    assert list(decided(ready, run(ready), table).table["predicted_benefits"]) == list(expected)


def test_lead_and_next_count_horizons():
    table = prices(end="2024-10-26")
    ready = daily(table, timezone=BERLIN, lead=2)
    found = decided(ready, run(ready), table, next_periods=2).table
    assert found["instance"].value_counts().to_dict() == {"2024-10-26": 24, "2024-10-27": 25}


def test_a_forecast_known_ahead_comes_from_rows_with_a_blank_target():
    table = prices(zone="UTC").assign(wind=lambda rows: np.arange(len(rows)) % 11)
    table["price"] -= 100 * table["wind"]
    ready = daily(table, data={"inputs": ["wind"]}, methods=["pfl"])
    output = run(ready)
    with refused("missing_rows", "2024-11-10T00:00", "'wind'"):
        decided(ready, output, table)
    calm = prices("2024-11-10", "2024-11-11", zone="UTC").assign(price=None, wind=[0, 0, 0] + [9] * 21)
    assert list(decided(ready, output, pd.concat([table, calm])).table["decision"]) == [1] * 3 + [0] * 21


def test_a_week_of_days_for_several_products():
    table = sales(143)
    ready = daily(table, ORDERS, data={"instance": "date", "item": "product"}, horizon="week")
    assert (set(sizes(ready).values()), codes(ready)) == ({21}, ["partial_horizon"])
    found = decided(ready, run(ready), table.iloc[: 140 * 3]).table
    assert (set(found["instance"]), found["item"][8]) == ({"2024-05-20"}, "cake / 2024-05-21")
    assert found["decision"][8] == table.query("date == '2024-05-14' and product == 'cake'")["sold"].item()


@pytest.mark.parametrize("repeats", ["refuse", "sum", "mean"])
def test_a_repeated_hour_asks_for_the_zone_and_is_never_added_up(repeats):
    for horizon in ("day", None):
        with refused("ambiguous", "2024-10-27 02:00", "twice", row=629, keys=["timezone"]) as refusal:
            daily(prices(), repeats=repeats, horizon=horizon)
        assert "sum" not in str(refusal.value)


@pytest.mark.parametrize("missing", [None, "zero", "skip"])
def test_a_skipped_hour_asks_for_the_zone(missing):
    with refused("ambiguous", "2024-03-10 02:00", "absent", keys=[Key("timezone", "America/New_York")]):
        daily(prices("2024-03-01", "2024-04-01", zone="America/New_York"), missing=missing)


def test_a_day_with_absent_periods():
    table = prices(zone="UTC").drop(index=[110, 111])
    with refused("missing_rows", "2024-10-05T14:00", "2 gaps"):
        daily(table)
    for missing, size, treatment in (("skip", 22, "are left out"), ("zero", 24, "count as zero")):
        ready = daily(table, missing=missing)
        assert (sizes(ready)["2024-10-05"], codes(ready)) == (size, ["absent_periods"])
        assert f"'2024-10-05T15:00'. Such hours {treatment}" in ready.warnings[0].message


def test_a_file_that_begins_and_ends_at_noon():
    table = prices(zone="UTC").iloc[12:-12]
    ready = daily(table)
    assert (min(sizes(ready)), max(sizes(ready)), codes(ready)) == (
        "2024-10-02",
        "2024-11-08",
        ["partial_horizon"],
    )
    found = decided(ready, run(ready), table)
    assert (set(found.table["instance"]), len(found.table), codes(found)) == (
        {"2024-11-10"},
        24,
        ["partial_horizon"],
    )


def test_opening_hours_and_a_closed_sunday_are_kept():
    table = prices(zone="UTC")  # to Saturday 9 November
    times = pd.to_datetime(table["time"])
    table = table[times.dt.hour.between(9, 16) & (times.dt.day_of_week < 6)]
    for missing, hours in (("skip", range(9, 17)), ("zero", range(24))):
        ready = daily(table, missing=missing)
        found = decided(ready, run(ready), table)
        assert list(found.table["item"]) == [f"2024-11-11T{hour:02}:00" for hour in hours]
        assert codes(ready) == codes(found) == []


def test_stamps_out_of_order_are_sorted_with_a_warning():
    table = prices(zone="UTC")
    ready = daily(table.iloc[[0, 1, 2, 4, 3, *range(5, len(table))]])
    assert "row 6, column 'time': '2024-10-01 03:00' is out of order" in ready.warnings[0].message
    np.testing.assert_array_equal(ready.targets[:, 0], table["price"])


def test_stamps_that_run_to_24_name_the_ends_of_their_hours():
    table = prices(zone="UTC")
    times = pd.to_datetime(table["time"]).dt
    ready = daily(table.assign(time=times.strftime("%Y-%m-%d ") + (times.hour + 1).map("{:02}:00".format)))
    assert codes(ready) == ["stamps_mark_ends"]
    pd.testing.assert_frame_equal(inputs(ready), inputs(daily(table)))


def test_finer_readings_are_averaged_with_their_inputs():
    table = prices(step="15min").assign(wind=lambda rows: np.arange(len(rows)) % 7)
    with refused("repeated_key", keys=["repeats"]):
        daily(table, timezone=BERLIN, period="hour")
    ready = daily(table, data={"inputs": ["wind"]}, timezone=BERLIN, period="hour", repeats="mean")
    np.testing.assert_allclose(ready.targets[:, 0], table["price"].to_numpy().reshape(-1, 4).mean(axis=1))
    np.testing.assert_allclose(inputs(ready)["wind"], table["wind"].to_numpy().reshape(-1, 4).mean(axis=1))


@pytest.mark.parametrize(
    ("change", "options", "refusal"),
    [
        (
            {},
            {"timezone": "Berlin"},
            refused("unknown_name", "'Berlin'", "mean 'Europe/Berlin'", at=("data", "history", "timezone")),
        ),
        (
            {},
            {"timezone": "Mars/Olympus"},
            refused("unknown_name", "'Mars/Olympus'", at=("data", "history", "timezone")),
        ),
        ({5: "2024-10-01 05:00"}, {}, refused("ambiguous", "'2024-10-01 05:00'", row=7, column="time")),
        (
            {5: "2024-10-01 03:00Z"},
            {},
            refused("suspect_value", "+02:00 on row 6", "+00:00", row=7, column="time"),
        ),
        ({5: "2024-03-31 02:00"}, {"timezone": BERLIN}, refused("bad_value", "'2024-03-31 02:00'", row=7)),
        ({}, {"lags": [1, 24]}, refused("leak", "1 reaches", "is 24", at=("data", "history", "lags"))),
        ({}, {"period": "day", "repeats": "mean"}, refused("conflicting_options", "days")),
    ],
)
def test_bad_times_are_refused_with_their_place(change, options, refusal):
    table = prices(spelling="%Y-%m-%d %H:%M%z")
    for row, stamp in change.items():
        table.loc[row, "time"] = stamp
    with refusal:
        daily(table, **options)


def test_quarter_hours_are_periods_of_a_plain_history_too():
    table = prices(end="2024-10-05", step="15min", zone="UTC")
    ready = daily(table, DEAREST | {"k": 1}, horizon=None)
    found = decided(ready, run(ready), table).table
    assert found.iloc[0][["instance", "predicted_benefits"]].tolist() == [
        "2024-10-05T00:00",
        table["price"].iloc[-96],
    ]


BATTERY = {"template": "battery", "prices": "price", "power": 1, "energy": 2}


@pytest.mark.parametrize(
    "hours", [lambda hour: f"{hour:02}:00 - {hour + 1:02}:00", str, lambda hour: str(hour + 1)]
)
def test_the_date_and_the_time_may_have_a_column_each(hours):
    table = prices(zone="UTC")
    times = pd.to_datetime(table["time"]).dt
    apart = table.assign(time=times.strftime("%d.%m.%Y"), hour=times.hour.map(hours))
    ready = daily(apart, data={"instance": ["time", "hour"]})
    pd.testing.assert_frame_equal(inputs(ready), inputs(daily(table)))
    assert ready.study.data.instance == ("time", "hour")
    assert set(decided(ready, run(ready), apart).table["instance"]) == {"2024-11-10"}
    with refused("bad_option", "'hour'"):
        daily(apart, BATTERY, data={"item": "hour"}, horizon=None)


def test_a_schedule_is_made_for_each_site_and_needs_no_stated_horizon():
    north = prices(end="2024-10-20", step="30min")
    both = pd.concat([north.assign(site="north"), north.assign(site="south", price=-north["price"])])
    alone, ready = daily(north, BATTERY), daily(both, BATTERY, data={"item": "site"}, horizon=None)
    schedules = dict(list(decided(ready, run(ready), both).table.groupby("instance")))
    assert list(schedules) == ["2024-10-20 / north", "2024-10-20 / south"]
    expected = decided(alone, run(alone), north).table
    pd.testing.assert_frame_equal(schedules["2024-10-20 / north"].iloc[:, 1:], expected.iloc[:, 1:])
    assert expected["decision"].max() == 0.5  # what a power of 1 buys in half an hour


def test_a_wrong_zone_is_questioned_and_its_repeated_hour_not_added_up():
    with refused("ambiguous", "Europe/London", "America/New_York") as refusal:
        daily(prices(zone="Europe/London"), timezone="America/New_York")
    assert "sum" not in str(refusal.value)


def test_hours_that_no_shift_covers_are_named():
    shifts = {
        "template": "shifts",
        "demands": "price",
        "starts": [8, 16],
        "length": 8,
        "wage": 1,
        "shortage_cost": 3,
    }
    (notice,) = daily(prices(zone="UTC").assign(price=3), shifts).warnings
    assert "'00:00', '01:00', '02:00', '03:00' and 4 more, so 33.3% of the demand" in notice.message
