"""Queueing, listing and deleting suites, and reading the measurements of stored studies."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import desc, func, select
from sqlalchemy.orm import Session

from core.board.measurement import Measurement, measurements
from core.board.origins import origins
from core.study.schema import Study
from core.suites.members import Member, members
from core.suites.schema import Suite
from core.tables import Files
from db.home import Home, fetch
from db.models import StudyRow, SuiteRow
from db.results import result_records
from db.runs import check_queue_limit, queue_again
from db.studies import Counts, count_runs, delete_study, get_study, has_words
from db.submitting import Submission, add_study, adding_files


@dataclass(frozen=True)
class StoredSuite:
    id: int
    name: str
    created: datetime
    owner: str | None
    collection: str
    studies: list[int]
    counts: Counts


def submit_suite(
    home: Home,
    suite: Suite,
    files: Files,
    *,
    owner: str | None = None,
    collection: str | None = None,
    anew: bool = False,
    progress: Callable[[float], object] = lambda share: None,
) -> StoredSuite:
    """Check all of a suite's studies, and then store them and queue their runs, all or nothing.

    A study that its collection already has, with the same definition and data, is used again unless `anew`, and its
    failed and cancelled runs are queued. The collection goes by the suite's name unless it is given. `progress` gets
    the share of the studies that has been checked.
    """
    collection, own = collection or f"suite: {suite.name}", stored_members(home, suite, files)
    checked: list[Submission] = []
    for member in own:
        checked.append(Submission.of(member.prepared()))
        progress(len(checked) / len(own))
    with adding_files(home):
        # The data is generated a second time, so that memory never holds more than one study's.
        uploaded = [one.uploaded(home, member.files()) for one, member in zip(checked, own, strict=True)]
        with home.writing() as session:
            ids = _queue(session, own, uploaded, owner, collection, anew)
            same = select(SuiteRow).filter_by(collection=collection, studies=ids)
            session.add(
                row := session.scalar(same)
                or SuiteRow(name=suite.name, owner=owner, collection=collection, studies=ids)
            )
    return get_suite(home, row.id)


def stored_members(home: Home, suite: Suite, files: Files) -> list[Member]:
    """Return the studies that a suite stands for. It may name this home folder's studies by their ids."""

    def stored(study_id: int) -> tuple[Study, Files]:
        found = get_study(home, study_id).unpinned()
        # With no folder, a suite cannot name any other file of this machine.
        return found.study, Files(contents={name: found.files.read(name) for name in found.study.files()})

    return members(suite, files, stored)


def get_suite(home: Home, suite_id: int) -> StoredSuite:
    with home.reading() as session:
        row = fetch(session, SuiteRow, suite_id)
        present = set(session.scalars(select(StudyRow.id).where(StudyRow.id.in_(row.studies))))
    studies = [study_id for study_id in row.studies if study_id in present]
    return StoredSuite(
        row.id, row.name, row.created, row.owner, row.collection, studies, total_counts(home, studies)
    )


def suite_names(home: Home, limit: int) -> dict[int, str]:
    """Return the names of the newest suites, by their ids."""
    query = select(SuiteRow.id, SuiteRow.name).order_by(SuiteRow.id.desc()).limit(limit)
    with home.reading() as session:
        return dict(session.execute(query).all())


def latest_suites(home: Home, limit: int, search: str = "") -> list[StoredSuite]:
    """Return the newest suites whose name has every word of `search`. Of those with one name, only the latest."""
    latest = select(func.max(SuiteRow.id).label("id")).where(*has_words(SuiteRow.name, search))
    with home.reading() as session:
        ids = session.scalars(latest.group_by(SuiteRow.name).order_by(desc("id")).limit(limit)).all()
    return [get_suite(home, suite_id) for suite_id in ids]


def total_counts(home: Home, study_ids: Sequence[int]) -> Counts:
    return sum(count_runs(home, study_ids).values(), Counts())


def delete_suite(home: Home, suite_id: int) -> None:
    """Remove a suite, and those of its studies that no other suite has."""
    suite = get_suite(home, suite_id)
    with home.reading() as session:
        others = (
            select(SuiteRow.studies).filter_by(collection=suite.collection).where(SuiteRow.id != suite_id)
        )
        shared = {study_id for studies in session.scalars(others) for study_id in studies}
    for study_id in set(suite.studies) - shared:
        delete_study(home, study_id)
    with home.writing() as session:
        session.delete(fetch(session, SuiteRow, suite_id))


def read_measurements(home: Home, study_ids: Sequence[int]) -> list[Measurement]:
    """Return what a `Board` of these stored studies is made from."""
    stored = {study_id: get_study(home, study_id) for study_id in study_ids}
    studies = {study_id: one.study for study_id, one in stored.items()}
    placed = origins(studies, {study_id: one.origin for study_id, one in stored.items() if one.origin})
    return [
        measurement
        for study_id, study in studies.items()
        for measurement in measurements(study, placed[study_id], result_records(home, study_id), study_id)
    ]


def _queue(
    session: Session,
    own: Sequence[Member],
    uploaded: Sequence[Submission],
    owner: str | None,
    collection: str,
    anew: bool,
) -> list[int]:
    """Add the studies that the collection lacks, queue again what the others lack, and return all their ids."""
    newest = select(func.max(StudyRow.id)).filter_by(collection=collection)
    found = [None if anew else session.scalar(newest.filter_by(digest=one.digest)) for one in uploaded]
    check_queue_limit(
        session, sum(one.runs for one, study_id in zip(own, found, strict=True) if not study_id)
    )
    ids = []
    for member, submission, study_id in zip(own, uploaded, found, strict=True):
        if study_id is None:
            study_id = add_study(session, submission, owner=owner, collection=collection, note=member.note)
        else:
            queue_again(session, study_id)
        session.get_one(StudyRow, study_id).origin = asdict(member.origin)
        ids.append(study_id)
    return ids
