"""A day as one decision, on the pages. Every simulated day is the same, so the answers can be worked out by hand."""

import io
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.decisions.pictures.schedule import period_labels
from db.runs import list_runs
from tests.app.pages.driving import downloaded, run, tables, visit
from tests.app.pages.test_brief import finished

BATTERY = {"template": "battery", "prices": "level", "power": 1, "energy": 1, "efficiency": 1}
SHIFTS = {"template": "shifts", "demands": "level", "starts": [0, 12], "length": 12, "serves": 10}
SHIFTS |= {"wage": 1, "shortage_cost": 50}
# 20 in the morning and 30 after noon, but for 10 at 03:00 and 40 at 18:00.
DAY = np.array([20, 20, 20, 10, *[20] * 8, *[30] * 6, 40, *[30] * 5])


def scheduled(home, problem):
    times = pd.date_range("2024-01-01", periods=130 * 24, freq="h").strftime("%Y-%m-%d %H:%M")
    series = pd.DataFrame({"time": times, "level": np.tile(DAY, 130)})
    data = {"instance": "time", "history": {"horizon": "day"}}
    study = finished(home, series, data, problem, ["last", "pfl"]).stored.id
    return study, visit("decide", run=list_runs(home, study)[0].id)


def figures(app):
    return {metric.label: metric.value for metric in app.metric}


def drawn(app, name, monkeypatch):
    """What the chart's SVG says of each bar, as (series, period, value), and how many lines it has."""
    sent = {}
    monkeypatch.setattr("app.display._send", sent.__setitem__)
    run(app.button(key=f"download-{name}.svg").click())
    marks = [
        (
            mark.get("aria-roledescription"),
            [part.split(": ")[-1] for part in mark.get("aria-label").split("; ")],
        )
        for mark in ElementTree.fromstring(sent[f"{name}.svg"]).iter()
        if mark.get("aria-roledescription") in ("bar", "line mark")
    ]
    bars = [(said[2], said[0], float(said[1].replace("−", "-"))) for kind, said in marks if kind == "bar"]
    return [bar for bar in bars if bar[2]], len(marks) - len(bars)


def test_a_batterys_day_is_drawn_with_its_prices_charging_and_store(home, monkeypatch):
    study, decide = scheduled(home, BATTERY)
    trades = [("Bought", "03:00", 1), ("Sold", "18:00", -1)]
    assert figures(decide).items() >= {"Energy to buy": "1", "Energy to sell": "1"}.items()
    assert not {"Total amount", "Chosen"} & set(figures(decide))
    assert len(decide.dataframe[0].value) == 24
    assert drawn(decide, "schedule", monkeypatch) == (trades, 2)
    assert figures(decide)["Expected profit"] == "30"

    one = visit("study", id=study, view="One decision")
    assert figures(one)["Profit of this decision"] == figures(one)["Profit of the best in hindsight"] == "30"
    assert list(one.dataframe[0].value["Period"].str[11:13]) == [f"{hour:02}" for hour in range(24)]
    assert drawn(one, "decision", monkeypatch) == (2 * trades, 4)

    results = tables(visit("study", id=study))[1]
    assert list(results.loc[0, ["Profit", "Best profit in hindsight"]]) == ["30.0", "30.0"]
    brief = visit("brief", study=study).get("html")[-1].proto.body
    assert "Schedule a battery, one day at a time. Power: 1. Energy: 1." in brief
    assert "Best profit in hindsight per day</th><td>30</td>" in brief


def test_shifts_are_drawn_as_cover_against_demand(home, monkeypatch):
    study, decide = scheduled(home, SHIFTS)
    cover = [("Cover (can be served)", f"{hour:02}:00", 20 if hour < 12 else 40) for hour in range(24)]
    assert figures(decide)["Workers in all"] == "6"
    assert list(decide.dataframe[0].value["Forecast"]) == list(DAY)
    assert figures(decide)["Expected cost"] == "72"
    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(decide, "Excel"))).active
    assert [row[1:] for row in sheet.values] == [("Shift", "Workers"), ("00:00", 2), ("12:00", 4)]
    assert drawn(decide, "schedule", monkeypatch) == (cover, 1)

    one = visit("study", id=study, view="One decision")
    assert figures(one)["Cost of this decision"] == "72"
    assert len(one.dataframe) == [button.label for button in one.button].count("CSV") == 2
    assert drawn(one, "decision", monkeypatch) == (cover, 3)


@pytest.mark.parametrize(
    ("problem", "total"),
    [
        ({"template": "top_k", "benefits": "level", "k": 1}, ("Chosen", "1 of 24")),
        (
            {"template": "newsvendor", "demands": "level", "underage": 2, "overage": 1},
            ("Total to order", "600"),
        ),
    ],
)
def test_any_other_template_continues_the_series(home, problem, total):
    _, decide = scheduled(home, problem)
    assert total in figures(decide).items()
    assert len(decide.get("vega_lite_chart")) == 1


@pytest.mark.parametrize(
    ("periods", "labels"),
    [
        (["2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00"], ["02:00", "02:00"]),
        (["2024-01-01T23:45", "2024-01-02T00:00"], ["Mon 23:45", "Tue 00:00"]),
        (["2024-01-01T08:00", "2024-01-08T08:00"], ["2024-01-01T08:00", "2024-01-08T08:00"]),
        (["early", "late"], ["early", "late"]),
    ],
)
def test_periods_get_short_labels(periods, labels):
    assert list(period_labels(pd.Series(periods))) == labels
