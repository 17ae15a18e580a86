"""Decisions for new rows as a table, with their ranks, reasons and warnings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import owners
from core.decisions.columns import Columns, tidied
from core.decisions.groups import group_shares
from core.decisions.kinds.kind import Kind
from core.decisions.kinds.registry import kind_of
from core.decisions.new_rows import Origin
from core.decisions.preparing import PreparedRequest, prepare_request
from core.decisions.ranges.columns import Ranges
from core.decisions.reasons import Reasons, explained_outputs
from core.decisions.request import DecisionRequest
from core.errors import Notice
from core.problems.batch import Decisions, Parameters
from core.study.schema import Study
from core.tables import Files


@dataclass(frozen=True)
class DecisionTable:
    """The answer to a request: a row for each decision, and what a front end may show beside the rows."""

    kind: Kind
    table: pd.DataFrame  # `Columns.table`, which is what the command prints
    prediction: pd.Series | None  # row by row with `table`: its main column of predictions
    known: pd.DataFrame  # likewise: the known parameters that have a value for each item
    ranks: pd.DataFrame  # likewise, for choices: rank, and from_cut if they go by a priority
    reasons: Reasons  # likewise: reason_1 to reason_3
    ranges: Ranges  # likewise: an accurate forecast and its 80% range
    origin: Origin  # likewise: the rows of the new file, from which columns can be copied
    numbered: bool  # whether the file's rows have no key, and so are named 1, 2, 3 and so on
    past: pd.DataFrame | None  # for a history: date, item, value (NaN in the periods decided)
    planned: list[pd.DataFrame]  # `Dataset.planned_values`
    periods: pd.DataFrame | None  # `Columns.periods`, for a schedule
    groups: pd.DataFrame | None  # `group_shares`, where the items have groups
    warnings: list[Notice]
    instances: int  # how many were decided
    gap: float  # the largest relative gap of any solve: 0 if all are proven optimal


def decide(study: Study, files: Files, policy: bytes, request: DecisionRequest) -> DecisionTable:
    """Decide on a request's rows with a run's stored `policy`, and return the decisions as a table.

    `files` are the study's own.
    """
    prepared = kind_of(study.problem).with_state(prepare_request(study, files, policy, request))
    return tabulate(prepared, prepared.decide())


def tabulate(prepared: PreparedRequest, decisions: Decisions) -> DecisionTable:
    """Lay out decisions for a request's rows. They may be a run's own, or come from a plan's record."""
    dataset, instances, trained = prepared.dataset, prepared.instances, prepared.trained
    kind = kind_of(dataset.template, tidied(decisions.values))
    columns = Columns(kind, dataset, prepared.part, prepared.problem, decisions, prepared.forecast)
    table = columns.table()
    prediction = next((table[name] for name in columns.predictions), None)
    outputs = explained_outputs(columns, kind.explained_unknown(prepared.to_decide.unknowns))
    reasons = Reasons(prepared.policy, dataset, trained.encoder, prepared.to_decide, columns.items, outputs)
    rows = owners(decisions.offsets) if dataset.layout.items_in_columns else columns.items
    return DecisionTable(
        kind=kind,
        table=table,
        prediction=prediction,
        known=columns.parameters(instances.known),
        ranks=_ranks(columns, prediction, prepared.predicted),
        reasons=reasons,
        ranges=Ranges(prepared, columns),
        origin=Origin.of(dataset, np.append(prepared.part.rows, -1)[rows]),
        numbered=not dataset.keys.complete,
        past=dataset.recent_targets(),
        planned=dataset.planned_values(),
        periods=columns.periods(),
        groups=group_shares(kind, instances.known, decisions.values),
        warnings=[*prepared.warnings, *_warnings(prepared, decisions, reasons)],
        instances=len(instances),
        gap=float(decisions.gap.max()),
    )


def _ranks(columns: Columns, prediction: pd.Series | None, predicted: Parameters) -> pd.DataFrame:
    """Return each item's rank in its instance, as `Kind.ranks` gives it, row by row with the decisions.

    The table has no columns if items have no order or no prediction, or the problem names its own variables.
    """
    problem, values, ranks = columns.problem, tidied(columns.decisions.values), None
    if prediction is not None and problem.variables() is None:
        ranks = columns.kind.ranks(problem, values, prediction.to_numpy(), predicted)
    return pd.DataFrame(index=pd.RangeIndex(len(values))) if ranks is None else ranks


def _warnings(prepared: PreparedRequest, decisions: Decisions, reasons: Reasons) -> Iterator[Notice]:
    if decisions.fell_back.any():
        yield Notice(
            "fell_back",
            f"The predictions left no solution in {decisions.fell_back.sum():,} instances. "
            "They get the decision for the training mean.",
        )
    if prepared.request.explain and not reasons.exist:
        label = prepared.trained.key.label
        yield Notice(
            "no_reasons", f"“{label}” gives no reasons here: no input adds to a prediction for these rows."
        )
