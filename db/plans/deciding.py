"""Deciding under a plan's name, and recording it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from core.data.task import DivergenceError
from core.errors import InputError, Notice
from core.plans import lots, recording, superseding
from core.plans.answer import PlanDecisions
from core.plans.ledger import Entry, Ledger
from core.plans.lists import current_lists
from core.plans.naming import Names, labels_for
from core.plans.record import Line, Record
from core.problems.batch import Decisions
from core.rows.request import ReadRequest
from core.runs.decide import Decided, Posed, pose
from core.runs.trained import Trained
from core.tables import Files
from db.home import Home
from db.models import now
from db.plans.names import Plan, get_plan
from db.plans.records import (
    read_lines,
    read_records,
    read_version,
    read_versions,
    usual_inputs,
    write_records,
)
from db.plans.scoring import alarms, rescored, take_outcomes
from db.runs import Run, get_run, list_runs, read_policy
from db.studies import StoredStudy, get_study

RECENT = 30  # a history's upload also corrects the outcomes of this many instances. `score` corrects them all


def decide_and_record(
    home: Home,
    name: str,
    files: Files,
    file: str,
    *,
    holdout: float | None = None,
    label: str | None = None,
    supersede: bool = False,
    anew: bool = False,
    explain: bool = False,
    draft: bool = False,
    check: Callable[[Decided], object] = lambda decided: None,
    **options: Any,
) -> PlanDecisions:
    """Decide with a plan's run, and record that by the rules of `core.plans.ledger`. The file is not stored.

    `options` are those of `core.runs.decide.pose`. `holdout` is the share of a treatment's list that gets no offer,
    which adds the column `holdout`. `label` names a list that no column names. A list with a holdout, outcomes or
    a name raises ListInUseError unless it is to be superseded. With `anew`, rows that an earlier run decided are
    decided again. Nothing is recorded of a `draft`, or if `check` raises.
    """
    plan = get_plan(home, name)
    stored = get_study(home, plan.run.study_id)
    problem, treatment, takes_label = (
        stored.study.problem,
        stored.summary.trial,
        not stored.study.data.instance,
    )
    lots.check_share(holdout, problem, treatment=treatment)
    posed = _pose(home, plan.run, files, file, options)
    decisions = posed.decide()
    baseline, warnings = _baseline(home, plan, stored, posed, decisions)
    choices = recording.choices_of(posed, problem, options.get("scenarios"), options.get("skip", ()))
    with home.lock_plan(plan.id):
        versions, usual, time = read_versions(home, plan), usual_inputs(home, plan, stored), now()
        records = list(
            recording.records_of(
                posed,
                decisions,
                baseline,
                problem=problem,
                run=plan.run.id,
                now=time,
                usual=usual,
                choices=choices,
            )
        )
        read, labels = partial(read_version, home, plan), labels_for(label, records)
        if takes_label:
            name_of = partial(Names(versions, read, time).given_to, has_keys=posed.dataset.keys.complete)
            records = list(map(name_of, records, labels))
        if holdout:
            records = [lots.with_holdout(one, posed.dataset.template, holdout, plan.seed) for one in records]
        entries = list(
            map(Ledger(versions, read, posed, time, treatment=treatment, anew=anew).enter, records)
        )
        if not (draft or supersede):
            superseding.refuse_lists_in_use(entries, takes_label=takes_label)
        warnings += superseding.notices(
            entries, plan.run.id, time, takes_label=takes_label, treatment=treatment
        )

        decided = PlanDecisions.of(posed, plan.run.id, decisions, entries, explain=explain)
        if len(runs := {line.run for line in decided.lines}) == 1 and plan.run.id not in runs:
            decided = decided.explained_by(_pose(home, get_run(home, runs.pop()), files, file, options))
        check(decided)
        if not draft:
            warnings += _write(home, plan, stored, posed, entries, current_lists(versions))
    if not draft:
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


def _pose(home: Home, run: Run, files: Files, file: str, options: dict[str, Any]) -> Posed:
    stored = get_study(home, run.study_id)
    return pose(stored.study, stored.files, read_policy(home, run.id), files, file, **options)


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


def _write(
    home: Home, plan: Plan, stored: StoredStudy, posed: Posed, entries: Sequence[Entry], lists: Sequence[Line]
) -> list[Notice]:
    """Store the entries. A history's upload also holds what happened since the last one, which is stored with them."""
    records = [entry.record for entry in entries if not entry.is_recorded]
    records += rescored(home, [record for record in records if record.outcomes])
    records += [old for entry in entries for old in entry.superseded]
    writes, notices = _by_version(records), []
    if posed.dataset.history:
        asked = {entry.record.line.key for entry in entries}
        due = [line for line in lists[:-RECENT] if line.known < line.rows or line.key in asked]
        held = _by_version(read_records(home, plan, [*due, *lists[-RECENT:]])) | writes
        request = ReadRequest(posed.rows, stored.study.data, stored.study.problem, stored.files, strict=False)
        try:
            updated, said = take_outcomes(
                home, plan, request, [one for one in held.values() if not one.line.superseded]
            )
            writes |= _by_version(updated)
            notices += [notice for notice in said if notice.code == "outcomes_corrected"]
        except InputError as error:
            notices.append(Notice("outcomes_missing", f"The earlier decisions could not be scored. {error}"))
    write_records(home, plan, list(writes.values()))
    return notices


def _by_version(records: Sequence[Record]) -> dict[tuple[str, int], Record]:
    """Of two records of one version, the later counts."""
    return {(record.line.key, record.line.version): record for record in records}
