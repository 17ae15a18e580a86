"""A board's tables and charts."""

from dataclasses import replace
from xml.etree import ElementTree

from app.tables.heat_map import heat_map_html, views
from core.board import tables
from core.board.board import Board
from core.charts.board import board_charts
from core.charts.style import to_svg
from core.tables.writing import to_csv
from tests.core.board.boards import board_of, measured


def test_cells_mark_gaps_failures_and_what_varies():
    board = board_of(
        {"p": [[1, 2, "not applicable"], [3, "failed", "not applicable"]], "q": [[5, "unfinished"]]}
    )
    assert tables.cell_table(board).to_numpy().tolist() == [
        ["p", "2.00 ± 1.41", "2.00 (1 failed)", "n/a"],
        ["q", "5.00", "unfinished", "not run"],
    ]
    assert tables.caption(board).endswith("over 2 draws of the data.")
    assert [note.split()[0] for note in tables.footnotes(board)] == ["n/a:", "Ranks", "A"]


def test_only_the_settings_that_differ_are_shown():
    board = Board.of([measured("grid", str(degree), "a", 1, degree=degree, noise=0.5) for degree in (1, 6)])
    assert [row.title for row in board.rows] == ["grid, degree 1", "grid, degree 6"]


def test_beside_a_trial_the_cells_hold_the_gain_and_the_trial_has_no_ratio():
    def with_figures(problem, label, **figures):
        return replace(measured(problem, problem, label, 0), figures=figures)

    board = Board.of(
        [
            with_figures("trial", "a", gain=1.0),
            with_figures("trial", "b", gain=2.0),
            with_figures("shop", "a", gain=6.0, regret=4.0),
            with_figures("shop", "b", gain=9.0, regret=1.0),
        ]
    )
    assert (board.metric.key, [cell.ratio for cell in board.cells]) == ("gain", [None, None, 1, 0.25])
    assert (board.ranking[0].label, board.ranking[0].mean_rank, board.ranking[0].ratio) == ("b", 1, 0.25)


def test_users_names_stay_text_in_every_form():
    problem, label = '=1+1 <img src="x"> 5%', "a.b <b>&"
    pairs = [(k, name) for k in (1, 2) for name in ("base", label)]
    board = Board.of([measured(problem, str(k), name, k + len(name), k=k) for k, name in pairs])
    for write in views(board).values():
        shown = "".join(ElementTree.fromstring(heat_map_html(board, write)).itertext())
        assert problem in shown
        assert label in shown
    assert r"5\%, k 1 & " in tables.latex_table(board)
    assert to_csv(tables.cell_frame(board)).splitlines()[1].startswith("\"'=1+1")
    charts = board_charts(board)
    assert len(charts) == 5
    for chart in charts.values():
        drawn = "".join(ElementTree.fromstring(to_svg(chart.to_dict())).itertext())
        assert "base" in drawn
        assert label in drawn
