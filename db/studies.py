"""Reading, listing and deleting stored studies."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass, fields, replace
from datetime import datetime
from functools import reduce
from operator import add, getitem
from pathlib import PurePosixPath
from typing import Any, Literal, Self, TypeAlias

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, case, func, select, update

from core.board.measurement import Origin
from core.errors import InputError, Notice, listing
from core.evaluation.data_summary import DataSummary
from core.evaluation.scoring.registry import scoring_of
from core.evaluation.scoring.scoring import Scoring
from core.problems.registry import TEMPLATES
from core.study.file import parse_study, study_toml
from core.study.schema import Study, Wording
from core.tables.dialect import base_name
from db.home import Home, fetch
from db.models import UNFINISHED, AdoptionRow, PlanRow, RunRow, StudyRow
from db.uploads import Uploads

Order: TypeAlias = Literal["newest", "oldest", "name"]

LONGEST_NOTE = 2_000
_MOST_WORDS = 20  # of a search
_ORDERS: dict[Order, Any] = {
    "newest": StudyRow.id.desc(),
    "oldest": StudyRow.id,
    "name": func.casefold(StudyRow.name),
}


@dataclass(frozen=True)
class Counts:
    """How many runs have each status. `count_runs` gives those of a study, without its refits."""

    queued: int = 0
    running: int = 0
    done: int = 0
    failed: int = 0
    cancelled: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, astuple(self), astuple(other)))

    @property
    def ended(self) -> int:
        return self.done + self.failed + self.cancelled

    @property
    def total(self) -> int:
        return self.queued + self.running + self.ended

    @property
    def active(self) -> bool:
        return self.ended < self.total


@dataclass(frozen=True)
class ListedStudy:
    id: int
    name: str
    template: str
    created: datetime
    owner: str | None
    collection: str | None
    note: str
    archived: bool
    counts: Counts


@dataclass(frozen=True)
class StoredStudy:
    id: int
    created: datetime
    owner: str | None
    collection: str | None
    study: Study  # resolved, and naming its files as they are stored
    files: Uploads
    summary: DataSummary
    warnings: list[Notice]
    pinned: Sequence[str] = ()  # the keys that an upgrade set to earlier defaults
    origin: Origin | None = None  # its place in a suite
    note: str = ""
    archived: bool = False

    def unpinned(self) -> Self:
        """Return the study with today's defaults for the options in `pinned`, which an upgrade set to older defaults.

        A copy or a retraining starts from this.
        """
        definition = self.study.to_dict()
        for *tables, key in (dotted.split(".") for dotted in self.pinned):
            del reduce(getitem, tables, definition)[key]
        return replace(self, study=parse_study(definition), pinned=())

    @property
    def scoring(self) -> Scoring:
        return scoring_of(self.study)


def get_study(home: Home, study_id: int) -> StoredStudy:
    with home.reading() as session:
        row = fetch(session, StudyRow, study_id)
    study, files = parse_study(row.definition), Uploads(home.store.uploads)
    summary = DataSummary.model_validate(row.summary)
    warnings = [Notice.from_stored(warning) for warning in row.warnings]
    own = row.pinned, Origin(**row.origin) if row.origin else None, row.note, row.archived
    return StoredStudy(row.id, row.created, row.owner, row.collection, study, files, summary, warnings, *own)


def list_studies(
    home: Home, *, limit: int | None = 20, offset: int = 0, order: Order = "newest", **filters: Any
) -> list[ListedStudy]:
    """List the studies that pass some `filters`, which are those of `_conditions`."""
    columns = [getattr(StudyRow, field.name) for field in fields(ListedStudy) if field.name != "counts"]
    query = select(*columns).where(*_conditions(**filters)).order_by(_ORDERS[order], StudyRow.id)
    with home.reading() as session:
        rows = session.execute(query.limit(limit).offset(offset)).all()
    counts = count_runs(home, [row.id for row in rows])
    return [ListedStudy(**row._asdict(), counts=counts[row.id]) for row in rows]


def count_studies(home: Home, **filters: Any) -> int:
    query = select(func.count()).select_from(StudyRow).where(*_conditions(**filters))
    with home.reading() as session:
        return session.execute(query).scalar_one()


def study_names(home: Home, study_ids: Sequence[int]) -> dict[int, str]:
    """Return some studies' names by their ids, and refuse an id that no study has."""
    with home.reading() as session:
        return {study_id: fetch(session, StudyRow, study_id).name for study_id in study_ids}


def has_studies(home: Home) -> bool:
    with home.reading() as session:
        return session.scalar(select(StudyRow.id).limit(1)) is not None


