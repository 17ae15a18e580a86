"""The main job in a real browser: upload, launch, leave, come back, read."""

import io
import json
import re
import statistics
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

SCENARIOS = (1, 2, 4)
NAMES = ("=1+1 <b>x</b> [a](b) a.b", "www.a.org b@c.org :smile: :red[x] $x$ -> *y*")


def write_files(folder):
    """Simulated: 120 loads of four parcels, whose weights follow two inputs."""
    rng = np.random.default_rng(0)
    inputs = rng.uniform(1, 3, (120, 2))
    weights = inputs @ rng.uniform(0.5, 1.5, (2, 4)) * rng.uniform(0.6, 1.4, (120, 4))
    pd.DataFrame(inputs, columns=["x1", "x2"]).round(2).to_csv(folder / "features.csv", index=False)
    pd.DataFrame(weights).add_prefix("weight_").round(2).to_csv(folder / "targets.csv", index=False)


def pick(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")


def enter(scope, role, label, text):
    field = scope.get_by_role(role, name=label, exact=True)
    field.fill(text)
    field.press("Enter")


def more_options(page, tab):
    fold = page.locator("details").filter(has_text="More options")
    if fold.get_attribute("open") is None:
        fold.locator("summary").first.click()
    page.get_by_role("tab", name=tab).click()


def options_of(page, method):
    title = page.locator("summary").filter(has_text=f"({method})")
    section = page.get_by_role("tabpanel").get_by_test_id("stExpander").filter(has=title)
    section.locator("summary").click()
    return section


def launch(page, server, folder):
    page.goto(f"{server.url}/new")
    for number, name in enumerate(("features.csv", "targets.csv")):
        page.locator("input[type=file]").nth(number).set_input_files(folder / name)
        expect(page.get_by_role("tab", name=name, include_hidden=True)).to_be_attached()
    pick(page, "What kind of decision is it?", "Fill a budget")
    more_options(page, "Values and rules")
    pick(page, "Values: given as", "A number per item")
    enter(page, "textbox", "Values", "3, 4, 5, 6")
    enter(page, "spinbutton", "Capacity", "9")

    more_options(page, "Methods")
    page.get_by_text("Choose the methods", exact=True).click()
    pick(page, "Methods to run", "(saa)")
    saa = options_of(page, "saa")
    enter(saa, "textbox", "Scenarios", ", ".join(map(str, SCENARIOS)))
    enter(options_of(page, "pfl"), "textbox", "Label", NAMES[0])
    more_options(page, "Testing")
    enter(page, "spinbutton", "Seeds", "2")
    enter(page, "textbox", "Name of the study", NAMES[1])
    expect(page.get_by_text("4 runs will train")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url(re.compile(r"/study\?id=\d+"))
    return page.url


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_bytes()


def read_table(page, name):
    rows = page.locator(f".st-key-table-{name} tbody tr")
    expect(rows).to_have_count(1 + len(SCENARIOS))
    cells = [row.locator("td").all_inner_texts() for row in rows.all()]
    return {row[0].strip(): row[-1].strip().replace("%", "").split(" ± ") for row in cells}


def assert_same_figures(table, results, key):
    groups = {}
    for result in results:
        count = result["scenarios"]
        name = f"Plan for many scenarios (SAA), {count} scenario{'s' * (count > 1)}" if count else NAMES[0]
        groups.setdefault(name, []).append(100 * result[key])
    assert list(table) == list(groups)
    for name, values in groups.items():
        for written, value in zip(
            table[name], (statistics.fmean(values), statistics.stdev(values)), strict=True
        ):
            assert float(written) == pytest.approx(value, abs=0.501 * 10 ** -len(written.partition(".")[2]))


def test_a_study_launched_in_the_browser_has_the_figures_of_the_command(context, server, tmp_path):
    write_files(tmp_path)
    first = context.new_page()
    url = launch(first, server, tmp_path)
    first.close()

    page = context.new_page()
    page.goto(url)
    expect(page.get_by_text("VERDICT", exact=True)).to_be_visible()
    expect(page.locator(".st-key-progress")).to_have_count(0)
    assert page.locator("h1").inner_text().replace("\u2060", "") == NAMES[1]
    expect(page.locator("h1 a, h1 em, h1 img, table a, table b")).to_have_count(0)
    for chart in ("scenarios-regret", "scenarios-runtime"):
        points = page.locator(f".st-key-chart-{chart} .mark-symbol.role-mark path")
        expect(points).to_have_count(len(SCENARIOS))
    regret, infeasibility = read_table(page, "regret"), read_table(page, "infeasibility")

    picture = download(page, page.locator(".st-key-chart-scenarios-regret").get_by_role("button", name="SVG"))
    assert NAMES[0] in ElementTree.fromstring(picture).itertext()
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    archive = download(page, page.get_by_role("button", name="The study with its files"))
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / "unpacked")
    results = json.loads(server.command("run", tmp_path / "unpacked" / "study.toml", "--json"))["results"]

    assert any(result["infeasibility"] for result in results)
    assert_same_figures(regret, results, "normalized_regret")
    assert_same_figures(infeasibility, results, "infeasibility")
