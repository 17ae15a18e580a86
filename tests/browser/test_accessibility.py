"""Every page passes axe-core's serious and critical rules, in light and dark, and fits a laptop and a phone.

`make test-all` fetches axe-core.
"""

from contextlib import closing
from pathlib import Path

import pytest
from PIL import ImageColor
from playwright.sync_api import expect

from app.theme import DARK, LIGHT
from db.home import open_home
from tests.browser.server import serving
from tests.browser.tour import STARTS, general_pages, pages_of, wait_until_drawn

pytestmark = pytest.mark.slow

AXE = Path(__file__).parents[2] / "build" / "axe.min.js"

SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations.flatMap(rule => rule.nodes
    .filter(node => ["serious", "critical"].includes(node.impact))
    .map(node => `${rule.id}: ${node.html} ${node.failureSummary}`))"""

# The texts of charts that are shortened, run over the chart's side, or touch another label of their axis.
# A text's box is a few pixels taller than its letters, which also goes for a title that is turned on its side.
ILLEGIBLE = """() => {
    const shown = text => text.checkVisibility({opacityProperty: true}) && text.textContent;
    const box = element => element.getBoundingClientRect();
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 3 && b.top < a.bottom - 3;
    return [...document.querySelectorAll("svg.marks text")].filter(shown).filter(text => {
        const [own, chart] = [box(text), box(text.closest("svg"))];
        const labels = [...text.closest(".role-axis-label")?.children ?? []].filter(shown);
        return text.textContent.includes("…") || own.left < chart.left - 4 || own.right > chart.right + 4
            || labels.some(other => other !== text && meet(own, box(other)));
    }).map(text => `illegible: ${text.textContent}`);
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with closing(open_home(tmp_path_factory.mktemp("tour") / "home")) as opened:
        for start in STARTS.values():
            start(opened)
        yield opened


@pytest.fixture(scope="module")
def url(home):
    with serving(home.folder) as server:
        yield server.url


def faults(page):
    page.evaluate(AXE.read_text("utf-8"))
    for mode, colours in (("dark", DARK), ("light", LIGHT)):
        page.emulate_media(color_scheme=mode)
        background = f"rgb{ImageColor.getrgb(colours['backgroundColor'])}"
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", background)
        wait_until_drawn(page)
        yield from (f"{mode}, {fault}" for fault in page.evaluate(SERIOUS))
    yield from page.evaluate(ILLEGIBLE)
    if page.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth"):
        yield "wider than the window"


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("plan", [None, *STARTS])
def test_no_page_has_a_serious_fault(page, home, url, plan, width):
    page.set_viewport_size({"width": width, "height": 4_000})
    names = pages_of(page, url, home, plan) if plan else general_pages(page, url)
    found = [f"{name}: {fault}" for name in names for fault in faults(page)]
    assert not found, "\n".join(found)
