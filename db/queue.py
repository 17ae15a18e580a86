"""The job queue: how the supervisor claims runs from the `runs` table, and reports how they ended."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, aliased

from db.home import Home
from db.models import UNFINISHED, ResultRow, RunRow, StudyRow, UploadRow, now
from db.runs import as_queued
from db.store import write_atomically

ATTEMPTS = 3


# A copy of a run's row from the moment it was claimed. It gives the right to record the end of that one
# attempt, and no longer counts once the run is cancelled, deleted or claimed again.
Claim: TypeAlias = RunRow


def has_queued(home: Home) -> bool:
    with home.reading() as session:
        return session.scalar(_ready().limit(1)) is not None


def waiting_templates(home: Home) -> set[str]:
    """The templates of the studies that have unfinished runs."""
    waiting = StudyRow.id.in_(select(RunRow.study_id).where(RunRow.status.in_(UNFINISHED)))
    with home.reading() as session:
        definitions = session.scalars(select(StudyRow.definition).where(waiting))
        return {definition["problem"]["template"] for definition in definitions}


def claim_next(home: Home, after_lane: int = -1) -> Claim | None:
    """Mark the next queued run as running and return a copy of its row, or None if no run can start.

    Each study has a lane, and lanes take turns: it is the oldest run in the first lane past `after_lane`, wrapping
    round.
    """
    queued = _ready().order_by(RunRow.lane, RunRow.id).limit(1)
    with home.writing() as session:
        row = session.scalar(queued.where(RunRow.lane > after_lane)) or session.scalar(queued)
        if row is None:
            return None
        row.status, row.stage, row.started = "running", "starting", now()
        row.attempts += 1
        row.claims += 1
    return row


def study_of(home: Home, claim: Claim) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The definition of the run's study, and the stored names of its files."""
    with home.reading() as session:
        uploads = session.scalars(select(UploadRow.name).filter_by(study_id=claim.study_id))
        return session.get_one(StudyRow, claim.study_id).definition, tuple(uploads)


def is_current(home: Home, claim: Claim) -> bool:
    with home.reading() as session:
        return _claimed_row(session, claim) is not None


def note_progress(home: Home, claim: Claim, stage: str, done: float, curve: list[dict[str, Any]]) -> None:
    with home.writing() as session:
        if row := _claimed_row(session, claim):
            row.stage, row.progress, row.diagnostics = stage, done, {"curve": curve}


def finish(
    home: Home, claim: Claim, results: Iterable[Mapping[str, Any]], policy: bytes, diagnostics: dict[str, Any]
) -> None:
    """Store a run's policy and results and mark it done, unless it was cancelled or claimed again meanwhile.

    The policy is written first, so that every done run can decide.
    """
    with home.writing() as session:
        if row := _claimed_row(session, claim):
            write_atomically(home.store.policy(row.study_id, row.id), policy)
            session.add_all(
                ResultRow(run_id=row.id, position=position, **result)
                for position, result in enumerate(results)
            )
            row.status, row.ended, row.diagnostics = "done", now(), diagnostics
            row.stage, row.progress = "", 1.0


def fail(home: Home, claim: Claim, reason: str) -> None:
    with home.writing() as session:
        if row := _claimed_row(session, claim):
            _fail(row, reason)


def lose(home: Home, claim: Claim, cause: str) -> None:
    """Queue a run again after its worker died, or fail it if it has no attempts left."""
    with home.writing() as session:
        if row := _claimed_row(session, claim):
            _requeue_or_fail(row, cause)


def release(home: Home, claim: Claim) -> None:
    """Queue a run again after a clean stop, which does not count as an attempt."""
    with home.writing() as session:
        if row := _claimed_row(session, claim):
            _requeue(row)
            row.attempts -= 1


def recover(home: Home) -> None:
    """Queue again the runs that a dead supervisor left as running, or fail those with no attempts left.

    Call it on acquiring the supervisor lock.
    """
    with home.writing() as session:
        for row in session.scalars(select(RunRow).filter_by(status="running")).all():
            _requeue_or_fail(row, "dflboard or its machine stopped abruptly")


def _ready() -> Select[RunRow]:
    """Select the queued runs that can start. A refit must wait for the run that it refits."""
    source = aliased(RunRow)
    waits = select(source.id).where(source.id == RunRow.refit_of, source.status.in_(UNFINISHED)).exists()
    return select(RunRow).where(RunRow.status == "queued", ~waits)


def _claimed_row(session: Session, claim: Claim) -> RunRow | None:
    return session.scalar(select(RunRow).filter_by(id=claim.id, claims=claim.claims, status="running"))


def _requeue_or_fail(row: RunRow, cause: str) -> None:
    if row.attempts < ATTEMPTS:
        _requeue(row)
    else:
        _fail(row, f"The run was interrupted {ATTEMPTS} times, last because {cause}. Retry it to start over.")


def _requeue(row: RunRow) -> None:
    for column, value in as_queued().items():
        setattr(row, column, value)


def _fail(row: RunRow, reason: str) -> None:
    row.status, row.error, row.ended = "failed", reason, now()
