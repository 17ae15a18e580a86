"""What a recorded decision achieved, beside the baseline's and the best in hindsight."""

from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError, Key
from core.plans.follow_up import LEAST_KNOWN, favoured_groups
from core.plans.record import Record
from core.plans.sold_out import reach_of
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem
from core.problems.template import Template


def scored_in_hindsight(record: Record, template: Template, problem: Problem) -> Record:
    """Return the record with what the plan, the baseline and the best decision in hindsight achieved.

    It is unchanged if too few of its outcomes are known.
    """
    if (truth := truth_of(record, template)) is None:
        return record
    known = record.known
    problem.check_truth(truth, [record.line.instance])

    plan = _decisions(record.decision, known)
    baseline = None if record.baseline is None else _decisions(record.baseline, known)

    def objective(decisions: Decisions) -> float:
        return float(problem.outcome(decisions, truth).objective[0]) + 0.0  # never -0

    is_partial = record.baseline is not None and not known.all()
    line = replace(
        record.line,
        achieved=objective(plan),
        baseline=None if baseline is None else objective(baseline),
        best=objective(problem.solve(truth)),
        reach=reach_of(
            problem, plan, baseline, truth, 0.0 if record.returned is None else record.returned[known]
        ),
        groups=favoured_groups(record.decision, np.asarray(record.baseline), known) if is_partial else {},
    )
    return replace(record, line=line)


def truth_of(record: Record, template: Template) -> Parameters | None:
    """Return a list's parameters with their true values, or None if too few outcomes are known to score it."""
    known = record.known
    if not (known.all() or (template.separable and _droppable(record) and known.mean() >= LEAST_KNOWN)):
        return None
    _check_bounds(record, template)
    return _truth(record, known)


def _decisions(values: Floats, known: Bools) -> Decisions:
    """Return one instance's decisions, without the rows whose outcome is not known."""
    values = values if known.all() else values[known]
    return Decisions.optimal(values, np.array([0, len(values)]))


def _check_bounds(record: Record, template: Template) -> None:
    """Refuse outcomes outside their parameter's bounds, such as a negative demand.

    They are not checked when the file is read, since several of a history's rows may add up to one outcome.
    """
    for name, values in record.outcomes.items():
        mark = template.parameters()[name]
        for row, column in np.argwhere((values < mark.least) | (values > mark.most))[:1]:
            raise InputError(
                f"The outcome of '{record.keys[row]}' is {values[row, column]:g}, which ",
                Key(name),
                " cannot be.",
                code="bad_value",
            )


def _droppable(record: Record) -> bool:
    """Whether rows with no outcome can be dropped: each row is one item, and all outcomes are per item."""
    is_item = record.forecast.sizes[0] == len(record.keys)
    return is_item and all(name in record.forecast.per_item for name in record.outcomes)


def _truth(record: Record, known: Bools) -> Parameters:
    """Return a list's parameters with their true values, without the rows whose outcome is not known."""
    forecast = record.forecast
    truth = forecast.changed(
        **{
            name: (values if name in forecast.per_item else values.mean(axis=0)).reshape(forecast[name].shape)
            for name, values in record.outcomes.items()
        }
    )
    if known.all():
        return truth
    per_item = {name: values[known] for name, values in truth.per_item.items()}
    return replace(truth, offsets=np.array([0, known.sum()]), per_item=per_item)
