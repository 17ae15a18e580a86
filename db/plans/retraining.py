"""Retraining a plan's method. The new run waits as the plan's `next_run` until `conclude` lets it take over."""

from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from core.errors import InputError
from core.plans.newer_data import check_numbers, on_newer_data
from core.plans.own_lists import with_recorded_chances
from core.plans.sold_out import with_sold_out_hidden
from core.plans.takeover import (
    StudiedRun,
    objection_to_data,
    objection_to_results,
    with_enough_to_test,
    with_sold_out_counted,
)
from core.runs.prepare import prepare
from core.runs.trained import Trained
from core.study.schema import RunKey
from core.tables import Dialect, Files
from core.tables.dialect import base_name
from db.home import Home
from db.models import RunRow
from db.plans.names import Plan, get_plan, move_name, plan_row
from db.plans.records import read_lines, read_records, stored_dataset
from db.runs import Run, cancel, get_run, list_runs, read_policy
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
    stored, kinds = get_study(home, plan.run.study_id), _trained(home, plan.run.id).kinds
    key = RunKey(plan.run.label, plan.run.seed, plan.run.setting)
    names = {"features": file} | ({"targets": targets} if targets else {})
    study, study_files = on_newer_data(stored.study, stored.files, key, files, names, dialect)
    study = study.model_copy(update={"name": f"{plan.name}, retrained on {base_name(file)}"[:200]})
    lines = read_lines(home, plan)
    lists = read_records(home, plan, lines) if stored.summary.trial else []
    newer = with_recorded_chances(study, study_files, lists, kinds)
    sold_out = read_records(home, plan, [line for line in with_sold_out_hidden(lines) if line.sold_out])
    prepared = with_sold_out_counted(with_enough_to_test(prepare(newer.study, newer.files)), sold_out)
    prepared.warnings.extend(newer.notices)
    check_numbers(prepared.dataset, kinds)
    current = None
    with suppress(InputError):  # a damaged copy of the earlier data must not stand in the way of retraining
        current = stored_dataset(stored)
    objection, queued = objection_to_data(prepared, current, newer.chosen_share), []

    def queue_refits(session: Session, study_id: int) -> None:
        for run in session.scalars(select(RunRow).filter_by(study_id=study_id).order_by(RunRow.id)).all():
            queued.append(add_refit(session, run))
        row = plan_row(session, name)
        row.next_run_id, row.objection = queued[-1], objection

    submit(home, prepared, newer.files, owner=stored.owner, then=queue_refits)
    _cancel_next_run(home, plan)
    return queued[-1]


def refit_plan(home: Home, name: str) -> int:
    """The same with no new file: the plan's method is trained on all the rows of its own study."""
    plan = get_plan(home, name)
    if plan.run.refit_of:
        raise InputError(f"The plan '{plan.name}' is already trained on all its rows. Give it a newer file.")
    run_id = queue_refit(home, plan.run.id)
    with home.writing() as session:
        row = plan_row(session, name)
        row.next_run_id, row.objection = run_id, None
    if plan.next_run and plan.next_run.id != run_id:
        _cancel_next_run(home, plan)
    return run_id


def conclude(home: Home, name: str, run_id: int) -> str | None:
    """Move the name to the plan's next run once that has ended, or else return why it does not take over."""
    plan, run = get_plan(home, name), get_run(home, run_id)
    if run.status != "done":
        return failure(home, run)
    objection = plan.objection or _objection_to_results(home, plan.run, run)
    with home.writing() as session:
        row = plan_row(session, name)
        if row.next_run_id != run_id:
            return (
                None if row.run_id == run_id else "Someone has dropped or replaced this retraining meanwhile."
            )
        if objection:
            row.objection = objection
        else:
            move_name(session, row, run_id)
    return objection


def waiting_run(plan: Plan) -> Run:
    if plan.next_run is None:
        raise InputError(f"The plan '{plan.name}' has no retraining that waits.")
    return plan.next_run


def drop_retraining(home: Home, name: str) -> int:
    """Call off the plan's next run, and return its id. Its study stays."""
    run = waiting_run(plan := get_plan(home, name))
    with home.writing() as session:
        row = plan_row(session, name)
        row.next_run_id = row.objection = None
    _cancel_next_run(home, plan)
    return run.id


def failure(home: Home, run: Run) -> str:
    """Why a refit is not done. If the run that it refits failed first, that one has the cause."""
    if run.refit_of and (source := get_run(home, run.refit_of)).status != "done":
        run = source
    return f"Run {run.id} failed: {run.error}" if run.error else f"Run {run.id} was cancelled."


def _cancel_next_run(home: Home, plan: Plan) -> None:
    if run := plan.next_run:
        cancel(home, run.study_id, [run.id] if run.study_id == plan.run.study_id else None)


def _objection_to_results(home: Home, in_use: Run, run: Run) -> str | None:
    if run.study_id == in_use.study_id:  # more rows of the same data leave nothing to test on
        return None
    current = None
    with suppress(InputError):
        current = _studied(home, in_use)
    others = (one for one in list_runs(home, run.study_id, status="done") if one.label != run.label)
    try:
        baseline = next((_trained(home, one.id) for one in others), None)
        return objection_to_results(_studied(home, run), baseline, current)
    except InputError as error:
        return f"It cannot be tested. {error}"


def _studied(home: Home, run: Run) -> StudiedRun:
    stored = get_study(home, run.study_id)
    return StudiedRun(
        prepare(stored.study, stored.files, check=False), _trained(home, run.refit_of or run.id)
    )


def _trained(home: Home, run_id: int) -> Trained:
    return Trained.from_bytes(read_policy(home, run_id))
