"""From Home to a Brief and a call list, as someone showing stakeholders would go."""

import io
import re

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from app.report import study_report
from core.examples import outreach
from db.home import open_home

NAMES = ["=1+1", "<b>bold</b>", "[a](b)", "007"]


def downloaded(page, label):
    with page.expect_download() as download:
        page.locator("[class*=st-key-download-]").get_by_role("button", name=label).first.click()
    return download.value.path().read_bytes()


def figures(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


@pytest.mark.slow
def test_from_home_to_a_brief_and_a_call_list(server, page, context, tmp_path):
    page.goto(server.url)
    page.get_by_text("More examples").click()
    page.locator(".st-key-example-outreach").get_by_role("button").click()
    expect(page.locator(".st-key-progress")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_be_hidden(timeout=300_000)
    page.get_by_role("button", name="Open the brief").click()
    brief = page.locator("article.brief")
    expect(brief).to_contain_text("mothers kept in the programme per week")

    (verdict,) = study_report(open_home(server.home), int(re.search(r"study=(\d+)", page.url)[1]))["verdicts"]
    won = next(one for one in verdict["comparisons"] if one["label"] == verdict["recommended"]["label"])
    assert won["outcome"] == "better"
    per_list = [-won["difference"], -won["high"], -won["low"]]
    assert figures(brief.locator(".answer").inner_text()) == pytest.approx(
        [25 * gain for gain in per_list], abs=0.5
    )
    assert not re.search("regret|sfge|lodl|pfl|seed", brief.inner_text(), re.IGNORECASE)
    expect(brief.get_by_role("row").filter(has_text="rural")).to_contain_text("at least 40%")

    page.get_by_role("button", name="Units and period").click()
    for label, answer in (("What the gain counts", " ".join(NAMES)), ("Decisions per period", "100")):
        page.get_by_label(label, exact=True).fill(answer)
        page.keyboard.press("Enter")
    expect(brief).to_contain_text(f"{' '.join(NAMES)} per week")
    expect(brief).to_contain_text("for 20,000 to choose from per week")
    page.keyboard.press("Escape")

    (file := tmp_path / "brief.html").write_bytes(downloaded(page, "Download the brief"))
    offline = context.browser.new_page(offline=True)
    offline.goto(file.as_uri())
    expect(offline.locator(".answer")).to_contain_text(" ".join(NAMES))
    assert figures(offline.locator(".answer").inner_text().replace(" ".join(NAMES), "")) == pytest.approx(
        [100 * gain for gain in per_list], abs=0.5
    )
    assert offline.locator("img").evaluate("picture => picture.naturalWidth") > 0
    assert len(re.findall(rb"/Type /Page\b", offline.pdf(format="A4"))) == 1
    offline.close()

    new = outreach.mothers(200, seed=5)
    new.loc[:3, "mother"], new.loc[4:6, "area"] = NAMES, NAMES[:3]
    page.get_by_role("button", name="Make decisions").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": new.to_csv(index=False).encode()}
    )
    expect(page.get_by_text("has values that training never saw")).to_contain_text("<b>bold</b>")
    page.get_by_label("Budget, for the whole file", exact=True).fill("100")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(re.compile(r"^1?\d of 200"))
    groups = page.locator(".st-key-groups")
    for name in NAMES[:3]:
        expect(groups).to_contain_text(name)
    expect(groups.locator("a, b")).to_have_count(0)

    listed = pd.read_csv(io.BytesIO(downloaded(page, "CSV")), dtype={"mother": str})
    assert 90 < listed["call_minutes"].sum() <= 100 + 1e-6
    assert (listed["area"] == "rural").mean() >= 0.4
    assert (listed["Predicted benefits"] / listed["call_minutes"]).is_monotonic_decreasing
    page.get_by_text("Only the chosen").click()
    expect(page.locator("[role=grid]")).to_have_attribute("aria-rowcount", "201")
    everyone = pd.read_csv(io.BytesIO(downloaded(page, "CSV")), dtype={"mother": str})
    assert set(everyone["mother"]) == {"'=1+1", *new["mother"][1:]}
    cells = next(openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel"))).active.iter_cols(2, 2, 2))
    assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in new["mother"]}
