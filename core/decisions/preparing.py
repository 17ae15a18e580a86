"""Reading and checking the new rows of a request, and predicting their unknowns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from core.data.checks.unused_keys import overruled_options
from core.data.dataset import Dataset
from core.data.external_predictions import NEW_PREDICTIONS
from core.data.instances import Instances
from core.data.parts import Part
from core.data.reading import study_history
from core.data.resting import short_of_people
from core.data.task import DivergenceError
from core.decisions.changed_stakes import as_scenarios, stakes_changed
from core.decisions.lost_inputs import refuse_lost_inputs
from core.decisions.new_rows import refuse_renamed_groups, with_limits_of, without_items
from core.decisions.request import DecisionRequest, with_group_numbers
from core.decisions.study_rows import StudyRows
from core.decisions.wild_cells import refuse_wild_cells
from core.errors import InputError, Key, Location, Notice, suggestion
from core.history.inputs.unseen_items import seen_items
from core.history.new_files import for_new_file, lead, reading_keys
from core.history.request import Ahead
from core.options import limits
from core.options.validation import explained
from core.predictors.policy import Policy
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem
from core.problems.template import Template
from core.rows.new_file import new_table
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.runs.score import assumed, decisions_of
from core.runs.trained import TrainedRun
from core.study.schema import Study
from core.tables import Files
from core.tables.guessed_encoding import guessed_encoding


@dataclass(frozen=True)
class PreparedRequest:
    """A request whose rows have been read, checked and predicted: all that a run needs to decide on them."""

    request: DecisionRequest
    rows: Rows  # the file, as it was given
    dataset: Dataset
    part: Part
    instances: Instances
    to_decide: Instances  # the same, with any state that the decisions start from: see `Kind.with_state`
    study_rows: StudyRows
    with_past: Callable[[int], Dataset]  # reads a history again, with rows for so many earlier periods
    problem: Problem
    trained: TrainedRun
    policy: Policy
    scenarios: int | None
    forecast: Parameters  # the predictions as they are
    predicted: Parameters  # moved into their domain
    changes: Mapping[str, Any]  # to the problem
    reading: Mapping[str, Any]  # the changes that say how to read the file
    warnings: list[Notice]

    def decide(self) -> Decisions:
        return decisions_of(
            self.problem, self.policy, self.to_decide, self.scenarios, buffer=self.request.buffer
        )


def prepare_request(study: Study, files: Files, policy: bytes, request: DecisionRequest) -> PreparedRequest:
    """Read and check a request's rows, and predict their unknowns with a run's stored `policy`.

    `files` are the study's own. They are read only if the new rows have to be compared with them or continue them.
    """
    trained, stated, skip = TrainedRun.from_bytes(policy), request.changes, request.skip
    changes = {key: value for key, value in stated.items() if key not in reading_keys(study.data)}
    changes = with_group_numbers(changes, study.problem)
    data = for_new_file(study.data, stated)
    template = _changed(study.problem, {**trained.key.setting, **changes})
    if request.buffer and not template.display.service:
        raise InputError(
            f"A buffer raises the demand to plan for, and '{template.name}' serves no demand. Leave it out.",
            code="not_applicable",
        )
    count = _scenario_count(trained, request.scenarios)
    ahead = _ahead(study, files, request)

    given = Rows.of(new_table(request.files, request.file, study.data, request.dialect))
    own_files = _with_predictions(_with_flags(files, template, request), study, trained, request)
    to_read = ReadRequest(
        given, data, template, own_files, trained_items=trained.items, seen_items=seen_items(trained.encoder)
    )
    dataset = Dataset.of_new_rows(to_read, trained.kinds, ahead)
    template, whole = dataset.template, dataset.to_decide()
    part = without_items(dataset, whole, skip) if skip else whole
    hindsight = [key for key, mark in template.parameters().items() if mark.hindsight]
    known = dataset.known(template, hindsight)
    instances = dataset.instances(part, known, dataset.features(part, trained.encoder), changes)
    if skip:
        instances = with_limits_of(instances, known.of(whole, data.population, changes), whole.names)

    problem, restored = template.build(dataset.setup(template, trained.learned)), trained.policy(study)
    study_rows = StudyRows(study, files, trained)
    refuse_lost_inputs(dataset, part.rows, restored, study_rows)
    refuse_renamed_groups(template, instances.known, study_rows, given.file())
    about_costs = []
    if stakes_changed(dataset, part, instances.known, changes, study_rows):
        about_costs = [_new_costs(template, changes, trained.key.label)]
        if template.follows_new_costs:
            restored, count = as_scenarios(restored, dataset, study_rows)
    refuse_wild_cells(dataset, instances.features, restored, study_rows)
    try:
        predicted = assumed(problem, restored, instances, None)
    except DivergenceError:
        raise InputError(
            Location(given.file()),
            " has inputs so large that the predictions are not numbers.",
            code="bad_value",
        ) from None
    warnings = [
        *guessed_encoding(given.anchor.table),
        *overruled_options(given, request.dialect),
        *dataset.notices,
        *dataset.surprises(trained.encoder, part.rows),
        *problem.check(predicted, list(part.names)),
        *short_of_people(instances.known),
        *about_costs,
    ]
    # Do not warn that the limit never binds. On a single day that is normal, and a scenario may still reach it.
    if count is not None or (ahead and template.limit not in changes):
        warnings = [notice for notice in warnings if notice.code != "limit_never_binds"]
    reading = {key: value for key, value in stated.items() if key in reading_keys(study.data)}
    return PreparedRequest(
        request=request,
        rows=given,
        dataset=dataset,
        part=part,
        instances=instances,
        to_decide=instances,
        study_rows=study_rows,
        with_past=lambda past: Dataset.of_new_rows(
            to_read, trained.kinds, ahead and replace(ahead, past=past)
        ),
        problem=problem,
        trained=trained,
        policy=restored,
        scenarios=count,
        forecast=instances.assume(restored.predict(instances.features)),
        predicted=predicted,
        changes=changes,
        reading=reading,
        warnings=warnings,
    )


def _with_flags(files: Files, template: Template, request: DecisionRequest) -> Files:
    """Return the study's files, with the request's newer flags of what was in stock in place of its own."""
    if request.in_stock is None:
        return files
    if template.flags_file is None:
        raise InputError(
            "--in-stock: this run's study has no file of flags to replace. Leave it out.",
            code="not_applicable",
        )
    return files.with_file(template.flags_file, request.files.read(request.in_stock))


def _with_predictions(files: Files, study: Study, trained: TrainedRun, request: DecisionRequest) -> Files:
    """Return the study's files with the request's predictions. A run that scored a user's own needs them."""
    if request.predictions is None:
        if trained.method(study).needs_predictions:
            raise InputError(
                "This run scored predictions that were made elsewhere, so it needs them for the new rows too. "
                "Give them to `dflboard decide` with --predictions FILE.",
                code="not_applicable",
            )
        return files
    if not any(method.needs_predictions for method in study.methods):  # a plan's baseline may need them
        raise InputError("--predictions: this run makes its own. Leave it out.", code="not_applicable")
    return files.with_file(NEW_PREDICTIONS, request.files.read(request.predictions))