def count_runs(home: Home, study_ids: Sequence[int]) -> dict[int, Counts]:
    query = (
        select(RunRow.study_id, RunRow.status, func.count())
        .where(RunRow.study_id.in_(study_ids), RunRow.refit_of.is_(None))
        .group_by(RunRow.study_id, RunRow.refit_of, RunRow.status)
    )
    found: dict[int, dict[str, int]] = defaultdict(dict)
    with home.reading() as session:
        for study_id, status, count in session.execute(query):
            found[study_id][status] = count
    return {study_id: Counts(**found[study_id]) for study_id in study_ids}


def export_study(stored: StoredStudy) -> dict[str, bytes]:
    """Return the contents of `study.toml` and of the files that it names, by their paths within one folder."""
    plain: dict[str, str] = {}
    for number, name in enumerate(stored.study.files(), start=1):
        base = base_name(name)
        taken = base.casefold() in {"study.toml", *map(str.casefold, plain.values())}
        plain[name] = str(PurePosixPath(str(number), base)) if taken else base
    definition = study_toml(stored.study.with_files(plain.__getitem__)).encode()
    return {"study.toml": definition} | {plain[name]: stored.files.read(name) for name in plain}


def save_wording(home: Home, study_id: int, wording: Wording) -> None:
    """Replace the study's `[brief]` table, which no run depends on."""
    with home.writing() as session:
        row = fetch(session, StudyRow, study_id)
        row.definition = parse_study(row.definition).model_copy(update={"brief": wording}).to_dict()


def describe_study(home: Home, study_id: int, name: str, note: str) -> None:
    """Give a study another name and note. No run depends on either."""
    if len(note) > LONGEST_NOTE:
        raise InputError(f"A note has at most {LONGEST_NOTE:,} characters. Shorten it.", code="bad_option")
    if not name.strip():
        raise InputError("Give the study a name.", code="missing_option")
    with home.writing() as session:
        row = fetch(session, StudyRow, study_id)
        if name != row.name and row.collection is not None:
            raise InputError(
                "This study is named by its suite. Give it a note instead.", code="not_applicable"
            )
        row.name = parse_study(row.definition | {"name": name.strip()}).name
        row.definition, row.note = row.definition | {"name": row.name}, note.strip()


def archive_studies(home: Home, study_ids: Collection[int], archived: bool = True) -> None:
    """Move studies out of Home's list, or back into it. Nothing else about them changes."""
    with home.writing() as session:
        session.execute(update(StudyRow).where(StudyRow.id.in_(study_ids)).values(archived=archived))


def delete_study(home: Home, study_id: int) -> None:
    """Remove the study with its runs, results and policies, and the uploads that no other study uses."""
    with home.lock_files():
        with home.writing() as session:
            row = fetch(session, StudyRow, study_id)
            if plans := session.scalars(_plans_using(study_id)).all():
                raise InputError(
                    f"This study cannot be deleted, since the plan {listing(plans)} has used it. Its runs make that "
                    "plan's decisions, or explain its record. Remove the plan first.",
                    code="in_use",
                )
            session.delete(row)
        home.remove_unused_files()


def plans_using(home: Home, study_id: int) -> list[str]:
    """Return the names of the plans that use or have used a run of this study, or wait for one to be trained."""
    with home.reading() as session:
        return list(session.scalars(_plans_using(study_id)))


def _plans_using(study_id: int) -> Select[str]:
    runs = select(RunRow.id).filter_by(study_id=study_id)
    adopters = select(AdoptionRow.plan_id).where(AdoptionRow.run_id.in_(runs))
    coming = runs.where(RunRow.status.in_(UNFINISHED))
    return select(PlanRow.name).where(PlanRow.id.in_(adopters) | PlanRow.next_run_id.in_(coming))


def has_words(text: SQLColumnExpression[str], search: str) -> list[ColumnElement[bool]]:
    """Return the conditions that a text holds each word of a search, in any letter case."""
    return [func.instr(func.casefold(text), word) > 0 for word in search.casefold().split()[:_MOST_WORDS]]


def _conditions(
    collection: str | None = None, owner: str | None = None, archived: bool | None = None, search: str = ""
) -> list[ColumnElement[bool]]:
    """Select the studies of a collection, or else those in none. A `search` looks in every collection.

    It finds the studies that have each of its words in their name, note, template or owner, in any case.
    """
    titles = {name: f"{name} {TEMPLATES[name].title}" for name in TEMPLATES} if search.strip() else {"": ""}
    template = case(titles, value=StudyRow.template, else_=StudyRow.template)
    text = StudyRow.name + " " + StudyRow.note + " " + template + " " + func.ifnull(StudyRow.owner, "")
    if not (conditions := has_words(text, search)):
        conditions.append(StudyRow.collection == collection)
    if owner is not None:
        conditions.append(StudyRow.owner == owner)
    if archived is not None:
        conditions.append(StudyRow.archived == archived)
    return conditions
