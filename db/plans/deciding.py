"""Deciding under a plan's name, and recording it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.data.layouts.layout import Request
from core.data.task import DivergenceError
from core.errors import InputError, Notice
from core.plans import recording
from core.plans.naming import Names, about_repeats
from core.plans.record import Line, Record
from core.problems.batch import Decisions
from core.runs.decide import Decided, Posed, pose, present
from core.runs.trained import Trained
from core.tables import Files
from db.home import Home
from db.models import now
from db.plans.names import Plan, get_plan
from db.plans.records import read_lines, read_records, usual_inputs, write_records
from db.plans.scoring import alarms, rescored, take_outcomes
from db.runs import Run, list_runs, read_policy
from db.studies import StoredStudy, get_study

LARGEST_HOLDOUT = 0.9
RECENT = 30  # a history's upload also corrects the outcomes of this many instances. `score` corrects them all


def decide_and_record(
    home: Home,
    name: str,
    files: Files,
    file: str,
    *,
    holdout: float | None = None,
    label: str | None = None,
    explain: bool = False,
    draft: bool = False,
    check: Callable[[Decided], object] = lambda decided: None,
    **options: Any,
) -> Decided:
    """As `core.runs.decide.decide`, with its `options`. The file is not stored.

    `holdout` is the share of a treatment's list that gets no offer, which adds the column `holdout`. `label` names
    a list that no column names. Nothing is recorded of a `draft`, or if `check` raises.
    """
    plan = get_plan(home, name)
    stored = get_study(home, plan.run.study_id)
    _check_holdout(holdout, stored)
    posed = pose(stored.study, stored.files, read_policy(home, plan.run.id), files, file, **options)
    decisions = posed.decide()
    baseline, warnings = _baseline(home, plan, stored, posed, decisions)
    with home.lock_plan(plan.id):
        lines, usual = read_lines(home, plan), usual_inputs(home, plan, stored)
        names = Names(lines, lambda line: read_records(home, plan, [line])[0], now())
        records = list(
            recording.records_of(
                posed,
                decisions,
                baseline,
                problem=stored.study.problem,
                run=plan.run.id,
                now=now(),
                usual=usual,
                names=names,
                label=label,
            )
        )
        if holdout:
            records = [recording.with_holdout(record, holdout, plan.seed) for record in records]
        decided = _presented(posed, decisions, records, explain)
        check(decided)

        earlier = {line.key: line for line in lines}
        is_named, treatment = bool(posed.dataset.data.instance or label), stored.summary.trial
        warnings += about_repeats(records, earlier, treatment=treatment, is_named=is_named)
        if draft:
            return replace(decided, warnings=[*decided.warnings, *warnings])
        records = list(_replacing(home, plan, records, earlier, treatment))
        if posed.dataset.layout.period:
            request = Request(posed.rows, stored.study.data, stored.study.problem, stored.files, strict=False)
            records, notices = _scored_by_upload(home, plan, request, records, lines)
            warnings += notices
        write_records(home, plan, records)
    warnings += alarms(home, plan, stored, read_lines(home, plan))
    return replace(decided, warnings=[*decided.warnings, *warnings])


def baseline_run(home: Home, run: Run, label: str) -> Run | None:
    """The run of the baseline that is most like this one: on all the rows if it is, and with its seed."""
    done = list_runs(home, run.study_id, refits=True, status="done")
    return min(
        (other for other in done if other.label == label and other.setting == run.setting),
        key=lambda other: (bool(other.refit_of) != bool(run.refit_of), other.seed != run.seed),
        default=None,
    )


def _check_holdout(share: float | None, stored: StoredStudy) -> None:
    if share is not None and not (stored.summary.trial and stored.study.problem.separable):
        raise InputError(
            "A holdout is for a list of people that was learned from a trial. Other plans are scored without one."
        )
    if share is not None and not 0 <= share <= LARGEST_HOLDOUT:
        raise InputError(
            f"The holdout is {share:g}. Give a share of up to {LARGEST_HOLDOUT}, such as 0.1 for 10%."
        )


def _baseline(
    home: Home, plan: Plan, stored: StoredStudy, posed: Posed, own: Decisions
) -> tuple[Decisions | None, list[Notice]]:
    """Whatever keeps the baseline from deciding does not keep the plan from it."""
    label, reason = stored.study.methods[0].label, "None of its runs is done."
    if label == plan.run.label:
        return own, []
    if run := baseline_run(home, plan.run, label):
        try:
            trained = Trained.from_bytes(read_policy(home, run.id))
            return recording.baseline_decisions(posed, stored.study, trained), []
        except (InputError, DivergenceError) as error:
            reason = str(error)
    message = (
        f"The baseline “{label}” could not decide, so these decisions will not be compared with it. {reason}"
    )
    return None, [Notice("no_baseline", message)]


def _presented(posed: Posed, decisions: Decisions, records: Sequence[Record], explain: bool) -> Decided:
    intended = present(posed, decisions, explain=explain)
    if not records[0].line.holdout:
        return intended
    held_out = np.concatenate([record.held_out for record in records])
    decided = present(posed, replace(decisions, values=decisions.values * ~held_out), explain=explain)
    table = decided.table.assign(holdout=held_out.astype(int))
    return replace(decided, table=table, ranks=intended.ranks)  # those held out keep their place


def _replacing(
    home: Home, plan: Plan, records: Sequence[Record], earlier: Mapping[str, Line], treatment: bool
) -> Iterator[Record]:
    """The records to write. One that had outcomes keeps them, and a treatment that had is left as it was."""
    for record in records:
        line = earlier.get(record.line.key)
        if line is None or not line.known:
            yield record
        elif not treatment:
            yield from rescored(home, [recording.with_outcomes_of(record, *read_records(home, plan, [line]))])


def _scored_by_upload(
    home: Home, plan: Plan, request: Request, new: list[Record], lines: Sequence[Line]
) -> tuple[list[Record], list[Notice]]:
    """A history's upload holds what happened since the last one. Returns all the records to write."""
    records = {record.line.key: record for record in new}
    due = [line for line in lines[:-RECENT] if line.known < line.rows] + list(lines[-RECENT:])
    earlier = read_records(home, plan, [line for line in due if line.key not in records])
    try:
        updated, notices = take_outcomes(home, plan, request, [*earlier, *new])
    except InputError as error:
        return new, [Notice("outcomes_missing", f"The earlier decisions could not be scored. {error}")]
    records |= {record.line.key: record for record in updated}
    return list(records.values()), [notice for notice in notices if notice.code == "outcomes_corrected"]
