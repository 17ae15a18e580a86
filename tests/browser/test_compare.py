import re

import pytest
from playwright.sync_api import expect

from tests.browser.server import serving
from tests.browser.test_two_studies import launch_orders


@pytest.mark.slow
def test_a_suite_is_made_ticked_studies_are_compared_and_a_cell_opens_its_study(page, tmp_path):
    with serving(tmp_path / "home") as server:
        page.goto(f"{server.url}/compare")
        expect(page.get_by_role("rowheader", name="restaurant")).to_be_visible()
        page.get_by_role("button", name="New suite").click()
        for label, text in (("train", "30"), ("test", "20"), ("degree", "1, 6")):
            page.get_by_role("textbox", name=label, exact=True).fill(text)
            page.keyboard.press("Enter")
        expect(page.get_by_text("6 studies, with 18 runs in all.")).to_be_visible()
        page.get_by_role("button", name="Launch").click()
        expect(page.locator(".heat-map td").last).to_have_text(re.compile(r"^\d\.\d\d°?$"))
        expect(page.get_by_role("button", name="Stop")).to_be_hidden()
        expect(page.get_by_role("rowheader")).to_have_text(["grid, degree 1", "grid, degree 6"])
        for kind, start in (("LaTeX", r"\begin{tabular}"), ("SVG", "<svg"), ("CSV", "problem,")):
            with page.expect_download() as download:
                page.get_by_role("button", name=kind).first.click()
            assert download.value.path().read_text("utf-8-sig").startswith(start)

        launch_orders(server, "North shop"), launch_orders(server, "South shop")
        page.get_by_role("link", name="Home").click()
        expect(page.get_by_text(re.compile("^Use "))).to_have_count(2)
        page.locator(".st-key-describe-8 button:visible").click()
        page.get_by_role("textbox", name="Name", exact=True).fill("Harbour shop")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("link", name="Harbour shop")).to_be_visible()
        page.locator(".st-key-tick-7 label").click()
        expect(page.get_by_role("button", name="Compare 1 study")).to_be_visible()
        page.locator(".st-key-tick-8 label").click()
        page.get_by_role("button", name="Compare 2 studies").click()
        page.get_by_role("row", name="Harbour shop").get_by_role("link").last.click()
        expect(page.get_by_role("heading", name="Harbour shop")).to_be_visible()
        assert "study?id=8" in page.url
