"""A plan's name and the run that it stands for: adopting, listing, going back and removing."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from core.errors import InputError, Notice, suggestion
from core.options.names import folded
from core.plans.plan_name import checked_name
from core.plans.succession import check_shared_record, retraining_waits, run_before
from core.study.file import parse_study
from core.study.schema import Study
from db.home import Home, fetch
from db.models import AdoptionRow, PlanRow, RecordRow, RunRow, StudyRow
from db.runs import Run, check_done, get_run


class NoSuchPlanError(InputError):
    """The home folder has no plan of this name."""

    code = "not_found"


@dataclass(frozen=True)
class Adoption:
    run: Run
    study_name: str
    adopted: datetime  # when the name was first moved to this run


@dataclass(frozen=True)
class Plan:
    """A name under which a run is in use, with the runs before and after it."""

    id: int
    name: str
    created: datetime
    owner: str | None  # that of its study
    runs: list[Adoption]  # all that it has used, in the order of their first use
    run: Run  # the one in use
    next_run: Run | None  # a retraining that has not taken over, or been dropped
    objection: str | None  # why it is not to take over
    earlier_run: Run | None  # the one to go back to
    instances: int  # in its record
    seed: str  # of its holdouts

    @property
    def notices(self) -> list[Notice]:
        """The warning that a retraining has yet to take over, in a list. Empty if none waits or it was rejected.

        A retraining that failed or was cancelled gives no warning either.
        """
        run = self.next_run
        if run is None or self.objection or run.status in ("failed", "cancelled"):
            return []
        return [retraining_waits(self.name, self.run.id, run.id, is_trained=run.status == "done")]


def adopt(home: Home, run_id: int, name: str) -> Plan:
    """Make the plan `name` use a finished run, creating the plan if needed, and return it.

    A retraining that was waiting to take over no longer will.
    """
    name = checked_name(name)
    with home.writing() as session:
        check_done(fetch(session, RunRow, run_id))
        if (plan := _find(session, name)) is None:
            plan = PlanRow(name=name, run_id=run_id, seed=secrets.token_hex(8))
            session.add(plan)
            session.flush()
        elif _count(session, plan):
            check_shared_record(plan.name, _study(session, plan.run_id), run_id, _study(session, run_id))
        move_name(session, plan, run_id)
    return get_plan(home, name)


def move_name(session: Session, plan: PlanRow, run_id: int) -> None:
    plan.run_id, plan.next_run_id, plan.objection = run_id, None, None
    session.add(AdoptionRow(plan_id=plan.id, run_id=run_id))


def go_back(home: Home, name: str) -> Plan:
    plan = get_plan(home, name)
    if plan.earlier_run is None:
        raise InputError(
            f"The plan '{plan.name}' has no earlier run: run {plan.run.id} was its first.", code="wrong_state"
        )
    return adopt(home, plan.earlier_run.id, name)


def get_plan(home: Home, name: str) -> Plan:
    with home.reading() as session:
        row = plan_row(session, name)
        used = session.execute(
            select(AdoptionRow.run_id, StudyRow.name, func.min(AdoptionRow.adopted))
            .join(RunRow, RunRow.id == AdoptionRow.run_id)
            .join(StudyRow)
            .where(AdoptionRow.plan_id == row.id)
            .group_by(AdoptionRow.run_id)
            .order_by(func.min(AdoptionRow.id))
        ).all()
        owner = session.scalar(select(StudyRow.owner).join(RunRow).where(RunRow.id == row.run_id))
        instances = _count(session, row)
        moves = session.scalars(
            select(AdoptionRow.run_id).filter_by(plan_id=row.id).order_by(AdoptionRow.id)
        ).all()
    runs = [Adoption(get_run(home, run_id), study, adopted) for run_id, study, adopted in used]
    earlier = run_before(moves)
    return Plan(
        id=row.id,
        name=row.name,
        created=row.created,
        owner=owner,
        runs=runs,
        run=get_run(home, row.run_id),
        next_run=get_run(home, row.next_run_id) if row.next_run_id else None,
        objection=row.objection if row.next_run_id else None,
        earlier_run=get_run(home, earlier) if earlier else None,
        instances=instances,
        seed=row.seed,
    )


def list_plans(home: Home) -> list[Plan]:
    """Return all the plans, sorted by name."""
    with home.reading() as session:
        names = session.scalars(select(PlanRow.name)).all()
    return [get_plan(home, name) for name in sorted(names, key=folded)]


def remove_plan(home: Home, name: str) -> None:
    """Delete a plan and its record of decisions. Its studies stay."""
    with home.writing() as session:
        session.delete(plan_row(session, name))


def plan_row(session: Session, name: str) -> PlanRow:
    if plan := _find(session, name):
        return plan
    names = session.scalars(select(PlanRow.name)).all()
    advice = suggestion(name, names) if names else "Adopt a run under that name first."
    raise NoSuchPlanError(f"There is no plan '{name}'. {advice}")


def _find(session: Session, name: str) -> PlanRow | None:
    return next(
        (row for row in session.scalars(select(PlanRow)).all() if folded(row.name) == folded(name)), None
    )


def _count(session: Session, plan: PlanRow) -> int:
    lists = func.count(RecordRow.key.distinct())
    return session.execute(select(lists).where(RecordRow.plan_id == plan.id)).scalar_one()


def _study(session: Session, run_id: int) -> Study:
    return parse_study(session.get_one(StudyRow, fetch(session, RunRow, run_id).study_id).definition)
