"""A plan's record in the database."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import cache

from sqlalchemy import Text, select, type_coerce, update
from sqlalchemy.dialects.sqlite import insert

from core.evaluation.results import Outcomes
from core.plans.drift import UsualInputs
from core.plans.record import Line, Record
from core.plans.store import PlanStore, stored_dataset
from db.home import Home
from db.models import AdoptionRow, RecordRow
from db.plans.names import Plan, get_plan, plan_row
from db.results import read_outcomes, read_titles
from db.runs import get_run, list_runs, read_policy
from db.studies import StoredStudy, get_study


def open_plan(home: Home, name: str) -> PlanStore:
    """Return the plan of this name, for the functions of `core.plans` to work on."""
    return DatabasePlan(home, get_plan(home, name))


class DatabasePlan(PlanStore):
    def __init__(self, home: Home, plan: Plan) -> None:
        super().__init__(plan.name, plan.run.id, plan.seed, plan.notices)
        self._home, self._plan = home, plan
        # One request asks for the summaries several times. Each is fetched anew, but parsed only if it has changed.
        self._parsed = cache(lambda text: Line(**json.loads(text)))

    def study_of(self, run: int) -> StoredStudy:
        return get_study(self._home, get_run(self._home, run).study_id)

    def policy_of(self, run: int) -> bytes:
        return read_policy(self._home, run)

    def tested_run(self, run: int) -> int:
        return get_run(self._home, run).refit_of or run

    def test_outcomes(self, run: int, scenarios: int | None) -> Outcomes | None:
        return read_outcomes(self._home, run, scenarios)

    def baseline_run(self) -> int | None:
        """Return the id of a finished run of the study's baseline to compare the plan with, or None.

        It prefers one that is refitted on all the rows if the run in use is, and then one with the same seed.
        """
        run, label = self._plan.run, self.stored.study.methods[0].label
        done = list_runs(self._home, run.study_id, refits=True, status="done")
        alike = [one for one in done if one.label == label and one.setting == run.setting]
        alike.sort(key=lambda one: (bool(one.refit_of) != bool(run.refit_of), one.seed != run.seed))
        return alike[0].id if alike else None

    def method_titles(self) -> dict[str, str]:
        return read_titles(self._home, self.stored.id)

    def usual_inputs(self) -> UsualInputs:
        """Return a summary of the inputs of the study behind the run in use, against which drift is measured.

        It is worked out once and stored, since reading the study's files takes longer than deciding.
        """
        own = AdoptionRow.plan_id == self._plan.id, AdoptionRow.run_id == self.run
        with self._home.reading() as session:
            if held := next(
                filter(None, session.scalars(select(AdoptionRow.usual_inputs).where(*own))), None
            ):
                return UsualInputs.from_dict(held)
        usual = UsualInputs.of(stored_dataset(self.stored))
        with self._home.writing() as session:
            session.execute(update(AdoptionRow).where(*own).values(usual_inputs=asdict(usual)))
        return usual

    def lock(self) -> AbstractContextManager[object]:
        return self._home.lock_plan(self._plan.id)

    def versions(self) -> list[Line]:
        query = (
            select(type_coerce(RecordRow.line, Text)).filter_by(plan_id=self._plan.id).order_by(RecordRow.id)
        )
        with self._home.reading() as session:
            return list(map(self._parsed, session.scalars(query).all()))

    def read(self, version: Line) -> Record:
        query = select(RecordRow.content).filter_by(
            plan_id=self._plan.id, key=version.key, version=version.version
        )
        with self._home.reading() as session:
            return Record.from_bytes(version, session.scalars(query).one())

    def write(self, records: Sequence[Record]) -> None:
        rows = [
            {
                "plan_id": self._plan.id,
                "key": one.line.key,
                "version": one.line.version,
                "line": asdict(one.line),
                "content": one.to_bytes(),
            }
            for one in records
        ]
        adding = insert(RecordRow)
        updated = {"line": adding.excluded.line, "content": adding.excluded.content}
        with self._home.writing() as session:
            plan_row(session, self.name)  # it may have been removed meanwhile
            if rows:
                session.execute(
                    adding.on_conflict_do_update(["plan_id", "key", "version"], set_=updated), rows
                )
