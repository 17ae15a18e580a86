"""A refused file is replaced, and Launch is clicked again before the page has caught up."""

import re

import pytest
from playwright.sync_api import expect

from db.home import open_home
from db.studies import get_study
from tests.browser.lagging import SLOW_NETWORK, hold, send_first, send_rest, wait_until_held
from tests.db.cases import offers


@pytest.mark.parametrize(
    "click_is", ["before the upload ends", pytest.param("just after the upload", marks=pytest.mark.slow)]
)
def test_the_entries_stay(server, page, tmp_path, click_is):
    faulty = offers()
    faulty.loc[7, "profit"] = None
    faulty.to_csv(tmp_path / "faulty.csv", index=False)
    offers().to_csv(tmp_path / "mended.csv", index=False)
    uploader, launch = page.locator("input[type=file]").first, page.get_by_role("button", name="Launch")
    name, count = page.get_by_label("Name of the study"), page.get_by_role("spinbutton", name="How many to")
    page.add_init_script(SLOW_NETWORK)
    page.goto(f"{server.url}/new")
    uploader.set_input_files(tmp_path / "faulty.csv")
    for field, text in ((name, "Mine"), (count, "3")):
        field.fill(text)
        field.press("Enter")
    expect(page.locator(".st-key-understood")).to_contain_text("choose 3 of")
    launch.click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("row 9")

    hold(page)
    if click_is == "before the upload ends":
        launch.click()
    uploader.set_input_files(tmp_path / "mended.csv")
    # Replacing a file is two requests: one without a file, and one with the new file.
    if click_is == "just after the upload":
        wait_until_held(page, 2)
        launch.click()
    wait_until_held(page, 3)
    send_first(page)
    expect(page.get_by_text("What you entered is kept")).to_be_visible()
    send_rest(page)

    if click_is == "before the upload ends":
        expect(name).to_have_value("Mine")
        expect(count).to_have_value("3")
        launch.click()
    page.wait_for_url(re.compile(r"/study\?id=\d+"))
    study = get_study(open_home(server.home), int(re.search(r"id=(\d+)", page.url)[1])).study
    assert (study.name, study.problem.k) == ("Mine", 3)
    assert study.data.features.endswith("mended.csv")

    expect(page.get_by_role("heading", name="Mine")).to_be_visible()
    expect(launch).to_have_count(0)
    page.get_by_role("link", name="New study").first.click()
    expect(page.get_by_text("Upload your data")).to_be_visible()
    expect(name).to_have_count(0)
