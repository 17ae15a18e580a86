"""Tabs are left open while the server is restarted."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from db.home import open_home
from tests.browser.server import serving
from tests.browser.test_slow_browser import enter, settle, upload
from tests.db.plans.programmes import POOL, TRIAL, people, start


@pytest.mark.slow
def test_a_later_upload_is_taken_and_an_earlier_one_is_asked_for_again(page, new_context, tmp_path):
    with closing(open_home(tmp_path / "home")) as home:
        start(home, TRIAL, people(600), POOL, ["pfl"])
    early, late = page, new_context().new_page()
    with serving(tmp_path / "home") as server:
        for tab in (early, late):
            tab.goto(f"{server.url}/plan?name=plan&view=Decide")
            expect(tab.get_by_role("tabpanel", name="Decide")).to_contain_text("New rows")
        upload(early, "first.csv", people(100, 1))
        expect(early.get_by_text("This is a draft")).to_be_visible()
        settle(early)

    with serving(tmp_path / "home", port=urlsplit(server.url).port):
        for tab in (early, late):
            expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
        upload(late, "second.csv", people(200, 2))
        expect(late.get_by_test_id("stMetricValue").first).to_contain_text("of 200")
        enter(early.get_by_role("spinbutton", name="Hold out"), "20")
        expect(early.get_by_test_id("stAlertContentWarning")).to_contain_text("Upload first.csv again")
