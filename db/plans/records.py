"""Reading and writing a plan's record. Hold `Home.lock_plan` from reading a record until it is written back."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlalchemy import select, update
from sqlalchemy.dialects.sqlite import insert

from core.data.dataset import Dataset
from core.plans.drift import UsualInputs
from core.plans.record import Line, Record
from db.home import Home
from db.models import AdoptionRow, RecordRow
from db.plans.names import Plan, plan_row
from db.studies import StoredStudy


def read_lines(home: Home, plan: Plan) -> list[Line]:
    """By date, or else in the order in which the instances were first decided."""
    query = select(RecordRow.line).filter_by(plan_id=plan.id).order_by(RecordRow.id)
    with home.reading() as session:
        return sorted((Line(**line) for line in session.scalars(query)), key=lambda line: line.time or 0)


def read_records(home: Home, plan: Plan, lines: Collection[Line]) -> list[Record]:
    query = select(RecordRow.content).filter_by(plan_id=plan.id)
    with home.reading() as session:
        return [
            Record.from_bytes(line, session.scalars(query.filter_by(key=line.key)).one()) for line in lines
        ]


def write_records(home: Home, plan: Plan, records: Sequence[Record]) -> None:
    """Add them, or replace those with the same keys, all or none."""
    rows = [
        {"plan_id": plan.id, "key": one.line.key, "line": asdict(one.line), "content": one.to_bytes()}
        for one in records
    ]
    adding = insert(RecordRow)
    replaced = {"line": adding.excluded.line, "content": adding.excluded.content}
    with home.writing() as session:
        plan_row(session, plan.name)  # it may have been removed meanwhile
        if rows:
            session.execute(adding.on_conflict_do_update(["plan_id", "key"], set_=replaced), rows)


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
