"""What was chosen for one study stays with it."""

from contextlib import closing

from playwright.sync_api import expect

from app.launching import launch
from core.study.file import parse_study
from core.tables import Files
from db.home import open_home
from tests.core.studies import as_bytes, sales


def launch_orders(server, name):
    study = {
        "name": name,
        "seeds": 1,
        "data": {"features": "f.csv", "instance": "date", "item": "product", "history": {}},
        "problem": {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1},
        "methods": ["last", "quantile"],
    }
    with closing(open_home(server.home)) as home:
        return launch(home, parse_study(study), Files(contents={"f.csv": as_bytes(sales(days=150))}))


def test_one_briefs_units_and_scale_do_not_reach_another(server, page):
    first, _ = launch_orders(server, "North shop"), launch_orders(server, "South shop")
    brief, opening = page.locator("article.brief"), page.get_by_role("button", name="Open the brief")
    page.goto(f"{server.url}/study?id={first}")
    opening.click()
    page.get_by_role("button", name="Units and period").click()
    for label, answer in (("What the gain counts", "euros"), ("Decisions per period", "7")):
        page.get_by_label(label, exact=True).fill(answer)
        page.keyboard.press("Enter")
    expect(brief).to_contain_text("count 7 of those")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Back to the study").click()
    opening.click()
    expect(brief).to_contain_text("euros per day")

    page.get_by_role("link", name="Home").click()
    page.get_by_role("link", name="South shop").click()
    opening.click()
    expect(brief).to_contain_text("South shop")
    assert "saved in cost per day" in brief.inner_text()
    assert "count 7" not in brief.inner_text()

    page.goto(f"{server.url}/brief?study={first}")
    expect(brief).to_contain_text("euros per day")
