"""Follows docs/tutorial.md in a browser, and saves its pictures. `make screenshots` runs this."""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.server import serving

IMAGES = Path(__file__).parents[1] / "images"
PATIENCE_MS = 300_000
MARGIN = 8


def follow_tutorial(page, server, folder, picture):
    """Returns the downloaded orders. `picture(name, first, last)` gets a picture's top and bottom elements."""
    server.command("example", "restaurant", folder)
    page.goto(server.url)
    page.get_by_role("link", name="New study").first.click()
    page.locator("input[type=file]").first.set_input_files(folder / "demand.csv")
    for label, cost in (("Cost of one too few", "9"), ("Cost of one too many", "1")):
        page.get_by_role("spinbutton", name=label).fill(cost)
        page.keyboard.press("Enter")
    upload, problem = page.locator(".st-key-files"), page.locator(".st-key-decision")
    page.get_by_text("See how the data was read").click()
    picture("upload", upload, upload.get_by_test_id("stDataFrame"))
    picture("form", problem, problem)

    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".st-key-progress")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden()
    verdict = page.locator(".st-key-verdict")
    expect(verdict).to_contain_text("Automatic choice” in place of “The mean of the same day")
    expect(verdict).to_contain_text("Most accurate forecast (PFL): no clear difference")
    expect(page.get_by_text("What the decisions led to")).to_be_visible()
    picture("verdict", verdict, verdict)

    page.get_by_role("button", name="Make decisions").click()
    expect(page.get_by_text("Learned from all the study's rows").first).to_be_visible()
    expect(page.locator(".st-key-chart-orders .role-mark.mark-line")).to_have_count(7)
    picture("orders", page.get_by_role("heading", name="Make decisions"), page.get_by_test_id("stDataFrame"))
    with page.expect_download() as download:
        page.get_by_role("button", name="For scripts").click()
    orders = download.value.path().read_text()

    page.get_by_text("Back to the study").click()
    page.get_by_role("button", name="Open the brief").click()
    expect(page.locator("article.brief")).to_be_visible()
    return orders


def save_picture(name, first, last):
    page = first.page
    page.mouse.click(5, 300)  # in the margin, so that no control has the focus or shows its toolbar
    page.wait_for_timeout(4_000)  # charts are drawn after their elements appear
    top, bottom = first.bounding_box(), last.bounding_box()
    area = {
        "x": top["x"] - MARGIN,
        "y": top["y"] - MARGIN,
        "width": max(top["width"], bottom["width"]) + 2 * MARGIN,
        "height": bottom["y"] + bottom["height"] - top["y"] + 2 * MARGIN,
    }
    image = Image.open(io.BytesIO(page.screenshot(clip=area))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)


def main():
    expect.set_options(timeout=PATIENCE_MS)
    with TemporaryDirectory() as folder, serving(Path(folder, "home")) as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 2400})
        page.set_default_timeout(PATIENCE_MS)
        follow_tutorial(page, server, Path(folder, "shop"), save_picture)


if __name__ == "__main__":
    main()
