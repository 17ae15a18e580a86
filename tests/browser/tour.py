"""Visits every page and tab, for three simulated studies that each have a plan with a track record."""

import re

import pandas as pd
from playwright.sync_api import expect

from app.launching import launch
from core.examples import hardware
from core.plans.answering import decide_and_record
from core.plans.reviewing import score
from core.study.file import read_study
from core.tables import Files
from db.plans.names import adopt, get_plan
from db.plans.store import open_plan
from db.runs import list_runs
from tests.app.pages.test_questions import report
from tests.browser.test_slow_browser import settle, upload
from tests.core.studies import HISTORY, ORDERS, sales
from tests.db.cases import drain
from tests.db.plans import programmes
from tests.db.plans.programmes import POOL, TRIAL, people, request_for, start


def start_orders(home):
    till = sales(days=155)
    start(home, ORDERS, till[: 3 * 150], HISTORY, ["simple", "pfl", "auto"], "orders")
    for days in range(150, 156):
        decide_and_record(open_plan(home, "orders"), request_for(till[: 3 * days]))


def start_calls(home):
    start(home, TRIAL, people(6_000), POOL, name="calls")
    for week in (1, 2, 3):
        rows, label = people(200, week), f"Week {week}"
        request = request_for(rows, label=label, holdout=0.2)
        decide_and_record(open_plan(home, "calls"), request)
        if week < 3:
            score(open_plan(home, "calls"), *programmes.upload(rows), label=label)


def start_stock(home):
    contents, tables = hardware.EXAMPLE.files(), hardware.shop()
    study_id = launch(home, read_study(contents["study.toml"]), Files(contents=contents))
    drain(home)
    adopt(home, list_runs(home, study_id)[-1].id, "stock")
    last = tables["sales.csv"].tail(len(tables["products.csv"]))
    weeks = pd.concat([tables["sales.csv"], last.assign(week="2025-12-29")])
    for till, count in ((tables["sales.csv"], "stock.csv"), (weeks, None)):
        files = Files(contents={"sales.csv": till, "stock.csv": tables["stock.csv"]})
        request = request_for(till).model_copy(update={"files": files, "file": "sales.csv", "stock": count})
        decide_and_record(open_plan(home, "stock"), request)


STARTS = {"orders": start_orders, "calls": start_calls, "stock": start_stock}


def wait_until_drawn(page):
    settle(page)
    expect(page.get_by_test_id("stSkeleton").filter(visible=True)).to_have_count(0)
    page.mouse.move(0, 0)
    page.wait_for_timeout(1_000)  # charts come after their elements, and text fades in
    settle(page)


def general_pages(page, url):
    """Go to each page that is about no study, and yield its name."""
    page.goto(url)
    expect(page.get_by_text("A rough model")).to_be_visible()
    yield "Home"
    page.get_by_role("button", name="Start with your own data").click()
    expect(page.get_by_text("Upload your data")).to_be_visible()
    yield "New study, empty"
    upload(page, "sales.csv", report())
    expect(page.get_by_role("button", name="Launch")).to_be_visible()
    yield "New study"
    for fold in ("See how the data was read", "More options"):
        page.locator("summary").filter(has_text=fold).first.click()
    yield from each_tab(page.locator("details").filter(has_text="More options"), "New study")
    page.goto(f"{url}/compare")
    expect(page.get_by_text("What the methods are")).to_be_visible()
    yield "Compare"
    page.get_by_role("button", name="New suite").click()
    expect(page.get_by_role("button", name="Launch")).to_be_visible()
    yield "New suite"
    for paper in ("SFGE", "LODL"):
        page.goto(f"{url}/papers?paper={paper}")
        expect(page.locator(".st-key-paper-4 td").last).to_be_visible()
        yield f"Papers, {paper}"


def pages_of(page, url, home, plan):
    """Go to each page of a plan and of its study, and yield its name."""
    page.goto(f"{url}/study?id={get_plan(home, plan).run.study_id}")
    yield from each_tab(page, "Study")
    for fold in (
        page.locator("summary").filter(has_text=re.compile("Why, and how sure|tried and chose")).all()
    ):
        fold.click()
        wait_until_drawn(page)
    yield "Study, unfolded"
    page.get_by_role("button", name="Open the brief").click()
    expect(page.locator("article.brief")).to_be_visible()
    yield "Brief"
    page.get_by_role("button", name="Make decisions").click()
    expect(page.get_by_text("Learned from all the study's rows").filter(visible=True)).to_be_visible()
    switch_all_on(page)
    expect(page.get_by_role("button", name="For scripts")).to_be_visible()
    yield "Decide"
    page.goto(f"{url}/plan?name={plan}")
    yield from each_tab(page, "Plan")


def each_tab(part, name):
    tabs = part.get_by_role("tablist").first.get_by_role("tab")
    expect(tabs.first).to_be_visible()
    for title in tabs.all_inner_texts():
        part.get_by_role("tab", name=title, exact=True).click()
        expect(part.get_by_role("tabpanel", name=title).locator("p:visible").first).to_be_visible()
        yield f"{name}, {title}"


def switch_all_on(page):
    """Turn on each switch, and those that it reveals: the sample's rows first, and then the trade-off."""
    wait_until_drawn(page)
    while (off := page.locator("[data-testid=stCheckbox] label:has(input:not(:checked))")).count():
        off.first.click()
        wait_until_drawn(page)
