"""From a three-column sales export to tomorrow's orders, with two costs and, to save time, one seed."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from db.home import open_home
from db.runs import best_trained
from tests.browser.test_outreach import downloaded
from tests.browser.test_study import enter, more_options
from tests.core.studies import as_bytes, sales


def test_from_a_sales_export_to_tomorrows_orders(server, page, tmp_path):
    (history := tmp_path / "sales.csv").write_bytes(as_bytes(sales(days=150)))
    page.goto(f"{server.url}/new")
    page.locator("input[type=file]").first.set_input_files(history)
    enter(page, "spinbutton", "Cost of one too few", "9")
    enter(page, "spinbutton", "Cost of one too many", "1")
    more_options(page, "Testing")
    enter(page, "spinbutton", "Seeds", "1")
    expect(page.get_by_text("3 runs will train")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".st-key-progress")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden(timeout=300_000)
    expect(page.locator(".st-key-verdict")).to_contain_text(
        "in place of “The mean of the same day in the last 13 weeks”"
    )

    page.get_by_role("button", name="Make decisions").click()
    expect(page.get_by_text("Learned from all the study's rows").first).to_be_visible(timeout=120_000)
    expect(page.locator(".st-key-chart-orders .role-mark.mark-line")).to_have_count(3)
    refit = best_trained(open_home(server.home), int(re.search(r"run=(\d+)", page.url)[1]))
    orders = downloaded(page, "For scripts").decode()
    assert orders.splitlines() == server.command("decide", refit, history, "--next", 1).splitlines()
    table = pd.read_csv(io.StringIO(orders))
    assert table[["instance", "item"]].to_numpy().tolist() == [
        ["2024-05-30", item] for item in ("bread", "cake", "pie")
    ]
    # A weekday's mean demand is 10, 20 and 30, and shortage costs more than waste.
    assert (table["decision"] / [10, 20, 30]).between(1, 1.8).all()
