"""From a programme's raw log through four weeks of a plan. The programme is simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.logs.worlds import Relapse, by_lot
from tests.browser.test_plan import open_tab, saved
from tests.browser.test_stock import upload
from tests.browser.test_study import enter, more_options
from tests.core.studies import as_bytes

WORLD, PAST, LASTS = Relapse(600, 0), 20, 2


def export(weeks):
    """The log as a programme keeps it, with names and phone numbers."""
    rows = pd.concat(weeks)
    return pd.DataFrame(
        {
            "Week": rows["week"].dt.strftime("%d/%m/%Y"),
            "Mother": "M" + rows["person"].astype(str),
            "Name": "Person " + rows["person"].astype(str),
            "Phone": "07700 900" + rows["person"].astype(str).str.zfill(3),
            "Score": rows["a"],
            "Visits": rows["b"],
            "Engaged": rows["outcome"].map({1: "yes", 0: "no"}),
            "Called": rows["called"].map({1: "yes", 0: "no"}),
        }
    )


def launch(page, file):
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("contact 120 of 600 mothers")).to_be_visible()
    enter(page, "spinbutton", "Periods that an effect lasts", str(LASTS))
    enter(page, "spinbutton", "Periods of rest", "1")
    page.get_by_text("Yes, it was drawn by lot").click()
    more_options(page, "Testing")
    enter(page, "spinbutton", "Seeds", "1")
    expect(page.get_by_text("3 runs will train")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".st-key-progress")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden(timeout=300_000)


def people_in(table):
    return np.isin(np.arange(WORLD.count), table["Mother"].str[1:].astype(int))


@pytest.mark.slow
def test_from_a_raw_log_through_four_weeks_of_a_plan(server, page, tmp_path):
    past, called, held_out = WORLD.run(PAST, by_lot(120, 0)), [], []
    (file := tmp_path / "log.csv").write_bytes(as_bytes(export(past[0])))
    page.goto(f"{server.url}/new")
    launch(page, file)
    page.get_by_role("button", name="Put into use").click()
    expect(page).to_have_url(re.compile("/plan"))

    def call(weeks, states):
        job, date = open_tab(page, "Decide"), weeks[-1]["week"].iloc[0]
        upload(job, "An up-to-date history", f"week {len(weeks)}.csv", export(weeks))
        expect(job.get_by_test_id("stMetricValue").first).to_contain_text(f"{date.day} {date:%b %Y}")
        job.get_by_role("button", name="Record these decisions").click()
        listed = saved(page, job)
        assert listed["Phone"].str.startswith("07700").all()
        with page.expect_download() as download:
            job.get_by_role("button", name="Those held out").click()
        called.append(people_in(listed))
        held_out.append(people_in(pd.read_excel(download.value.path(), engine="calamine")))
        return called[-1]

    weeks = WORLD.run(4, call, 1, past)[0]
    called, held_out = np.array(called), np.array(held_out)
    assert (called.sum(axis=1).tolist(), held_out.sum(axis=1).tolist()) == ([108] * 4, [12] * 4)
    calls = np.array([week["called"] for week in weeks[PAST - 1 : -1]]) > 0
    assert not (calls & (called | held_out)).any()
    assert not any((held_out[:-back] & (called | held_out)[back:]).any() for back in range(1, LASTS + 1))

    outcomes = np.array([week["outcome"] for week in weeks[PAST:]])
    sums = outcomes[1:3] + outcomes[2:4]
    effect = sums[called[:2]].mean() - sums[held_out[:2]].mean()
    record = open_tab(page, "Track record")
    expect(record.get_by_test_id("stMetricValue").first).to_have_text("2 of 4")
    assert float(record.get_by_test_id("stMetricValue").nth(1).inner_text()) == pytest.approx(
        108 * effect, abs=0.05
    )
    stored = b"".join(path.read_bytes() for path in server.home.glob("*.sqlite*"))
    assert stored
    assert b"07700" not in stored
