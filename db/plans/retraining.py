"""Queueing a plan's retraining. The new run waits as the plan's `next_run` until `conclude` lets it take over."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from core.errors import InputError
from core.plans.retraining import objection_to_run, prepare_retraining
from core.tables import Dialect, Files
from db.home import Home
from db.models import RunRow
from db.plans.names import Plan, get_plan, move_name, plan_row
from db.plans.store import DatabasePlan
from db.runs import Run, cancel, get_run, list_runs
from db.submitting import add_refit, queue_refit, submit


def retrain(
    home: Home,
    name: str,
    files: Files,
    file: str,
    *,
    targets: str | None = None,
    items: str | None = None,
    dialect: Dialect | None = None,
) -> int:
    """Queue the plan's method on a newer file, and return the id of the run that is to take over.

    The file becomes a study of that method and the baseline, whose test says what to expect from now on. The
    method is then refitted on all the rows, since the newest are the ones that a test holds back.
    """
    plan = get_plan(home, name)
    retraining, queued = (
        prepare_retraining(DatabasePlan(home, plan), files, file, targets, dialect, items),
        [],
    )

    def queue_refits(session: Session, study_id: int) -> None:
        for run in session.scalars(select(RunRow).filter_by(study_id=study_id).order_by(RunRow.id)).all():
            queued.append(add_refit(session, run))
        row = plan_row(session, name)
        row.next_run_id, row.objection = queued[-1], retraining.objection

    submit(home, retraining.prepared, retraining.files, owner=plan.owner, then=queue_refits)
    _cancel_next_run(home, plan)
    return queued[-1]


def refit_plan(home: Home, name: str) -> int:
    """Queue the plan's method on all the rows of its own study, and return the id of the run that is to take over."""
    plan = get_plan(home, name)
    if plan.run.refit_of:
        raise InputError(
            f"The plan '{plan.name}' is already trained on all its rows. Give it a newer file.",
            code="wrong_state",
        )
    run_id = queue_refit(home, plan.run.id)
    with home.writing() as session:
        row = plan_row(session, name)
        row.next_run_id, row.objection = run_id, None
    if plan.next_run and plan.next_run.id != run_id:
        _cancel_next_run(home, plan)
    return run_id


def conclude(home: Home, name: str, run_id: int) -> str | None:
    """Finish a retraining whose run has ended: move the plan to that run and return None, or return why not.

    The run may have failed, decide worse than the one in use, or have been dropped meanwhile.
    """
    plan, run = get_plan(home, name), get_run(home, run_id)
    if run.status != "done":
        return failure(home, run)
    others = (one.id for one in list_runs(home, run.study_id, status="done") if one.label != run.label)
    objection = plan.objection or objection_to_run(DatabasePlan(home, plan), run.id, next(others, None))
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
        raise InputError(f"The plan '{plan.name}' has no retraining that waits.", code="wrong_state")
    return plan.next_run


def drop_retraining(home: Home, name: str) -> int:
    """Drop a plan's waiting retraining, cancel its unfinished runs, and return its run's id. Its study stays."""
    run = waiting_run(plan := get_plan(home, name))
    with home.writing() as session:
        row = plan_row(session, name)
        row.next_run_id = row.objection = None
    _cancel_next_run(home, plan)
    return run.id


def failure(home: Home, run: Run) -> str:
    """Return a sentence on why a run failed or that it was cancelled.

    For a refit whose source run is not done, the sentence is about that source run.
    """
    if run.refit_of and (source := get_run(home, run.refit_of)).status != "done":
        run = source
    return f"Run {run.id} failed: {run.error}" if run.error else f"Run {run.id} was cancelled."


def _cancel_next_run(home: Home, plan: Plan) -> None:
    if run := plan.next_run:
        cancel(home, run.study_id, [run.id] if run.study_id == plan.run.study_id else None)
