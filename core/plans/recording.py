"""Turning a run's decisions into the records that a plan keeps of them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np

from core.arrays import Ints
from core.data.instances import Instances
from core.decisions.preparing import PreparedRequest
from core.history.table.suspects import suspect_cells
from core.plans import identity
from core.plans.drift import UsualInputs
from core.plans.record import Line, Record
from core.problems.batch import Decisions
from core.problems.binding import is_number
from core.problems.template import Template
from core.runs.score import decisions_of
from core.runs.trained import TrainedRun
from core.study.schema import Study


def baseline_decisions(
    prepared: PreparedRequest, instances: Instances, study: Study, baseline: TrainedRun
) -> Decisions:
    """Return what the baseline's run would decide for the same instances, under the same limits."""
    instances = replace(instances, features=prepared.dataset.features(prepared.part, baseline.encoder))
    return decisions_of(prepared.problem, baseline.policy(study), instances, baseline.scenarios)


def records_of(
    prepared: PreparedRequest,
    decisions: Decisions,
    baseline: Decisions | None,
    *,
    problem: Template,
    run: int,
    now: datetime,
    usual: UsualInputs,
    choices: Mapping[str, Any],
) -> Iterator[Record]:
    """Yield a `Record` of each instance's decisions, with no holdout and no outcomes yet.

    `problem` is the study's own, before the request's changes. If no column names the instances, `Line.key` is left
    empty for `ListNamer` to fill.
    """
    dataset, part, layout = prepared.dataset, prepared.part, prepared.dataset.layout
    prints: Ints = np.zeros(len(part.rows), np.int64)
    if not dataset.history:
        prints = identity.fingerprints(layout.rows.take(part.rows), dataset.kinds)
    keys = identity.row_keys(dataset.keys.of_rows(part.rows), prints, complete=dataset.keys.complete)
    whole_rows = identity.whole_rows(keys, prints)
    instance_keys = dataset.keys.of_instances(part.first_rows, part.names)
    pasts = _pasts(prepared) ^ whole_rows if dataset.history else None
    names = None if layout.item_names is None else layout.item_names[part.rows]
    readings, needs = usual.readings(dataset, part.rows, part.offsets), dataset.setup(dataset.template, {})
    totals = usual.totals(dataset, part.rows, part.offsets)
    suspects = suspect_cells(dataset.history) if dataset.history else {}
    setup = {
        "changes": prepared.changes,
        "reading": prepared.reading,
        "items": needs.items,
        "columns": needs.columns,
    }
    units = np.searchsorted(layout.offsets, part.first_rows, side="right") - 1

    for number, (start, end) in enumerate(pairwise(part.offsets.tolist())):
        line = Line(
            key="" if instance_keys is None else instance_keys[number],
            instance=part.names[number],
            run=run,
            decided=now.isoformat(timespec="seconds"),
            time=None if layout.times is None else int(layout.times[units[number]]),
            digest=identity.digest(whole_rows[start:end]),
            rows=end - start,
            changed=_is_changed(prepared, problem, end - start),
            inputs=readings[number],
            input_totals=totals[number],
            suspects=suspects,
            choices=choices,
            past="" if pasts is None else identity.digest(pasts[start:end]),
        )
        yield Record(
            line,
            keys[start:end],
            layout.items if names is None else names[start:end].tolist(),
            prints[start:end],
            setup,
            prepared.forecast.take([number]),
            decisions.take([number]).values,
            None if baseline is None else baseline.take([number]).values,
            held_out=np.zeros(end - start, bool),
        )


def choices_of(prepared: PreparedRequest, problem: Template) -> dict[str, Any]:
    """Return, by name, what the user set for this request: changes to the problem, scenarios, buffer, pilot and skip.

    `skip` is the number of items left out. A change to the value that the run was tested with is omitted, unless it
    sets the problem's limit.
    """
    tested = problem.changed(prepared.trained.key.setting)
    changes = {
        key: one
        for key, one in prepared.changes.items()
        if key == tested.limit or one != getattr(tested, key)
    }
    others = {
        "scenarios": prepared.request.scenarios,
        "buffer": prepared.request.buffer,
        "pilot": prepared.request.pilot,
        "skip": len(prepared.request.skip),
    }
    return changes | {key: one for key, one in others.items() if one}


def _pasts(prepared: PreparedRequest) -> Ints:
    """(rows,) Hash the inputs of each row to decide, so that a change in the history behind them shows."""
    inputs, rows = sorted(prepared.dataset.inputs, key=lambda one: one.name), prepared.part.rows
    return identity.hashed_inputs((one.take(rows) for one in inputs), len(rows))


def _is_changed(prepared: PreparedRequest, problem: Template, rows: int) -> bool:
    """Whether the request changes a number of the problem that the study tested.

    A limit that only grows or shrinks in proportion to the list is no change.
    """
    tested, population = problem.changed(prepared.trained.key.setting), prepared.dataset.data.population
    for key, value in prepared.changes.items():
        if key == tested.limit and population and is_number(value):
            if not math.isclose(value, getattr(tested, key) * rows / population, rel_tol=0.1):
                return True
        elif value != getattr(tested, key):
            return True
    return False
