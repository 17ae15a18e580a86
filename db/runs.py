"""Reading, cancelling and retrying runs."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from core.errors import InputError
from core.options import limits
from db.errors import storage_errors
from db.home import Home, fetch
from db.models import UNFINISHED, RunRow, Status, now
from db.store import check_policy


@dataclass(frozen=True)
class Run:
    id: int
    study_id: int
    refit_of: int | None  # the run whose method this trains on all the rows. Such a run has no results
    label: str
    method: str
    predictor: str | None
    seed: int
    setting: dict[str, Any]
    status: Status
    error: str | None
    attempts: int
    stage: str
    progress: float  # the share of the stage, from 0 to 1
    started: datetime | None
    ended: datetime | None


_COLUMNS = [getattr(RunRow, field.name) for field in fields(Run)]


def get_run(home: Home, run_id: int) -> Run:
    with home.reading() as session:
        row = fetch(session, RunRow, run_id)
    return Run(*(getattr(row, field.name) for field in fields(Run)))


def list_runs(home: Home, study_id: int, *, refits: bool = False, status: Status | None = None) -> list[Run]:
    """A study's runs in the order they were queued, with its refits if asked."""
    query = select(*_COLUMNS).filter_by(study_id=study_id).order_by(RunRow.id)
    if not refits:
        query = query.filter_by(refit_of=None)
    if status:
        query = query.filter_by(status=status)
    with home.reading() as session:
        return [Run(*row) for row in session.execute(query)]


def running_in(home: Home, study_ids: Collection[int]) -> list[Run]:
    """The runs of some studies that are being trained just now, without refits."""
    query = select(*_COLUMNS).filter_by(status="running", refit_of=None).order_by(RunRow.id)
    with home.reading() as session:
        return [run for row in session.execute(query) if (run := Run(*row)).study_id in study_ids]


def best_trained(home: Home, run_id: int) -> int:
    """Return the id of this run's refit on all the study's rows if one is done, and otherwise `run_id`."""
    with home.reading() as session:
        same = {"study_id": fetch(session, RunRow, run_id).study_id, "refit_of": run_id, "status": "done"}
        return session.scalar(select(func.max(RunRow.id)).filter_by(**same)) or run_id


def read_diagnostics(home: Home, run_ids: Collection[int]) -> dict[int, dict[str, Any]]:
    """Return each run's diagnostics, by its id.

    They have the learning `curve`, which grows during training. `chosen`, `figures` and `tried` are empty until it is
    done.
    """
    query = select(RunRow.id, RunRow.diagnostics).where(RunRow.id.in_(run_ids))
    with home.reading() as session:
        return {
            run: {"curve": [], "chosen": {}, "figures": {}, "tried": []} | held
            for run, held in session.execute(query)
        }


def read_policy(home: Home, run_id: int) -> bytes:
    with home.reading() as session:
        row = fetch(session, RunRow, run_id)
    check_done(row)
    check_policy(path := home.store.policy(row.study_id, row.id))
    with storage_errors(home.folder):
        return path.read_bytes()


def cancel(home: Home, study_id: int, run_ids: Collection[int] | None = None) -> int:
    """Cancel the study's unfinished runs, or some of them. Returns how many."""
    change = (
        update(RunRow).where(*_filters(study_id, run_ids, UNFINISHED)).values(status="cancelled", ended=now())
    )
    with home.writing() as session:
        return session.connection().execute(change).rowcount


def retry(home: Home, study_id: int, run_ids: Collection[int] | None = None) -> int:
    """Queue the study's failed and cancelled runs again, or some of them. Returns how many."""
    with home.writing() as session:
        return queue_again(session, study_id, run_ids)


def queue_again(session: Session, study_id: int, run_ids: Collection[int] | None = None) -> int:
    """Do what `retry` does, inside a transaction."""
    chosen = _filters(study_id, run_ids, ("failed", "cancelled"))
    check_queue_limit(session, session.execute(select(func.count()).where(*chosen)).scalar_one())
    change = update(RunRow).where(*chosen).values(as_queued() | {"attempts": 0})
    return session.connection().execute(change).rowcount


def as_queued() -> dict[str, Any]:
    """Return the column values that put a run back in the queue."""
    cleared = dict.fromkeys(("error", "started", "ended"))
    return cleared | {"status": "queued", "stage": "", "progress": 0.0, "diagnostics": {}}


def check_done(row: RunRow) -> None:
    if row.status != "done":
        state = "failed" if row.status == "failed" else f"is {row.status}"
        raise InputError(
            f"Run {row.id} {state}, so it has no policy. Choose a run that is done.", code="wrong_state"
        )


def check_queue_limit(session: Session, more: int) -> None:
    waiting = session.execute(select(func.count()).where(RunRow.status == "queued")).scalar_one()
    if more:
        limits.QUEUED_RUNS.check(waiting + more, f"Adding {more:,} to the {waiting:,} runs in the queue")


def _filters(
    study_id: int, run_ids: Collection[int] | None, statuses: Collection[str]
) -> list[ColumnElement[bool]]:
    conditions = [RunRow.study_id == study_id, RunRow.status.in_(statuses)]
    return conditions if run_ids is None else [*conditions, RunRow.id.in_(run_ids)]
