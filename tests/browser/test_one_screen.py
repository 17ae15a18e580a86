"""After the upload, a laptop's screen holds every question and Launch, and the study starts without scrolling."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.pages.test_questions import report, trial
from tests.app.pages.test_understood import leads
from tests.browser.test_slow_browser import settle, upload
from tests.browser.test_study import enter


def answer_costs(page):
    enter(page, "spinbutton", "Cost of one too few", "9")
    enter(page, "spinbutton", "Cost of one too many", "1")


@pytest.mark.parametrize(
    ("table", "question", "answer"),
    [
        pytest.param(report(), "Which are known before you decide?", answer_costs, id="sales"),
        pytest.param(leads(), "How many to choose", lambda page: None, id="list"),
        pytest.param(
            trial(), "Did chance decide", lambda page: page.get_by_text("drawn by lot").click(), id="trial"
        ),
    ],
)
def test_from_the_upload_to_launch_is_one_screen(server, page, table, question, answer):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{server.url}/new")
    upload(page, "data.csv", table)
    launch = page.get_by_role("button", name="Launch")
    expect(launch).to_be_visible()
    expect(page.get_by_test_id("stSkeleton").filter(visible=True)).to_have_count(0)
    settle(page)
    for part in (page.get_by_role("heading", name="New study"), page.get_by_text(question).first, launch):
        expect(part).to_be_in_viewport(ratio=1, timeout=5_000)

    answer(page)
    expect(page.get_by_text("Needed for the launch")).to_have_count(0)
    launch.click()
    page.wait_for_url(re.compile(r"/study\?id=\d+"))
    server.command("cancel", re.search(r"id=(\d+)", page.url)[1])
