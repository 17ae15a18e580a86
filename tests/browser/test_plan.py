"""Three weeks of a plan: decide, score, retrain and go back, with a restart in between."""

import io
from contextlib import closing

import pandas as pd
import pytest
from playwright.sync_api import expect

from db.home import open_home
from tests.app.pages.test_plan import calls
from tests.browser.server import serving
from tests.core.studies import as_bytes
from tests.core.test_reasons import people


def upload(part, name, table):
    file = {"name": name, "mimeType": "text/csv", "buffer": as_bytes(table)}
    part.locator("input[type=file]").set_input_files(file)


def open_tab(page, title):
    page.get_by_role("tab", name=title).click()
    return page.get_by_role("tabpanel", name=title)


def saved(page, part):
    with page.expect_download() as download:
        part.locator("[class*=st-key-download-]").get_by_role("button", name="CSV").click()
    return pd.read_csv(io.BytesIO(download.value.path().read_bytes()), dtype={"phone": str})


def one_week(page, number, count):
    """Decide on `count` calls and score them. Returns a recount: the plan's, today's rule's, and the best."""
    job, week = open_tab(page, "Decide"), people(40, number)
    upload(job, f"week {number}.csv", week.drop(columns="benefit"))
    expect(job.get_by_text("This is a draft")).to_be_visible()
    job.get_by_label("How many to choose, for the whole file", exact=True).fill(str(count))
    page.keyboard.press("Enter")
    expect(job.get_by_test_id("stMetricValue").first).to_have_text(f"{count} of 40")
    job.get_by_role("button", name="Record these decisions").click()
    listed, truth = saved(page, job), week.set_index("id")
    assert listed["phone"].tolist() == truth["phone"][listed["id"]].tolist()

    assert set(saved(page, open_tab(page, "In force"))["id"]) == set(listed["id"])

    record = open_tab(page, "Track record")
    upload(record, f"outcomes {number}.csv", week)
    expect(record.get_by_text("The record now has")).to_be_hidden()
    record.get_by_role("button", name="Add to the record").click()
    expect(record.get_by_test_id("stMetricValue").first).to_have_text(f"{number} of {number}")
    others = (truth.nlargest(count, column)["benefit"].sum() for column in ("noise", "benefit"))
    return truth["benefit"][listed["id"]].sum(), *others


@pytest.mark.slow
def test_three_weeks_of_a_plan(page, tmp_path):
    with serving(tmp_path / "home") as server:
        with closing(open_home(server.home)) as home:
            page.goto(f"{server.url}/study?id={calls(home)}")
        expect(page.get_by_role("button", name="Put into use")).to_be_visible()
        expect(page.locator(".st-key-progress")).to_be_hidden()
        page.get_by_role("button", name="Put into use").click()
        expect(page.get_by_text("This plan decides with run 3")).to_be_visible()  # run 2, on all the rows
        recount = [one_week(page, 1, 4)]

        # In the newer data the young gain most, so the retrained run calls other people.
        newer, retraining = people(2_000, 7), open_tab(page, "Retrain")
        upload(retraining, "newer.csv", newer.assign(benefit=60 - newer["benefit"]))
        retraining.get_by_role("button", name="Retrain on this file").click()
        expect(page.get_by_text("This plan decides with run 7")).to_be_visible()

    with serving(tmp_path / "home") as server:
        page.goto(server.url)
        page.locator(".st-key-plans").get_by_role("link", name="weekly-calls").click()
        recount.append(one_week(page, 2, 6))
        open_tab(page, "Retrain").get_by_role("button", name="Use run 2").click()
        expect(page.get_by_text("This plan decides with run 2")).to_be_visible()
        page.reload()
        recount.append(one_week(page, 3, 5))

        part = open_tab(page, "Track record")
        record, recount = saved(page, part), pd.DataFrame(recount)
        assert record["Run"].tolist() == [3, 7, 2]
        figures = record[["The plan", "Today's practice", "Best in hindsight"]]
        assert figures.to_numpy() == pytest.approx(recount.to_numpy())
        assert (recount[0] > 0.9 * recount[2]).tolist() == [True, False, True]
        means = part.get_by_test_id("stMetricValue").all_inner_texts()[1:]
        assert list(map(float, means)) == pytest.approx(recount.mean().tolist(), abs=0.05)
        expect(part.locator(".st-key-chart-record .role-mark.mark-line")).to_have_count(3)
