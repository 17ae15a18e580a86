"""Suites in a home folder, and the board of stored studies."""

import shutil
import sqlite3
from contextlib import closing
from statistics import fmean, stdev

import pytest

from app.reproduction import Reproduction, members_of
from core.board.board import Board
from core.papers.registry import PAPERS
from core.suites.in_process import run_suite
from core.suites.schema import parse_suite
from core.tables import Files
from db import queue
from db.home import DATABASE, open_home
from db.results import result_records
from db.runs import cancel
from db.studies import Counts, get_study, list_studies
from db.suites import delete_suite, latest_suites, read_measurements, submit_suite, suite_names
from tests.db.cases import definition, drain, offers, stored_files, submit_offers
from tests.db.make_home import HOMES
from tests.refusals import refused

GRID = {
    "example": "grid",
    "set": {"train": 20, "test": 10, "side": 3},
    "vary": {"degree": [1, 6]},
    "draws": 2,
}
SUITE = {"name": "Grid", "seeds": 2, "methods": ["pfl", {"name": "spo+", "epochs": 2}], "problems": [GRID]}


def queued(home, anew=False, **changes):
    return submit_suite(home, parse_suite(SUITE | changes), Files(), anew=anew)


def test_the_cells_are_a_recount_of_the_studies_and_python_finds_the_same(home):
    suite = queued(home)
    drain(home)
    board = Board.of(read_measurements(home, suite.studies))
    assert len(board.cells) == 4
    for cell in board.cells:
        studies = [
            one
            for one in suite.studies
            if f"degree {cell.setting['degree']}" in get_study(home, one).study.name
        ]
        draws = [
            fmean(
                run["normalized_regret"] for run in result_records(home, study) if run["label"] == cell.label
            )
            for study in studies
        ]
        assert (cell.mean, cell.sd, cell.draws) == pytest.approx((fmean(draws), stdev(draws), 2))
        assert cell.sd > 0
    in_process = run_suite(SUITE, progress=False)
    assert in_process.cells["mean"].tolist() == pytest.approx([cell.mean for cell in board.cells])


@pytest.mark.slow
def test_queued_again_it_resumes_and_an_edited_suite_shares_what_is_alike(home):
    first = queued(home)
    cancel(home, first.studies[0])
    assert queued(home) == first
    grown = queued(home, problems=[GRID | {"draws": 3}])
    assert (grown.id, grown.studies) == (2, [1, 2, 5, 3, 4, 6])
    assert [latest_suites(home, 9, search) for search in ("", "GRI", "tour")] == [[grown], [grown], []]
    delete_suite(home, grown.id)
    assert [
        one.id for one in list_studies(home, collection=first.collection, order="oldest")
    ] == first.studies
    assert queued(home, anew=True).studies == [7, 8, 9, 10]


def test_a_suite_that_cannot_be_queued_whole_leaves_nothing(home, monkeypatch):
    with refused("missing_column", "Grid: call-list"):
        rule = {"name": "rule", "column": "nowhere"}
        queued(home, problems=[GRID, {"example": "call-list", "methods": ["pfl", rule]}])
    submit_offers(home, seeds=5)
    monkeypatch.setenv("DFLBOARD_MAX_QUEUED_RUNS", "20")
    with refused("past_limit", "Adding 16 to the 5"):
        queued(home)
    assert (suite_names(home, 9), stored_files(home)) == ({}, ["offers.csv"])


def test_a_stored_study_gives_its_data_and_problem(home):
    suite = queued(home, problems=[{"study": submit_offers(home), "vary": {"k": [1, 3]}}])
    assert [get_study(home, one).study.problem.k for one in suite.studies] == [1, 3]
    assert suite.counts == Counts(queued=8)


def test_a_suite_cannot_swap_a_stored_studys_file_for_one_on_the_disk(home, tmp_path):
    offers().to_csv(path := tmp_path / "other.csv", index=False)
    data = definition()["data"] | {"features": str(path)}
    with refused("missing_file", "other.csv"):
        queued(home, problems=[{"study": submit_offers(home), "changes": {"data": data}}])


def test_one_failed_seed_fails_the_cell_and_ranks_last(home):
    study = submit_offers(home, ["pfl", {"name": "pfl", "label": "twin"}], seeds=2)
    queue.fail(home, queue.claim_next(home), "It broke.")
    drain(home)
    board = Board.of(read_measurements(home, [study]))
    assert (board.cells[0].mean, board.cells[0].reason) == (None, "It broke.")
    assert [(one.label, one.mean_rank) for one in board.ranking] == [("twin", 1), ("pfl", 2)]


def test_studies_outside_a_suite_are_told_apart_by_what_differs(home):
    problems = ({"template": "top_k", "benefits": "profit", "k": k} for k in (1, 3, 3))
    board = Board.of(read_measurements(home, [submit_offers(home, problem=one) for one in problems]))
    assert [row.title for row in board.rows] == [
        "Offers, k 1",
        "Offers (study 2), k 3",
        "Offers (study 3), k 3",
    ]
    assert board.samples == 1


def test_an_edited_file_is_neither_a_new_draw_nor_further_evidence(home):
    versions = []
    for seed in range(2):
        stored = submit_offers(home, data_seed=seed)
        versions += queued(home, problems=[{"study": stored}]).studies
    board = Board.of(read_measurements(home, versions))
    assert ([row.title for row in board.rows], board.samples) == (["Offers (study 2)", "Offers (study 4)"], 1)


@pytest.mark.parametrize(("other", "mixed"), [({}, []), ({"epochs": 3}, ["spo+"])])
def test_one_label_with_other_options_is_pointed_out(home, other, mixed):
    studies = [submit_offers(home, ["pfl", {"name": "spo+", **options}]) for options in ({}, other)]
    assert Board.of(read_measurements(home, studies)).mixed == mixed


def test_a_reproduction_of_format_3_is_still_found(tmp_path):
    folder = shutil.copytree(HOMES / "3" / "home", tmp_path / "home")
    with closing(sqlite3.connect(folder / DATABASE)) as connection, connection:
        change = "UPDATE studies SET collection = 'sfge', name = 'SFGE paper: knapsack 50, data set 1' WHERE id = 1"
        connection.execute(change)
    with closing(open_home(folder)) as home:
        (study,) = Reproduction(home, PAPERS["sfge"], quick=False).studies()
        assert study.name == get_study(home, 1).study.name == next(iter(members_of(PAPERS["sfge"], False)))
