"""Putting work in the queue: a study, more methods for it, or a refit."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from core.errors import InputError, Notice
from core.evaluation.data_summary import DataSummary
from core.runs.prepare import PreparedStudy, prepare
from core.study.file import parse_study
from core.study.schema import Study
from core.tables import Files
from db.home import Home, fetch
from db.models import UNFINISHED, RunRow, StudyRow, UploadRow
from db.runs import check_done, check_queue_limit
from db.studies import get_study

REFIT_LANE = 0  # someone is waiting to decide, so a refit does not queue behind its study's other runs


@dataclass(frozen=True)
class Submission:
    """A study that has passed its checks, with what is stored of it. It holds none of its data."""

    study: Study
    summary: DataSummary
    warnings: Sequence[Notice]

    @classmethod
    def of(cls, prepared: PreparedStudy) -> Self:
        return cls(prepared.study, prepared.summary, prepared.warnings)

    def uploaded(self, home: Home, files: Files) -> Self:
        """Store or repair the study's files, and name them as they are stored. Call it within `adding_files`."""
        return replace(
            self, study=self.study.with_files(lambda name: home.store.add_upload(name, files.read(name)))
        )

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.study.to_dict(), sort_keys=True).encode()).hexdigest()


def submit(
    home: Home,
    prepared: PreparedStudy,
    files: Files,
    *,
    owner: str | None = None,
    collection: str | None = None,
    then: Callable[[Session, int], None] = lambda session, study_id: None,
) -> int:
    """Store a study with a copy of its files, queue its runs and return its id, all or nothing.

    `then` is called with the session and that id, inside the same transaction.
    """
    with adding_files(home):
        submission = Submission.of(prepared).uploaded(home, files)
        with home.writing() as session:
            study_id = add_study(session, submission, owner=owner, collection=collection)
            then(session, study_id)
    return study_id


def add_study(session: Session, submission: Submission, **columns: Any) -> int:
    """Add an uploaded study with some more of its `columns`, queue its runs and return its id."""
    study = submission.study
    row = StudyRow(name=study.name, template=study.problem.name, digest=submission.digest, **columns)
    _set_definition(row, submission)
    session.add(row)
    session.flush()
    _queue(session, row, study, [method.label for method in study.methods])
    return row.id


def add_methods(
    home: Home, study_id: int, methods: Sequence[Mapping[str, Any]], files: Files | None = None
) -> None:
    """Validate more `[[methods]]` tables, add them to a stored study and queue their runs.

    `files` holds any files that they name.
    """
    with adding_files(home):
        stored = get_study(home, study_id)
        definition, known = stored.study.to_dict(), stored.study.files()
        extended = parse_study(definition | {"methods": [*definition["methods"], *map(dict, methods)]})
        source = files or Files()
        extended = extended.with_files(
            lambda name: name if name in known else home.store.add_upload(name, source.read(name))
        )
        # Read as it was stored, so that the new runs have the same split as the others.
        prepared = replace(prepare(extended, stored.files, check=False), sold_out=stored.summary.sold_out)
        prepared.check()
        labels = [method.label for method in prepared.study.methods[len(stored.study.methods) :]]
        with home.writing() as session:
            row = fetch(session, StudyRow, study_id)
            _set_definition(row, Submission.of(prepared))
            _queue(session, row, prepared.study, labels)


def queue_refit(home: Home, run_id: int) -> int:
    """Queue a done run's method on all the rows, and return the new run's id. Asking twice gives the same run."""
    with home.writing() as session:
        source = fetch(session, RunRow, run_id)
        check_done(source)
        if source.refit_of is not None:
            raise InputError(
                f"Run {run_id} is already trained on all the rows: it refits run {source.refit_of}.",
                code="wrong_state",
            )
        refits = select(RunRow.id).filter_by(study_id=source.study_id, refit_of=run_id)
        if existing := session.scalar(refits.where(RunRow.status.in_((*UNFINISHED, "done")))):
            return existing
        return add_refit(session, source)


def add_refit(session: Session, source: RunRow) -> int:
    """Queue a run that trains `source`'s method on all the rows, and return its id. It waits for `source` to end."""
    check_queue_limit(session, 1)
    copied = ("study_id", "label", "method", "predictor", "seed", "setting")
    same = {column: getattr(source, column) for column in copied}
    refit = RunRow(**same, refit_of=source.id, lane=REFIT_LANE)
    session.add(refit)
    session.flush()
    return refit.id


@contextmanager
def adding_files(home: Home) -> Iterator[None]:
    """Lock the stored files for a block that adds some, and remove those again if it fails."""
    with home.lock_files():
        try:
            yield
        except BaseException:
            home.remove_unused_files()
            raise


def _set_definition(row: StudyRow, submission: Submission) -> None:
    row.definition, row.summary = submission.study.to_dict(), submission.summary.model_dump(mode="json")
    row.warnings = [warning.to_stored() for warning in submission.warnings]


def _queue(session: Session, row: StudyRow, study: Study, labels: Collection[str]) -> None:
    for name in study.files():
        session.merge(UploadRow(study_id=row.id, name=name))
    shared = {"study_id": row.id, "lane": _lane(session, row)}
    methods = {
        method.label: {"method": method.name, "predictor": method.predictor_name} for method in study.methods
    }
    runs = [shared | asdict(key) | methods[key.label] for key in study.runs() if key.label in labels]
    check_queue_limit(session, len(runs))
    if runs:
        session.execute(insert(RunRow).execution_options(render_nulls=True), runs)


def _lane(session: Session, row: StudyRow) -> int:
    """Return the number of the study's lane in the queue, where workers take runs from each lane in turn.

    It is the study's id, but a collection's studies share their first one's, so that they do not crowd out others.
    """
    if row.collection is None:
        return row.id
    return session.execute(select(func.min(StudyRow.id)).filter_by(collection=row.collection)).scalar_one()