def _new_costs(template: Template, changes: Mapping[str, Any], label: str) -> Notice:
    """Return a warning that the costs of too much and too little differ from those that the run was tested with.

    If the request itself sets them and the run cannot adapt, refuse it instead.
    """
    said = f"The costs of error are not those that “{label}” was tested with"
    advice = "If the change lasts, copy the study with the new costs."
    if template.follows_new_costs:
        return Notice(
            "stakes_changed",
            f"{said}, so these decisions weigh the new costs over its recent errors. {advice}",
        )
    if not changes.keys().isdisjoint(template.stakes):
        raise InputError(
            f"{said}, and it cannot follow them. Copy the study with the new costs, or plan for more or less demand "
            "with --buffer.",
            code="not_applicable",
        )
    return Notice("stakes_changed", f"{said}, so its margins may no longer suit every item. {advice}")


def _changed(template: Template, changes: Mapping[str, Any]) -> Template:
    open_keys = [key for key in type(template).model_fields if key not in ("predict", *template.predict)]
    for key in changes:
        if key not in open_keys:
            raise InputError(
                f"'{key}' is not a known number of this problem. {suggestion(key, open_keys)}",
                code="unknown_name",
            )
    with explained():
        return template.changed(changes)


def _scenario_count(trained: TrainedRun, asked: int | None) -> int | None:
    if asked is None:
        return trained.scenarios
    if trained.scenarios is None:
        raise InputError(
            f"'{trained.key.label}' decides on one prediction, so it takes no number of scenarios.",
            code="not_applicable",
        )
    limits.SCENARIOS.check(asked, f"{asked:,} scenarios")
    return asked


def _ahead(study: Study, files: Files, request: DecisionRequest) -> Ahead | None:
    asked, date = request.next_periods, request.date
    if not (most := lead(study.data)):
        if asked is not None or date is not None:
            raise InputError(
                "Only a study of a history can decide the next periods. Give it the new rows instead.",
                code="not_applicable",
            )
        return None
    if asked is not None and asked > most:
        raise InputError(
            f"This run decides at most {most} ahead, so it cannot decide the next {asked}. "
            "To look further, train a study with a greater ",
            Key("lead"),
            ".",
            code="bad_option",
        )
    return Ahead(
        asked or 1,
        date,
        partial(study_history, files, study.data, study.split, study.problem),
        request.planned,
    )
