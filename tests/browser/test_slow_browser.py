"""Files are replaced in a browser whose processor is throttled, so that it lags behind the server."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from db.home import open_home
from tests.browser.lagging import SLOW_NETWORK, hold, send_first, send_rest, wait_until_held
from tests.browser.server import serving
from tests.core.studies import as_bytes
from tests.db.plans.programmes import POOL, TRIAL, people, start

SLOWDOWN = 4


def upload(part, name, table, nth=0):
    file = {"name": name, "mimeType": "text/csv", "buffer": as_bytes(table)}
    part.locator("input[type=file]").nth(nth).set_input_files(file)


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def preview(page, name):
    return page.get_by_role("tab", name=name, include_hidden=True)


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def replace_slowly(page, part, name, table, gone, nth=0):
    """Replacing a file is two requests: one without a file, which takes `gone` off the page, and one with the new.

    A slow browser may send both before it has drawn the first answer. Holding them back makes that certain.
    """
    settle(page)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    hold(page)
    upload(part, name, table, nth)
    wait_until_held(page, 2)
    send_first(page)
    expect(gone).to_have_count(0)
    settle(page)
    send_rest(page)


@pytest.fixture
def plan_address(tmp_path):
    with closing(open_home(tmp_path / "home")) as home:
        start(home, TRIAL, people(1_000), POOL)
    with serving(tmp_path / "home") as server:
        yield f"{server.url}/plan?name=plan&view=Decide"


@pytest.mark.slow
def test_a_plans_holdout_stays(plan_address, page):
    page.add_init_script(SLOW_NETWORK)
    page.goto(plan_address)
    job, holdout = (
        page.get_by_role("tabpanel", name="Decide"),
        page.get_by_role("spinbutton", name="Hold out"),
    )
    chosen = job.get_by_test_id("stMetricValue").first
    upload(job, "week.csv", people(100, 1))
    enter(holdout, "20")
    expect(chosen).to_have_text("32 of 100")
    replace_slowly(page, job, "next week.csv", people(200, 1), gone=holdout)
    expect(chosen).to_contain_text("of 200")
    settle(page)
    assert (holdout.input_value(), chosen.inner_text()) == ("20", "64 of 200")


@pytest.mark.slow
def test_the_form_stays_when_a_refused_items_file_is_replaced(server, page):
    rng, projects = np.random.default_rng(0), [f"P{number:02}" for number in range(12)]
    keys = pd.DataFrame({"round": np.arange(80).repeat(12), "project": projects * 80})
    costs = pd.DataFrame({"project": projects, "cost": rng.integers(10, 50, 12)})
    name, capacity = page.get_by_label("Name of the study"), page.get_by_role("spinbutton", name="Capacity")
    page.add_init_script(SLOW_NETWORK)
    page.goto(f"{server.url}/new")
    upload(page, "features.csv", keys.assign(readiness=rng.normal(size=960)))
    expect(name).to_be_visible()
    upload(page, "targets.csv", keys.assign(payoff=rng.uniform(1, 9, 960)), nth=1)
    expect(preview(page, "targets.csv")).to_be_attached()
    upload(page, "short.csv", costs.tail(11), nth=2)
    enter(capacity, "100")
    enter(name, "Mine")
    expect(page.locator(".st-key-understood")).to_contain_text("a capacity of 100")
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("P00")
    before = page.locator(".st-key-decision").inner_text()
    replace_slowly(page, page, "costs.csv", costs, gone=preview(page, "short.csv"), nth=2)
    expect(preview(page, "costs.csv")).to_be_attached()
    settle(page)
    assert (name.input_value(), capacity.input_value()) == ("Mine", "100")
    assert page.locator(".st-key-decision").inner_text() == before
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_role("heading", name="Mine")).to_be_visible()
