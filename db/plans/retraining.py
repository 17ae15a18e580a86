"""Retraining a plan's method. The name moves when the run is done, in whichever process that happens."""

from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from core.errors import InputError
from core.plans.newer_data import check_numbers, older_data, on_newer_data
from core.runs.prepare import prepare
from core.runs.trained import Trained
from core.study.schema import RunKey
from core.tables import Dialect, Files
from core.tables.dialect import base_name
from db.home import Home, fetch
from db.models import RunRow
from db.plans.names import get_plan, plan_row
from db.plans.records import stored_dataset
from db.queue import move_name
from db.runs import Run, get_run, read_policy
from db.studies import get_study
from db.submitting import add_refit, queue_refit, submit


def retrain(
    home: Home,
    name: str,
    files: Files,
    file: str,
    *,
    targets: str | None = None,
    dialect: Dialect | None = None,
) -> int:
    """Queue the plan's method on a newer file, and return the id of the run that is to take over.

    The file becomes a study of that method and the baseline, whose test says what to expect from now on. The
    method is then refitted on all the rows, since the newest are the ones that a test holds back.
    """
    plan = get_plan(home, name)
    stored = get_study(home, plan.run.study_id)
    key = RunKey(plan.run.label, plan.run.seed, plan.run.setting)
    names = {"features": file} | ({"targets": targets} if targets else {})
    study, study_files = on_newer_data(stored.study, stored.files, key, files, names, dialect)
    study = study.model_copy(update={"name": f"{plan.name}, retrained on {base_name(file)}"[:200]})
    queued = []

    def queue_refits(session: Session, study_id: int) -> None:
        for run in session.scalars(select(RunRow).filter_by(study_id=study_id).order_by(RunRow.id)).all():
            queued.append(add_refit(session, run))
        plan_row(session, name).next_run_id = queued[-1]

    prepared = prepare(study, study_files)
    check_numbers(prepared.dataset, Trained.from_bytes(read_policy(home, plan.run.id)).kinds)
    with suppress(InputError):  # a damaged copy of the earlier data must not stand in the way of retraining
        prepared.warnings.extend(older_data(prepared.dataset.layout, stored_dataset(stored).layout))
    submit(home, prepared, study_files, owner=stored.owner, then=queue_refits)
    return queued[-1]


def refit_plan(home: Home, name: str) -> int:
    """The same with no new file: the plan's method is trained on all the rows of its own study."""
    plan = get_plan(home, name)
    if plan.run.refit_of:
        raise InputError(f"The plan '{plan.name}' is already trained on all its rows. Give it a newer file.")
    run_id = queue_refit(home, plan.run.id)
    with home.writing() as session:
        row = plan_row(session, name)
        row.next_run_id = run_id
        if fetch(session, RunRow, run_id).status == "done":
            move_name(session, row, run_id)
    return run_id


def failure(home: Home, run: Run) -> str:
    """Why a refit is not done. If the run that it refits failed first, that one has the cause."""
    if run.refit_of and (source := get_run(home, run.refit_of)).status != "done":
        run = source
    return f"Run {run.id} failed: {run.error}" if run.error else f"Run {run.id} was cancelled."
