"""A plan's lists as tables: their versions, and one list's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.arrays import Arrays
from core.decisions import headers
from core.decisions.columns import tidied
from core.decisions.kinds.kind import Kind
from core.decisions.kinds.registry import kind_of
from core.errors import InputError, suggestion
from core.options.names import folded
from core.plans.lists import by_list, standing
from core.plans.record import Line, Record
from core.plans.reviewing import with_problems
from core.plans.store import PlanStore
from core.problems.binding import PerGroup, is_number
from core.problems.problem import Problem
from core.problems.template import Template
from core.tables.dates import parse_dates

_COLUMNS = (
    "version",
    "decided",
    "superseded",
    "withdrawn",
    "former_names",
    "run",
    "rows",
    "known",
    "holdout",
    "choices",
)


@dataclass(frozen=True)
class RecordedList:
    """A list as it is read back from the record, without the file that it was decided from."""

    lines: Sequence[Line]  # its parts, or one version
    table: pd.DataFrame  # see `decisions_table`
    kind: Kind
    numbers: Sequence[dict[str, Any]]  # for each line: the known numbers that it was decided under


def recorded_decisions(plan: PlanStore, list_name: str, version: int | None = None) -> pd.DataFrame:
    """Return a recorded list as it stands, or one `version` of it, with a row per decision.

    A withdrawn list is refused, unless a version is asked for.
    """
    versions = find_list(plan, list_name)
    if version is not None:
        return read_list(plan, [_version(versions, version)]).table
    if (parts := standing(versions))[-1].withdrawn:  # a script that fetches the list must not act on it
        raise InputError(
            f"The list '{parts[-1].instance}' was withdrawn. To read it, ask for its version {parts[-1].version}.",
            code="wrong_state",
        )
    return read_list(plan, parts).table


def read_list(plan: PlanStore, lines: Sequence[Line]) -> RecordedList:
    """Read some versions of one list, and join them into one table."""
    parts = list(with_problems(plan, [plan.read(line) for line in lines]))
    tables = [decisions_table(record, template, problem) for record, template, problem, _ in parts]
    kind = kind_of(parts[-1][1], tidied(np.concatenate([record.decision for record, *_ in parts])))
    numbers = [_known_numbers(record, template) for record, template, *_ in parts]
    return RecordedList(lines, pd.concat(tables, ignore_index=True), kind, numbers)


def _known_numbers(record: Record, template: Template) -> dict[str, Any]:
    """Return, by name, the problem's fixed numbers that a list was decided under, such as its budget and quotas.

    A limit that grows with the list has the value that this list got.
    """
    stated = {name: getattr(template, name) for name in template.parameters()}
    if template.limit and template.limit in record.forecast.per_instance:
        scaled = record.forecast[template.limit].ravel()
        stated[template.limit] = float(scaled[0]) if scaled.size == 1 and np.isfinite(scaled[0]) else None
    per_group = {name: getattr(template, name) for name in template.marked(PerGroup)}
    return {name: one for name, one in stated.items() if is_number(one)} | {
        name: one for name, one in per_group.items() if one
    }


def _as_recorded(name: str, versions: Sequence[Line], plan: PlanStore) -> str:
    """Return the key of the recorded list for the date `name`, however that date is written.

    `name` is returned as it is if it is a list's own name, or is not clearly the date of exactly one list.
    """
    readings = parse_dates(pa.array([name.strip()], pa.large_string()))
    if not readings.valid[0] or any(folded(line.instance) == folded(name) for line in versions):
        return name
    time = np.nanmax(list(readings.values()))
    if readings.ambiguous[0]:
        data = plan.stored.study.data
        if (order := plan.stored.files.table(data.features, data).date_order) is None:
            return name
        time = readings[order][0]
    keys = {line.key for line in versions if line.time == time}
    return keys.pop() if len(keys) == 1 else name


def described(versions: Sequence[Line]) -> list[dict[str, Any]]:
    """Return a dict to print for each version of a list: its `_COLUMNS`, and as "instance" the list's name now."""
    return [
        {"instance": own[-1].instance} | {key: getattr(line, key) for key in _COLUMNS}
        for own in by_list(versions).values()
        for line in own
    ]


def find_list(plan: PlanStore, name: str) -> list[Line]:
    """Return all the versions of the list that has this name or date."""
    versions = plan.versions()
    lists, wanted = by_list(versions), folded(_as_recorded(name, versions, plan))
    names = {folded(own[-1].instance): own for own in lists.values()}
    if (own := names.get(wanted) or lists.get(wanted)) is None:
        latest = [own[-1].instance for own in reversed(lists.values())]
        advice = suggestion(name, latest) if latest else "It has decided nothing yet."
        raise InputError(f"The plan has no list '{name}'. {advice}", code="not_found")
    return own


def _version(versions: Sequence[Line], number: int) -> Line:
    if not 1 <= number <= len(versions):
        raise InputError(
            f"The list '{versions[-1].instance}' has no version {number}. Its latest is {len(versions)}.",
            code="not_found",
        )
    return versions[number - 1]


def decisions_table(record: Record, template: Template, problem: Problem) -> pd.DataFrame:
    """Return a recorded list as a table, with a row per decision. Those who were held out get the decision 0.

    It has the instance, item, decision and prediction. Where they apply, it also has `holdout`, the `baseline`'s
    decision, and outcome_<parameter>.
    """
    line, variables = record.line, problem.variables()
    given = tidied(record.given)
    kind = kind_of(template, given)
    table: dict[str, Any] = {
        "instance": line.instance,
        "item": variables or record.items,
        **kind.columns(given),
        **kind.state_columns(given, record.forecast),
    }
    for name in template.predict if variables is None else ():
        held = record.forecast[name]
        if (prediction := held if held.ndim == 1 else kind.applicable(held, given)) is not None:
            table[headers.predicted(name)] = np.broadcast_to(prediction, len(given))
    table |= record.lots
    if record.baseline is not None:
        table["baseline"] = kind.columns(tidied(record.baseline))[kind.main_column]
    return pd.DataFrame(table | _outcomes(record) if variables is None else table)


def _outcomes(record: Record) -> Arrays:
    """Return the record's outcomes as columns, if they have one number for each item."""
    count = len(record.decision)
    return {headers.outcome(name): one.ravel() for name, one in record.outcomes.items() if one.size == count}
