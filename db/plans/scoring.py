"""Giving a plan its outcomes, and reading its track record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from core.errors import InputError, Notice, suggestion
from core.history.inputs.built import watched_titles
from core.history.new_files import for_new_file
from core.methods.names import method_names
from core.options.names import folded
from core.plans import promise
from core.plans.matching import with_outcomes
from core.plans.outcomes import Observed
from core.plans.record import Line, Record
from core.plans.scoring import scored
from core.plans.sold_out import with_sold_out_hidden
from core.plans.track_record import TrackRecord, against_baseline, against_holdout
from core.problems.problem import Problem
from core.problems.template import Setup, Template
from core.rows.new_file import new_table
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.runs.trained import Trained
from core.tables import Dialect, Files
from core.tables.guessed_encoding import guessed_encoding
from db.home import Home
from db.plans.names import Plan, get_plan
from db.plans.records import read_lines, read_records, usual_inputs, write_records
from db.results import read_outcomes
from db.runs import get_run, read_policy
from db.studies import StoredStudy, get_study


def score(
    home: Home,
    name: str,
    files: Files,
    file: str,
    *,
    label: str | None = None,
    dialect: Dialect | None = None,
) -> TrackRecord:
    """Take the outcomes in a file, which is not stored. `label` names the list that they belong to."""
    plan = get_plan(home, name)
    stored = get_study(home, plan.run.study_id)
    rows = Rows.of(new_table(files, file, stored.study.data, dialect))
    with home.lock_plan(plan.id):
        if not (lines := read_lines(home, plan)):
            raise InputError(f"The plan '{plan.name}' has decided nothing yet, so there is nothing to score.")
        if label is not None:
            names = [line.instance for line in reversed(lines)]
            if not (lines := [line for line in lines if folded(line.instance) == folded(label)]):
                raise InputError(f"The plan '{plan.name}' has no list '{label}'. {suggestion(label, names)}")
        request = ReadRequest(rows, stored.study.data, stored.study.problem, stored.files)
        updated, warnings = take_outcomes(home, plan, request, read_records(home, plan, lines))
        write_records(home, plan, updated)
    record = track_record(home, name)
    return replace(record, warnings=[*guessed_encoding(rows.anchor.table), *warnings, *record.warnings])


def take_outcomes(
    home: Home, plan: Plan, request: ReadRequest, records: Sequence[Record]
) -> tuple[list[Record], list[Notice]]:
    """The records that the request's rows add to, scored."""
    trained = Trained.from_bytes(read_policy(home, plan.run.id))
    # How a history's gaps, repeats and times are read may have been stated for the latest decision.
    data = for_new_file(request.data, records[-1].setup["reading"])
    awaited = [record.keys[~record.known] for record in records]
    observed = Observed.read(replace(request, data=data), trained.kinds, awaited)
    updated, warnings = with_outcomes(records, observed)
    return list(rescored(home, updated)), warnings


def rescored(home: Home, records: Sequence[Record]) -> Iterator[Record]:
    """Each is judged by the problem that it was decided with."""
    for record, built, stored in with_problems(home, records):
        yield scored(record, *built, treatment=stored.summary.trial)


def with_problems(
    home: Home, records: Sequence[Record]
) -> Iterator[tuple[Record, tuple[Template, Problem], StoredStudy]]:
    """Each record with the problem that it was decided with, and that problem's study."""

    @cache
    def source(run_id: int) -> tuple[StoredStudy, Trained]:
        return get_study(home, get_run(home, run_id).study_id), Trained.from_bytes(read_policy(home, run_id))

    built = {}
    for record in records:
        (stored, trained), setup = source(record.line.run), record.setup
        if (key := (record.line.run, repr(setup))) not in built:
            template = stored.study.problem.changed({**trained.key.setting, **setup["changes"]})
            columns = {name: tuple(bound) for name, bound in setup["columns"].items()}
            needs = Setup(tuple(setup["items"]), columns, trained.learned, stored.files, stored.study.data)
            built[key] = template, template.build(needs)
        yield record, built[key], stored


def track_record(home: Home, name: str) -> TrackRecord:
    plan = get_plan(home, name)
    stored, lines = get_study(home, plan.run.study_id), _scored_lines(home, plan)
    baseline = method_names(stored.study.methods)[stored.study.methods[0].label]
    record = TrackRecord(plan.name, with_sold_out_hidden(lines), stored.summary.maximise, baseline)
    record = against_holdout(record) if stored.summary.trial else against_baseline(record)
    return replace(record, warnings=[*record.warnings, *alarms(home, plan, stored, lines)])


def _scored_lines(home: Home, plan: Plan) -> list[Line]:
    """The record's lines. Any that has figures but no `reach` is scored again, once."""

    def lacking(lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if line.best is not None and line.reach is None]

    if not lacking(lines := read_lines(home, plan)):
        return lines
    with home.lock_plan(plan.id):
        records = read_records(home, plan, lacking(read_lines(home, plan)))
        write_records(home, plan, list(rescored(home, records)))
    return read_lines(home, plan)


def alarms(home: Home, plan: Plan, stored: StoredStudy, lines: Sequence[Line]) -> Iterator[Notice]:
    """A retraining that waits. Drift and broken promises, in what the run in use has decided since it took over."""
    yield from plan.notices
    if not (own := list(takewhile(lambda line: line.run == plan.run.id, reversed(lines)))[::-1]):
        return
    usual = usual_inputs(home, plan, stored)
    yield from usual.warnings(own, watched_titles(stored.study.data, stored.study.problem))
    scenarios = Trained.from_bytes(read_policy(home, plan.run.id)).scenarios
    if test := read_outcomes(home, plan.run.refit_of or plan.run.id, scenarios):
        rows = stored.study.data.cohort_size or usual.unit_rows
        if stored.summary.trial:
            yield from promise.effect_below_promise(own, test, rows)
        else:
            yield from promise.regret_above_promise(own, test, rows, 1 if stored.summary.maximise else -1)
