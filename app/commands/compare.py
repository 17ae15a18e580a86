"""`dflboard compare`, and what `dflboard run` does with a suite."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from app.commands.console import emit, tell
from app.commands.options import HomeOption, JsonOption, LatexOption, Output, StudiesArgument, output_of
from core.errors import counted

if TYPE_CHECKING:
    from db.home import Home
    from db.suites import StoredSuite
    from jobs.supervisor import Supervisor


def compare(
    study_ids: StudiesArgument,
    as_json: JsonOption = False,
    as_latex: LatexOption = False,
    home_path: HomeOption = None,
) -> None:
    """Compare the methods of several stored studies in one table, and rank them."""
    from app.commands.opening import opened

    output = output_of(as_json, as_latex)
    with opened(home_path) as home:
        print_comparison(home, study_ids, output)


def train_suite(home: "Home", suite: "StoredSuite", supervisor: "Supervisor") -> bool:
    """Train what is left of a queued suite. Return True if none of its runs failed or was cancelled."""
    from app.commands.training import await_studies
    from db.runs import list_runs
    from db.studies import get_study

    counts = suite.counts
    tell(
        f"Suite {suite.id}: {suite.name}. {counts.total - counts.done:,} of {counted(counts.total, 'run')} to do, "
        f"in {counted(len(suite.studies), 'study', 'studies')}."
    )
    if counts.done == counts.total:
        return True
    try:
        with supervisor:
            all_done = await_studies(home, supervisor, suite.studies)
    except (KeyboardInterrupt, SystemExit, typer.Exit):
        tell(
            "The unfinished runs stay queued. Go on with the same command, "
            f"or drop them with `dflboard cancel {' '.join(map(str, suite.studies))}`."
        )
        raise
    for study_id in suite.studies:
        for run in list_runs(home, study_id, status="failed"):
            tell(f"Run {run.id} ({get_study(home, study_id).study.name}, {run.label}) failed: {run.error}")
    return all_done


def print_comparison(home: "Home", study_ids: Sequence[int], output: Output) -> None:
    from app.commands.tables import print_board
    from app.report import to_json
    from core.board.board import Board
    from core.board.tables import latex_table
    from db.suites import read_measurements

    board = Board.of(read_measurements(home, study_ids))
    if output == "json":
        emit(to_json(board.to_dict() | {"studies": list(dict.fromkeys(study_ids))}) + "\n")
    elif output == "latex":
        emit(latex_table(board))
    else:
        print_board(board)
