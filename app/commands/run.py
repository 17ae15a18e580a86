"""`dflboard run`, and the commands for a study that is already stored: `resume` and `cancel`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.compare import print_comparison, train_suite
from app.commands.console import emit, tell, warn
from app.commands.options import (
    HomeOption,
    JsonOption,
    LatexOption,
    Output,
    SchedulerOption,
    StudiesArgument,
    StudyArgument,
    WorkersOption,
    output_of,
)
from core.errors import counted
from jobs.environment import importing_without_gc, release_memory

if TYPE_CHECKING:
    from db.home import Home
    from jobs.supervisor import Supervisor


def run(
    path: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The file of a study or a suite.")],
    anew: Annotated[
        bool, typer.Option("--anew", help="For a suite: train again even what it has already done.")
    ] = False,
    as_json: JsonOption = False,
    as_latex: LatexOption = False,
    home_path: HomeOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Run a study or a suite to its end, store it for the dashboard, and print the results."""
    output = output_of(as_json, as_latex)
    with importing_without_gc():
        from app.commands.opening import opened
        from core.runs.prepare import checked, read_data
        from core.runs.progress_line import ProgressLine
        from core.suites.schema import Suite, load_study_or_suite
        from db.studies import get_study
        from db.submitting import submit
        from db.suites import submit_suite
        from jobs.handover import hand_over
        from jobs.supervisor import Supervisor

    with opened(home_path, create=True) as home, TemporaryFile(dir=home.folder) as shared:
        study, files = load_study_or_suite(path)
        if isinstance(study, Suite):
            supervisor = Supervisor(home, workers, scheduler)
            with ProgressLine() as line:
                suite = submit_suite(
                    home, study, files, anew=anew, progress=partial(line.watch.at, "checking the studies")
                )
            all_done = train_suite(home, suite, supervisor)
            print_comparison(home, suite.studies, output)
            raise typer.Exit(0 if all_done else 1)
        with ProgressLine() as line:
            prepared = read_data(study, files)
            release_memory()  # checking a large study takes more memory than any later step
            line.watch.at("checking the data")
            prepared = checked(study, prepared)
            supervisor = Supervisor(home, workers, scheduler)
            line.watch.at("storing the study")
            study_id = submit(home, prepared, files)
        tell(f"Study {study_id}: {study.name}")
        warn(prepared.warnings)
        if not scheduler:
            stored = get_study(home, study_id).study
            with ProgressLine():
                supervisor.handover = hand_over(prepared, stored, home.store.uploads, shared)
        del prepared, files  # the workers hold the data from here on
        release_memory()
        with supervisor:
            all_done = _wait_for_study(home, supervisor, study_id)
        _print_results(home, study_id, output, all_done)


def resume(
    study_id: StudyArgument,
    retry: Annotated[
        bool, typer.Option("--retry", help="Queue failed and cancelled runs again first.")
    ] = False,
    as_json: JsonOption = False,
    as_latex: LatexOption = False,
    home_path: HomeOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Finish whatever is left of a stored study, and print its results."""
    from app.commands.opening import opened
    from db import runs
    from db.studies import get_study
    from jobs.supervisor import Supervisor

    output = output_of(as_json, as_latex)
    with opened(home_path) as home:
        warn(get_study(home, study_id).warnings)
        if retry:
            runs.retry(home, study_id)
        with Supervisor(home, workers, scheduler) as supervisor:
            all_done = _wait_for_study(home, supervisor, study_id)
        _print_results(home, study_id, output, all_done)


def cancel(study_ids: StudiesArgument, home_path: HomeOption = None) -> None:
    """Cancel the unfinished runs of some studies. Their finished runs are kept."""
    from app.commands.opening import opened
    from db import runs
    from db.studies import study_names

    with opened(home_path) as home:
        for study_id in study_names(home, study_ids):
            tell(f"Cancelled {counted(runs.cancel(home, study_id), 'run')} of study {study_id}.")


def _wait_for_study(home: "Home", supervisor: "Supervisor", study_id: int) -> bool:
    from app.commands.training import await_studies

    try:
        return await_studies(home, supervisor, [study_id])
    except (KeyboardInterrupt, SystemExit, typer.Exit):
        tell(
            f"The unfinished runs stay queued. Go on with `dflboard resume {study_id}`, "
            f"or drop them with `dflboard cancel {study_id}`."
        )
        raise


def _print_results(home: "Home", study_id: int, output: Output, all_done: bool) -> None:
    from app.commands.tables import print_report
    from app.report import to_json
    from core.evaluation.table import latex_table
    from db.results import read_report

    report = read_report(home, study_id)
    for result in report.results:
        if result["status"] == "failed":
            tell(f"Run {result['run']} ({result['label']}, seed {result['seed']}) failed: {result['error']}")
    if output == "json":
        emit(to_json({"study": study_id} | report.to_dict()) + "\n")
    elif output == "latex":
        emit(latex_table(report, report.headline))
    else:
        print_report(study_id, report)
    if not all_done:
        raise typer.Exit(1)
