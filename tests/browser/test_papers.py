import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("paper", ["SFGE", "LODL"])
def test_a_phone_shows_the_conclusions_first_and_every_figure_whole(server, page, paper):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{server.url}/papers?paper={paper}")
    expect(page.get_by_text("SFGE beats training for accuracy")).to_be_in_viewport()
    expect(page.locator(".st-key-paper-4 td").last).to_be_visible()
    edges = page.locator("[class*=st-key-paper-] td p:visible").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    )
    assert max(edges) <= 390
