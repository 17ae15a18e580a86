"""Downloads and the browser's Back button, which only a real browser can show to work."""

import io
import re
from contextlib import closing

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from db.home import open_home
from db.studies import delete_study
from tests.browser.test_outreach import downloaded
from tests.db.cases import submit_offers


def open_finished_study(server, page):
    with closing(open_home(server.home)) as home:
        study = submit_offers(home, [{"name": "rule", "column": "price"}, "pfl"])
    page.goto(f"{server.url}/study?id={study}")
    expect(page.get_by_role("button", name="Open the brief")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden()
    return study


@pytest.mark.slow
def test_a_download_straight_after_typing_holds_what_was_typed(server, page):
    open_finished_study(server, page)
    page.get_by_role("button", name="Open the brief").click()
    page.get_by_role("button", name="Units and period").click()
    page.get_by_label("What the gain counts", exact=True).fill("guilders")
    assert b"guilders per" in downloaded(page, "Download the brief")
    expect(page.locator("article.brief")).to_contain_text("guilders per")

    page.get_by_role("button", name="Make decisions").click()
    page.get_by_text("Try it on the study's own rows").click()
    expect(page.locator("[role=grid]")).to_be_attached()
    count = page.get_by_label("How many to choose", exact=True)
    count.fill("1")
    listed = pd.read_csv(io.BytesIO(downloaded(page, "CSV")))
    assert set(listed["week"].value_counts()) == {1}
    assert pd.read_csv(io.BytesIO(downloaded(page, "CSV"))).equals(listed)
    count.fill("3")
    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel"))).active
    assert sheet.max_row - 1 == 3 * len(listed)
    expect(page.locator("[role=grid]")).to_have_attribute("aria-rowcount", str(sheet.max_row))


@pytest.mark.slow
def test_back_returns_to_the_page_that_was_left(server, page):
    open_finished_study(server, page)
    page.get_by_role("tab", name="Set-up").click()
    expect(page).to_have_url(re.compile("view=Set-up"))

    def there_and_back(role, name, arrived):
        left = page.url
        page.get_by_role(role, name=name).first.click()
        expect(page).not_to_have_url(left)
        expect(page.get_by_text(arrived).first).to_be_visible()
        page.go_back()
        assert page.url == left

    for role, name, arrived in (
        ("button", "Open the brief", "The limits of this evidence"),
        ("button", "Make decisions", "Try it on the study's own rows"),
        ("button", "Copy", "More options"),
        ("link", "Papers", "two published works"),
        ("link", "Home", "Try an example"),
        ("link", "New study", "Start over"),  # the form still holds the copy
    ):
        there_and_back(role, name, arrived)
        expect(page.get_by_text("The study file, with every option")).to_be_visible()

    page.get_by_role("button", name="Open the brief").click()
    expect(page.locator("article.brief")).to_be_visible()
    there_and_back("button", "Make decisions", "Try it on the study's own rows")
    expect(page.locator("article.brief")).to_be_visible()

    page.get_by_role("button", name="Make decisions").click()
    expect(page.get_by_text("Try it on the study's own rows")).to_be_visible()
    there_and_back("link", "Back to the study", "VERDICT")
    expect(page.get_by_text("Try it on the study's own rows")).to_be_visible()

    page.get_by_role("link", name="Home").first.click()
    expect(page.get_by_text("Try an example")).to_be_visible()
    there_and_back("link", "Offers", "VERDICT")
    expect(page.get_by_text("Try an example")).to_be_visible()


def test_a_deleted_study_gives_a_message_and_no_file(server, page):
    study = open_finished_study(server, page)
    page.on("download", lambda download: pytest.fail(f"{download.suggested_filename} was saved"))
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    with closing(open_home(server.home)) as home:
        delete_study(home, study)
    page.get_by_role("button", name="All results").click()
    expect(page.get_by_text(f"There is no study {study}")).to_be_visible()


CONTRASTS = """brief => [...brief.querySelectorAll("p, li, th, td")].map(text => {
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const luminance = colour => [0.2126, 0.7152, 0.0722].reduce(
        (sum, weight, i) => sum + weight * ((channels(colour)[i] / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    let behind = text;
    while (channels(getComputedStyle(behind).backgroundColor)[3] === 0) behind = behind.parentElement;
    const pair = [getComputedStyle(text).color, getComputedStyle(behind).backgroundColor].map(luminance);
    return pair[0] / pair[1];
})"""


def test_the_brief_is_legible_in_both_modes(server, page):
    study = open_finished_study(server, page)
    for mode, sign in (("light", -1), ("dark", 1)):
        page.emulate_media(color_scheme=mode)
        page.goto(f"{server.url}/brief?study={study}")
        assert min(ratio**sign for ratio in page.locator("article.brief").evaluate(CONTRASTS)) >= 4.5
