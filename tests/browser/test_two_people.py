"""Two people work on one plan, each in a browser of their own."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from core.plans.reading_back import recorded_decisions
from db.home import open_home
from db.plans.store import open_plan
from tests.browser.server import serving
from tests.browser.test_plan import open_tab, saved, upload
from tests.browser.test_slow_browser import enter, settle
from tests.db.plans.programmes import POOL, TRIAL, people, start


def draft(page, url, count):
    """Choose `count` of the week's 100 people. A tenth of them are held out."""
    page.goto(f"{url}/plan?name=plan")
    job = open_tab(page, "Decide")
    upload(job, "week.csv", people(100, 1))
    enter(job.get_by_label("How many to choose, for the whole file", exact=True), str(count))
    expect(job.get_by_test_id("stMetricValue").first).to_have_text(f"{count * 9 // 10} of 100")
    settle(page)
    return job


@pytest.mark.slow
def test_the_second_person_is_asked_and_the_first_list_is_kept(page, new_context, tmp_path):
    with closing(open_home(tmp_path / "home")) as home, serving(tmp_path / "home") as server:
        plan = start(home, TRIAL, people(600), POOL, ["pfl"])
        other = new_context().new_page()
        first, second = draft(page, server.url, 30), draft(other, server.url, 50)
        first.get_by_role("button", name="Record these decisions").click()
        called = saved(page, first)["id"]

        # The second person's page still shows the button that it had before the first list was recorded.
        second.get_by_role("button", name="Record these decisions").click()
        expect(second.get_by_test_id("stAlertContentWarning")).to_contain_text("k = 30, a holdout of 10%")
        (line,) = open_plan(home, plan.name).versions()
        assert line.choices == {"k": 30}

        second.get_by_role("button", name="Replace the recorded list").click()
        assert len(saved(other, second)) == 45
        assert [bool(line.superseded) for line in open_plan(home, plan.name).versions()] == [True, False]
        kept = recorded_decisions(open_plan(home, "plan"), line.instance, version=1)
        assert sorted(kept["item"][kept["decision"] == 1]) == sorted(called)
