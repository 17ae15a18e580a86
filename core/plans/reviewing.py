"""Giving a plan its outcomes, and reading its track record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from core.errors import InputError, Notice, listing, suggestion
from core.history.inputs.built import watched_titles
from core.history.new_files import for_new_file
from core.methods.names import method_names
from core.options.names import folded
from core.plans.lists import by_list, standing
from core.plans.matching import with_outcomes
from core.plans.outcomes import ObservedOutcomes
from core.plans.record import Line, Record
from core.plans.search import ListSearch
from core.plans.sold_out import with_sold_out_hidden
from core.plans.store import PlanStore, StudyOnFile, tracking_of
from core.plans.track_record import TrackRecord
from core.plans.tracking.tracking import Tracking
from core.problems.problem import Problem
from core.problems.template import Setup, Template
from core.rows.new_file import new_table
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.runs.trained import TrainedRun
from core.tables import Dialect, Files
from core.tables.guessed_encoding import guessed_encoding


def score(
    plan: PlanStore,
    files: Files,
    file: str,
    *,
    label: str | None = None,
    dialect: Dialect | None = None,
) -> TrackRecord:
    """Add a file's outcomes to the plan's record, and return the updated track record. The file is not stored.

    `label` names the one list that the outcomes belong to.
    """
    stored = plan.stored
    rows = Rows.of(new_table(files, file, stored.study.data, dialect))
    with plan.lock():
        if not (lines := plan.lines()):
            raise InputError(
                f"The plan '{plan.name}' has decided nothing yet, so there is nothing to score.",
                code="wrong_state",
            )
        if label is not None:
            names = [line.instance for line in reversed(lines)]
            if not (lines := [line for line in lines if folded(line.instance) == folded(label)]):
                raise InputError(
                    f"The plan '{plan.name}' has no list '{label}'. {suggestion(label, names)}",
                    code="not_found",
                )
        request = ReadRequest(rows, stored.study.data, stored.study.problem, stored.files)
        updated, warnings = take_outcomes(plan, request, plan.in_force(lines), plan.read)
        plan.write(updated)
    record = track_record(plan)
    return replace(record, warnings=[*guessed_encoding(rows.anchor.table), *warnings, *record.warnings])


def take_outcomes(
    plan: PlanStore, request: ReadRequest, versions: Sequence[Line], read: Callable[[Line], Record]
) -> tuple[list[Record], list[Notice]]:
    """Add the outcomes in the request's rows to these `versions` of lists, each `read` only if they concern it.

    Returns the records that changed, scored anew, and the warnings. Nothing is stored.
    """
    trained, lists = plan.trained(plan.run), ListSearch(versions, read, request.data)
    # How a history's gaps, repeats and times are read may have been stated for the latest decision.
    data = for_new_file(request.data, lists.latest.setup["reading"])
    observed = ObservedOutcomes.read(replace(request, data=data), trained, lists)
    updated, warnings = with_outcomes(lists.holding(observed.keys), observed)
    return list(rescored(plan, updated)), warnings


def rescored(plan: PlanStore, records: Sequence[Record]) -> Iterator[Record]:
    """Score records on the outcomes that they have now, each by the problem that it was decided with."""
    for record, template, problem, tracking in with_problems(plan, records):
        line = replace(record.line.unscored(), known=int(record.known.sum()))
        yield tracking.score(replace(record, line=line), template, problem)


def with_problems(
    plan: PlanStore, records: Sequence[Record]
) -> Iterator[tuple[Record, Template, Problem, Tracking]]:
    """Yield (record, template, problem, tracking) for each record.

    The template and problem are those that it was decided with. `tracking` is how its study judges a plan's
    outcomes.
    """

    @cache
    def source(run_id: int) -> tuple[StudyOnFile, TrainedRun]:
        return plan.study_of(run_id), plan.trained(run_id)

    built = {}
    for record in records:
        (stored, trained), setup = source(record.line.run), record.setup
        if (key := (record.line.run, repr(setup))) not in built:
            template = stored.study.problem.changed({**trained.key.setting, **setup["changes"]})
            columns = {name: tuple(bound) for name, bound in setup["columns"].items()}
            needs = Setup(tuple(setup["items"]), columns, trained.learned, stored.files, stored.study.data)
            built[key] = template, template.build(needs), tracking_of(stored.study)
        yield record, *built[key]


def track_record(plan: PlanStore) -> TrackRecord:
    """Return how the plan has done so far, with any alarms."""
    methods, lines = plan.stored.study.methods, plan.lines()
    runs = {line.run for line in lines} or {plan.run}
    # A retraining may choose another simple rule, so the rule is named only while all the lists share one study.
    titles = plan.method_titles() if all(plan.study_of(run).id == plan.stored.id for run in runs) else None
    baseline = method_names(methods, titles)[methods[0].label]
    record = TrackRecord(plan.name, with_sold_out_hidden(lines), plan.stored.summary.maximise, baseline)
    follows_baseline = all(plan.trained(run).key.label == methods[0].label for run in runs)
    record = plan.tracking.summarise(replace(record, follows_baseline=follows_baseline))
    return replace(record, warnings=[*record.warnings, *_withdrawn_outcomes(plan), *alarms(plan, lines)])


def _withdrawn_outcomes(plan: PlanStore) -> Iterator[Notice]:
    """Warn of lists that were withdrawn once their outcomes were known, since leaving out bad weeks flatters a plan."""
    lists = map(standing, by_list(plan.versions()).values())
    if names := [own[-1].instance for own in lists if own[-1].withdrawn and any(one.known for one in own)]:
        yield Notice(
            "withdrawn", f"The track record leaves out {listing(names, 3)}, withdrawn with outcomes known."
        )


def alarms(plan: PlanStore, lines: Sequence[Line]) -> Iterator[Notice]:
    """Yield a plan's warnings: of a retraining that has not taken over, of drifting inputs, and of poor results.

    `lines` summarise its lists, oldest first. Only the latest ones, decided by the run in use, are checked.
    """
    yield from plan.notices
    if not (own := list(takewhile(lambda line: line.run == plan.run, reversed(lines)))[::-1]):
        return
    stored, usual = plan.stored, plan.usual_inputs()
    yield from usual.warnings(own, watched_titles(stored.study.data, stored.study.problem))
    scenarios = plan.trained(plan.run).scenarios
    if test := plan.test_outcomes(plan.tested_run(plan.run), scenarios):
        rows = stored.study.data.cohort_size or usual.unit_rows
        yield from plan.tracking.below_promise(own, test, rows, stored.summary.maximise)
