"""Schedules from a plain time series, from the file to tomorrow's decision."""

import numpy as np
import pandas as pd
import pytest

from core.examples.registry import EXAMPLES
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files
from tests.core.problems.custom.test_families import battery_lp, own, shifts_lp
from tests.core.problems.test_battery import best_profit
from tests.core.studies import decided, prepared, run

DAILY = {"instance": "time", "history": {"horizon": "day"}}
IN_BERLIN = {"instance": "time", "history": {"horizon": "day", "timezone": "Europe/Berlin"}}
STARTS = [0, 4, 8, 12, 16, 20]
WARD = {
    "template": "shifts",
    "demands": "arrivals",
    "starts": STARTS,
    "length": 8,
    "wage": 50,
    "shortage_cost": 200,
}
PRICES = EXAMPLES["battery"].data()["prices.csv"]


def example(name):
    return prepare(
        parse_study(EXAMPLES[name].study | {"methods": ["pfl"]}), Files(contents=EXAMPLES[name].files())
    )


def best_by_day(ready):
    return {
        day: best for task in ready.tasks() for day, best in zip(task.features.names, task.best, strict=True)
    }


@pytest.fixture(scope="module")
def battery():
    return example("battery")


@pytest.fixture(scope="module")
def arrivals(shared_data):
    return (shared_data / "arrivals" / "emergency.csv").read_bytes()


def test_every_best_profit_on_the_german_prices_equals_an_independent_model(battery):
    by_day = {}
    for line in PRICES.decode().splitlines()[1:]:
        day = f"{line[6:10]}-{line[3:5]}-{line[:2]}"
        by_day.setdefault(day, []).append(float(line.split(";")[1].replace(",", ".")))
    found = best_by_day(battery)
    assert {"2024-03-31", "2024-10-27", "2024-12-31"} <= set(found)
    assert found == pytest.approx({day: best_profit(np.array(by_day[day])) for day in found})


@pytest.mark.parametrize(("day", "hours"), [("31.03.2024", 23), ("27.10.2024", 25), ("31.12.2024", 24)])
def test_tomorrows_schedule_has_a_row_for_each_of_its_hours(battery, day, hours):
    table = decided(battery, run(battery), PRICES[: PRICES.index(day.encode())]).table
    midnight = pd.to_datetime(day, dayfirst=True).tz_localize("Europe/Berlin")
    starts = pd.date_range(midnight, periods=hours, freq="h")
    assert table["item"].tolist() == [start.isoformat(timespec="minutes") for start in starts]
    assert table["stored"].max() == pytest.approx(2)


def test_a_battery_as_a_file_has_the_same_best_profits_on_days_of_24_hours():
    prices = PRICES.replace(b";-", b";")  # below 0, the file would buy and sell at once
    ready = own(battery_lp(), prices, IN_BERLIN, objective={"net": "price"})
    expected = best_by_day(prepared(EXAMPLES["battery"].study["problem"], data=IN_BERLIN, features=prices))
    del expected["2024-03-31"], expected["2024-10-27"]
    assert best_by_day(ready) == pytest.approx(expected)
    assert any("2024-03-31" in notice.message for notice in ready.warnings)
    tomorrow = decided(ready, run(ready), prices).table.set_index("item")
    assert tomorrow["predicted_objective"].dropna().index.tolist() == [
        f"2025-01-01T{hour:02}:00+01:00" for hour in range(24)
    ]


def test_shifts_as_a_file_have_the_same_least_costs(arrivals):
    ready = own(shifts_lp(STARTS, 8, 50), arrivals, DAILY, rhs={"need": "arrivals"}, penalty=200)
    assert best_by_day(ready) == pytest.approx(best_by_day(prepared(WARD, data=DAILY, features=arrivals)))


def test_the_shifts_example_gives_whole_staff_with_each_hours_forecast_and_cover():
    ready = example("shifts")
    tomorrow = decided(ready, run(ready), EXAMPLES["shifts"].files()["calls.csv"])
    staff = tomorrow.table.set_index("item")["decision"]
    assert (list(staff.index), staff.dtype.kind) == ([f"{start:02}:00" for start in STARTS], "i")
    hours = tomorrow.periods.set_index("period")
    assert len(hours) == 24
    assert hours.loc["2024-12-31T01:00", "cover"] == 4 * (staff["20:00"] + staff["00:00"])
    assert hours["predicted_demands"].idxmax() in ("2024-12-31T09:00", "2024-12-31T10:00", "2024-12-31T11:00")


@pytest.mark.slow
def test_sfge_staffs_an_emergency_department_with_less_regret_than_pfl(arrivals):
    ready = prepared(WARD, data=DAILY, features=arrivals, methods=["pfl", "sfge"])
    accurate, trained = (run(ready, number).results[0].metrics["regret"] for number in range(2))
    assert trained < accurate
