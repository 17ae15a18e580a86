"""Reading and writing a plan's record. Hold `Home.lock_plan` from reading a record until it is written back."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlalchemy import select, update
from sqlalchemy.dialects.sqlite import insert

from core.data.dataset import Dataset
from core.plans.drift import UsualInputs
from core.plans.lists import by_list, current_lists
from core.plans.record import Line, Record
from db.home import Home
from db.models import AdoptionRow, RecordRow
from db.plans.names import Plan, plan_row
from db.studies import StoredStudy


def read_versions(home: Home, plan: Plan) -> list[Line]:
    """Every version of every list, in the order in which they were recorded."""
    query = select(RecordRow.line).filter_by(plan_id=plan.id).order_by(RecordRow.id)
    with home.reading() as session:
        return [Line(**line) for line in session.scalars(query)]


def read_lines(home: Home, plan: Plan) -> list[Line]:
    """A line for each list as it stands: by date, or else in the order in which they were first decided."""
    return current_lists(read_versions(home, plan))


def read_version(home: Home, plan: Plan, line: Line) -> Record:
    query = select(RecordRow.content).filter_by(plan_id=plan.id, key=line.key, version=line.version)
    with home.reading() as session:
        return Record.from_bytes(line, session.scalars(query).one())


def read_records(home: Home, plan: Plan, lines: Collection[Line]) -> list[Record]:
    """The versions of these lists that are in force. A list that was recorded in parts has several."""
    lists = by_list(read_versions(home, plan))
    return [read_version(home, plan, one) for line in lines for one in lists[line.key] if not one.superseded]


def write_records(home: Home, plan: Plan, records: Sequence[Record]) -> None:
    """Add new versions and bring others up to date, as with their outcomes, in one transaction."""
    rows = [
        {
            "plan_id": plan.id,
            "key": one.line.key,
            "version": one.line.version,
            "line": asdict(one.line),
            "content": one.to_bytes(),
        }
        for one in records
    ]
    adding = insert(RecordRow)
    updated = {"line": adding.excluded.line, "content": adding.excluded.content}
    with home.writing() as session:
        plan_row(session, plan.name)  # it may have been removed meanwhile
        if rows:
            session.execute(adding.on_conflict_do_update(["plan_id", "key", "version"], set_=updated), rows)


def usual_inputs(home: Home, plan: Plan, stored: StoredStudy) -> UsualInputs:
    """Those of the study that is in use. They are stored, since reading its files takes longer than deciding."""
    own = AdoptionRow.plan_id == plan.id, AdoptionRow.run_id == plan.run.id
    with home.reading() as session:
        if held := next(filter(None, session.scalars(select(AdoptionRow.usual_inputs).where(*own))), None):
            return UsualInputs.from_dict(held)
    usual = UsualInputs.of(stored_dataset(stored))
    with home.writing() as session:
        session.execute(update(AdoptionRow).where(*own).values(usual_inputs=asdict(usual)))
    return usual


def stored_dataset(stored: StoredStudy) -> Dataset:
    study = stored.study
    return Dataset.read(stored.files, study.data, study.split, study.problem, strict=False)
