"""The Study page on a phone, and it and the Brief in the device's light and dark modes."""

import io
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from db.home import open_home
from tests.db.cases import submit_offers

LABEL = "A very long label for the forecast of our regional planning team, spend ≥ 500 €"


@pytest.fixture(scope="module")
def address(server):
    with closing(open_home(server.home)) as home:
        study = submit_offers(home, [{"name": "rule", "column": "price"}, {"name": "pfl", "label": LABEL}])
    return f"{server.url}/study?id={study}"


def open_verdict(page, address):
    page.goto(address)
    expect(page.get_by_text("VERDICT", exact=True)).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden()
    chart = page.locator(".st-key-chart-verdict")
    expect(chart.locator(".mark-symbol.role-mark path")).to_have_count(2)
    return chart


def luminance(element):
    """Of each pixel on the screen, as WCAG 2 defines it."""
    rgb = np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB")) / 255
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


def test_the_verdict_chart_keeps_its_width_on_a_phone_with_a_long_label(page, address):
    page.set_viewport_size({"width": 390, "height": 1600})
    chart = open_verdict(page, address)
    baseline, better = (point.bounding_box() for point in chart.locator(".mark-symbol.role-mark path").all())
    assert better["x"] - baseline["x"] > 150
    label = chart.locator(".mark-text.role-mark text").last
    assert " ".join(label.locator("tspan").all_text_contents()) == f"{LABEL}: better"
    box = label.bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 390


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_captions_and_charts_follow_the_devices_mode_and_can_be_read(page, address, mode):
    page.emulate_media(color_scheme=mode)
    chart = open_verdict(page, address)
    for element in page.get_by_text("VERDICT", exact=True), chart.locator(".role-axis-title text"):
        pixels = luminance(element)
        assert (np.median(pixels) < 0.1) == (mode == "dark")
        assert (pixels.max() + 0.05) / (pixels.min() + 0.05) >= 4.5


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_the_briefs_chart_follows_the_devices_mode_and_can_be_read(page, address, mode):
    page.emulate_media(color_scheme=mode)
    open_verdict(page, address)
    page.get_by_role("button", name="Open the brief").click()
    pixels = luminance(page.locator(".brief img"))
    assert (np.median(pixels) < 0.1) == (mode == "dark")
    axis_title = pixels[-30:]
    assert (axis_title.max() + 0.05) / (axis_title.min() + 0.05) >= 4.5


def test_accessible_names_hold_no_markup(page, address):
    open_verdict(page, address)
    page.evaluate(
        "name => document.querySelector('h1').setAttribute('aria-label', name)",
        r"**Cost \(a\_b \*\*\)** :orange-badge[guessed]",
    )
    expect(page.locator("h1")).to_have_accessible_name("Cost (a_b **) guessed")
