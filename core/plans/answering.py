"""Making decisions with a plan, and adding them to the plan's record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from core.data.task import DivergenceError
from core.decisions.preparing import PreparedRequest, prepare_request
from core.decisions.printing import refuse_unprintable
from core.decisions.request import DecisionRequest
from core.errors import InputError, Notice
from core.plans import lots, pilot, recording, superseding
from core.plans.answer import PlanDecisions
from core.plans.ledger import Ledger, LedgerEntry
from core.plans.lists import current_lists
from core.plans.naming import ListNamer, labels_for
from core.plans.record import Line, Record
from core.plans.reviewing import alarms, rescored, take_outcomes
from core.plans.sell_outs import can_sell_out, find_sell_outs, with_sell_outs
from core.plans.store import PlanStore
from core.problems.batch import Decisions
from core.rows.request import ReadRequest

LOOKED_BACK = (
    112  # of a history's earlier lists, this many are searched for stock, and for sales that sold out
)
RECENT = 30  # a history's upload also corrects the outcomes of this many instances. `score` corrects them all


def decide_and_record(plan: PlanStore, request: DecisionRequest, *, draft: bool = False) -> PlanDecisions:
    """Decide with a plan's run, record the decisions by the rules of `core.plans.ledger`, and return them.

    A holdout adds the column `holdout`, and a pilot `by_lot` too.
    Superseding a list that has a holdout, outcomes or a name raises
    ListInUseError, unless the request says to `replace` it. Nothing is recorded of a `draft`. The file itself is
    never stored.
    """
    holdout = request.holdout
    study, tracking = plan.stored.study, plan.tracking
    problem, takes_label = study.problem, not study.data.instance
    lots.check_share(holdout, problem, tracking)
    if request.pilot is not None:
        pilot.check_pilot(request.pilot, holdout, problem, plan.stored.summary)
    prepared = _prepare(plan, plan.run, request)
    decisions = prepared.decide()
    baseline, warnings = _baseline(plan, prepared, decisions)
    if request.pilot:
        warnings.append(pilot.pilot_length(request.pilot, plan.stored.summary))
    choices = recording.choices_of(prepared, problem)
    with plan.lock():
        versions, usual, time = plan.versions(), plan.usual_inputs(), datetime.now(UTC)
        records = list(
            recording.records_of(
                prepared,
                decisions,
                baseline,
                problem=problem,
                run=plan.run,
                now=time,
                usual=usual,
                choices=choices,
            )
        )
        labels = labels_for(request.label, records)
        if takes_label:
            name_of = partial(
                ListNamer(versions, plan.read, time).given_to, has_keys=prepared.dataset.keys.complete
            )
            records = list(map(name_of, records, labels))
        if share := request.pilot or holdout:
            draw = pilot.with_pilot if request.pilot else lots.with_holdout
            records = [draw(one, prepared.dataset.template, share, plan.seed) for one in records]
        entries = list(
            map(
                Ledger(versions, plan.read, prepared, time, tracking=tracking, anew=request.anew).enter,
                records,
            )
        )
        if not (draft or request.replace):
            superseding.refuse_lists_in_use(entries, takes_label=takes_label)
        warnings += superseding.notices(entries, plan.run, time, takes_label=takes_label, tracking=tracking)

        decided = PlanDecisions.of(prepared, plan.run, decisions, entries)
        if len(runs := {line.run for line in decided.lines}) == 1 and plan.run not in runs:
            decided = decided.explained_by(_prepare(plan, runs.pop(), request))
        refuse_unprintable(decided, request)
        if not draft:
            warnings += _write(plan, prepared, entries, current_lists(versions))
    if not draft:
        warnings += alarms(plan, plan.lines())
    return replace(decided, warnings=[*decided.warnings, *warnings])


def _prepare(plan: PlanStore, run: int, request: DecisionRequest) -> PreparedRequest:
    """Read a request for one of the plan's runs, and add the state that earlier lists have left, such as the stock."""

    def records() -> Iterator[Record]:
        yield from map(plan.read, plan.in_force(plan.lines()[-LOOKED_BACK:][::-1]))

    return plan.tracking.with_state(_read(plan, run, request), records())


def _read(plan: PlanStore, run: int, request: DecisionRequest) -> PreparedRequest:
    """Read, check and predict a request's rows for one of the plan's runs.

    In a history, the past sales on which the plan's orders sold out are replaced by estimates of the demand.
    """
    stored, policy = plan.study_of(run), plan.policy_of(run)
    prepared = prepare_request(stored.study, stored.files, policy, request)
    if (history := prepared.dataset.history) is None:
        return prepared
    # Only earlier lists count, so that the same file is always read in the same way.
    first = history.times[history.coming[0]]
    earlier = [line for line in plan.lines() if (line.time or 0) < first][-LOOKED_BACK:]
    if not can_sell_out(plan, earlier):
        return prepared
    sales = ReadRequest(prepared.rows, stored.study.data, stored.study.problem, stored.files, strict=False)
    sell_outs = find_sell_outs(plan, earlier, sales)
    if sell_outs.empty and not stored.study.data.sold_out:
        return prepared
    study, own_files = with_sell_outs(stored.study, stored.files, sell_outs)
    return prepare_request(study, own_files, policy, request)


def _baseline(
    plan: PlanStore, prepared: PreparedRequest, own: Decisions
) -> tuple[Decisions | None, list[Notice]]:
    """Return what the study's baseline would decide, and any warnings. If it cannot decide, None and a warning.

    If the plan's run is the baseline's, that is the plan's `own` decisions.
    """
    study = plan.stored.study
    label, reason = study.methods[0].label, "None of its runs is done."
    if label == prepared.trained.key.label:
        return own, []
    if run := plan.baseline_run():
        try:
            instances = plan.tracking.baseline_instances(prepared)
            return recording.baseline_decisions(prepared, instances, study, plan.trained(run)), []
        except (InputError, DivergenceError) as error:
            reason = str(error)
    message = (
        f"The baseline “{label}” could not decide, so these decisions will not be compared with it. {reason}"
    )
    return None, [Notice("no_baseline", message)]


def _write(
    plan: PlanStore, prepared: PreparedRequest, entries: Sequence[LedgerEntry], lists: Sequence[Line]
) -> list[Notice]:
    """Store the new and the superseded versions of lists, and return any warnings about outcomes.

    If the request's file is a history, the earlier `lists` also take their outcomes from it.
    """
    records = [entry.record for entry in entries if not entry.is_recorded]
    records += rescored(plan, [record for record in records if record.outcomes])
    records += [old for entry in entries for old in entry.superseded]
    writes, notices = {record.line.id: record for record in records}, []
    if prepared.dataset.history:
        asked = {entry.record.line.key for entry in entries}
        due = [line for line in lists[:-RECENT] if line.known < line.rows or line.key in asked]
        held = {line.id: line for line in plan.in_force([*due, *lists[-RECENT:]])}
        held |= {version: record.line for version, record in writes.items()}
        stored = plan.stored
        request = ReadRequest(
            prepared.rows, stored.study.data, stored.study.problem, stored.files, strict=False
        )
        try:
            updated, said = take_outcomes(
                plan,
                request,
                [line for line in held.values() if not line.superseded],
                lambda line: writes.get(line.id) or plan.read(line),
            )
            writes |= {record.line.id: record for record in updated}
            notices += [notice for notice in said if notice.code == "outcomes_corrected"]
        except InputError as error:
            notices.append(
                Notice("outcomes_missing", "The earlier decisions could not be scored. ", *error.parts)
            )
    plan.write(list(writes.values()))
    return notices
