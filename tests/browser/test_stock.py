"""From a sales export to a purchase list, and through three weeks of a plan. The shop is simulated."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_plan import open_tab, saved
from tests.browser.test_study import enter, more_options
from tests.core.stock.shop import sales
from tests.core.studies import as_bytes
from tests.db.plans.test_stock import COUNT, PAST, Shelf, wanted


def upload(part, label, name, table):
    uploader = part.get_by_test_id("stFileUploader").filter(has_text=label)
    file = {"name": name, "mimeType": "text/csv", "buffer": as_bytes(table)}
    uploader.locator("input[type=file]").set_input_files(file)


def launch(page, export):
    page.locator("input[type=file]").first.set_input_files(export)
    page.get_by_role("combobox", name="Do leftovers keep?").click()
    page.get_by_role("option", name="Yes, they stay in stock").click()
    for label, number in (("Lead time", "2"), ("Holding cost", "0.2"), ("Shortage cost", "1")):
        enter(page, "spinbutton", label, number)
    more_options(page, "Testing")
    enter(page, "spinbutton", "Seeds", "1")
    expect(page.get_by_text("3 runs will train")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".st-key-progress")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden(timeout=300_000)


@pytest.mark.slow
def test_from_an_export_to_a_purchase_list_and_three_weeks_of_a_plan(server, page, tmp_path):
    till, shelf = sales(PAST + 3), Shelf()
    (export := tmp_path / "sales.csv").write_bytes(as_bytes(till[: 4 * PAST]))
    page.goto(f"{server.url}/new")
    launch(page, export)
    open_tab(page, "One decision")
    expect(page.locator(".st-key-chart-stock-0 .role-mark.mark-area").first).to_be_visible()

    page.get_by_role("button", name="Make decisions").click()
    expect(page.get_by_text("An order depends on what is in stock")).to_be_visible()
    upload(page, "Stock count", "stock.csv", COUNT)
    listed = saved(page, page)
    assert listed["Arrives"].tolist() == ["2023-05-22"] * 4
    assert listed["On hand"].tolist() == COUNT["on_hand"].tolist()

    page.get_by_role("button", name="Put into use").click()
    expect(page).to_have_url(re.compile("/plan"))
    for week in range(3):
        job = open_tab(page, "Decide")
        upload(job, "An up-to-date history", f"week {week}.csv", till[: 4 * (PAST + week)])
        if not week:
            upload(job, "Stock count", "stock.csv", COUNT)
        expect(job.get_by_test_id("stMetricValue").first).to_contain_text(f"{8 + 7 * week} May 2023")
        job.get_by_role("button", name="Record these decisions").click()
        listed = saved(page, job)
        assert listed["On hand"].tolist() == shelf.on_hand.tolist()
        assert listed["Due"].tolist() == sum(shelf.due).tolist()
        rows = slice(4 * (PAST + week), 4 * (PAST + week) + 3)
        till.loc[rows, "sold"] = shelf.sell(listed["Order"], wanted(till, week))
    record = open_tab(page, "Track record")
    expect(record.get_by_test_id("stMetricValue").first).to_have_text("2 of 3")
