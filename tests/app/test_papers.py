"""The Papers page, with its tables and charts."""

import csv
import re
from contextlib import closing

import pytest
from streamlit.testing.v1 import AppTest

from app.charts.papers import panel_chart
from app.reproduction import Reproduction
from app.tables.papers import figure, panels, side_by_side
from core.charts.style import method_colours, specification, to_svg
from core.papers.figures import measured_cells
from core.papers.paper import Cell, Table
from core.papers.registry import PAPERS
from db.home import open_home
from tests.app.pages.driving import shown, visit, widget
from tests.core.papers import tiny
from tests.db.cases import drain


def test_our_figure_stands_beside_the_papers():
    cells = [
        Cell("1", "knapsack", "pfl", "regret", value=0.1234, sd=0.01, published=0.119, published_sd=0.014),
        Cell("1", "knapsack", "pfl", "mse", value=12.34),
        Cell("1", "knapsack", "saa", "regret", scenarios=5, value=0.1, unproven=3),
        Cell("1", "knapsack", "saa", "mse", scenarios=5),
        Cell("2", "knapsack", "other", "regret", value=9),
    ]
    assert side_by_side(Table("1", ""), cells).to_dict("list") == {
        "Method": ["pfl", "saa, 5 scenarios"],
        "Regret: ours": ["0.123 ± 0.010", "0.100†"],
        "Regret: paper": ["0.119 ± 0.014", "–"],
        "MSE": ["12.34", "not run"],
    }


def test_large_figures_and_epochs_have_no_decimals():
    assert figure(1234.4, 99.2, "mse") == "1,234 ± 99"
    assert figure(25.67, 14.15, "epochs") == "26 ± 14"


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("sfge", {"0.33 ± 0.05", "0.440 ± 0.091", "0.850 ± 0.264", "7.27 ± 4.20", "17.8 ± 13.3"}),
        ("lodl", {"0", "1", "-0.953 ± 0.000", "0.500 ± 0.130", "0.0104 ± 0.0000"}),
    ],
)
def test_published_figures_have_the_digits_that_the_paper_prints(name, printed):
    paper = PAPERS[name]
    tables = [side_by_side(table, paper.cells([])) for table in paper.tables]
    assert printed <= {text for table in tables for text in table.filter(like=": paper").to_numpy().flat}


@pytest.mark.parametrize("unproven", [0, 2])
def test_a_chart_marks_the_solves_that_hit_their_limit(unproven):
    cells = [
        Cell("F", "knapsack", "sfge", "runtime_multiple", value=1),
        Cell("F", "knapsack", "saa", "runtime_multiple", scenarios=1, value=2),
        Cell("F", "knapsack", "saa", "runtime_multiple", scenarios=10, value=300, unproven=unproven),
        Cell("F", "knapsack", "saa", "runtime_multiple", scenarios=77),
    ]
    chart = panel_chart(panels(cells)[""]["runtime_multiple"], method_colours(["sfge", "saa"]))
    drawn = to_svg(specification(chart))
    assert ("hit the time limit" in drawn) == bool(unproven)
    assert ">10<" in drawn
    assert ">77<" not in drawn


def test_the_conclusions_count_what_the_shipped_figures_show():
    """The counts are those of docs/results/sfge.md and docs/results/lodl.md."""
    sfge, lodl = (PAPERS[name].conclusions(measured_cells(PAPERS[name].figures)) for name in ("sfge", "lodl"))
    assert [re.findall(r"\d+ of \d+", text) for text in sfge] == [["12 of 12"] * 2, ["0 of 9", "5 of 6"]]
    assert [text.partition(" learned")[0] for text in lodl[:3]] == [
        "Cubic: 3 of 5",
        "Advertising: 5 of 5",
        "Portfolio: 0 of 5",
    ]
    assert lodl[1].endswith("training for accuracy scores 0.998.")
    assert not any(paper.conclusions(paper.cells([])) for paper in PAPERS.values())


def papers_page():
    from app.pages.papers import show

    show()


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path))
    monkeypatch.setattr("app.navigation.link", lambda *arguments, **query: None)  # which needs the whole app
    return AppTest.from_function(papers_page, default_timeout=120)


@pytest.mark.parametrize("name", PAPERS)
def test_the_page_opens_on_an_empty_home_without_generating_data(page, name, monkeypatch):
    monkeypatch.delattr("core.examples.example.Example.files")
    page.run().radio(key="paper").set_value(name).run()
    assert not page.exception
    assert len(page.table) == len(PAPERS[name].tables)
    assert not any((table.value == "not run").any(axis=None) for table in page.table)
    assert page.table[0].value["Method"].str.contains("Most accurate forecast").any()
    widget(page.radio, "Our figures").set_value("Run here").run()
    assert all((table.value == "not run").any(axis=None) for table in page.table)


@pytest.mark.parametrize("name", PAPERS)
def test_the_measured_figures_are_written_digit_for_digit(name):
    paper = PAPERS[name]
    rows = list(csv.DictReader(paper.figures.read_text().splitlines()))
    stored = [" ± ".join(filter(None, [row["value"], row["sd"]])) for row in rows]
    written = [
        figure(cell.value, cell.sd, cell.metric, cell.decimals) for cell in measured_cells(paper.figures)
    ]
    assert sorted(text.replace(",", "") for text in written) == sorted(stored)


def test_the_button_queues_what_is_missing_and_stop_cancels_it(page, tmp_path, monkeypatch):
    monkeypatch.setattr("app.pages.papers.PAPERS", {"tiny": tiny.PAPER})

    def click(label):
        next(button for button in page.button if button.label == label).click().run()
        assert not page.exception
        with closing(open_home(tmp_path)) as home:
            return [
                (part.counts.queued, part.counts.cancelled)
                for part in Reproduction(home, tiny.PAPER, False).studies()
            ]

    page.run()
    assert click("Run what is missing") == [(12, 0)] * 3
    assert click("Stop") == [(0, 12)] * 3
    assert "**Stopped. 36 runs cancelled.**" in [shown(text.value) for text in page.markdown]
    assert any("The cancelled runs belong to" in text.value for text in page.caption)
    assert click("Run what is missing") == [(12, 0)] * 3


def test_a_fresh_page_lists_a_reproduction_other_than_the_one_it_opens_on(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path))
    monkeypatch.setattr("app.pages.papers.PAPERS", {"tiny": tiny.PAPER})

    def listed():
        return [text.value.partition(" ")[2] for text in visit("papers").markdown if "TINY" in text.value]

    assert listed() == []
    with closing(open_home(tmp_path)) as home:
        Reproduction(home, tiny.PAPER, quick=True).queue()
        assert listed() == ["**TINY, quick:** Running. 0 of 3 runs done."]
        drain(home)
    assert listed() == ["**TINY, quick:** Finished. 3 runs done."]


def test_an_address_chooses_the_paper_and_the_size(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path))
    app = visit("papers", paper="LODL", size="Quick")
    assert [radio.value for radio in app.radio[:2]] == ["lodl", "quick"]
