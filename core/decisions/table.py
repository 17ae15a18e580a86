"""Decisions for new rows as a table, with their ranks, reasons and warnings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import owners
from core.decisions.columns import decided_items, decision_table, item_table, period_table
from core.decisions.new_rows import Origin
from core.decisions.preparing import PreparedRequest, prepare_request
from core.decisions.reasons import Reasons, explained_outputs, ranks_of
from core.errors import Notice
from core.evaluation.groups import group_shares
from core.problems.batch import Decisions
from core.study.schema import Study
from core.tables import Files


@dataclass(frozen=True)
class DecisionTable:
    table: pd.DataFrame  # instance, item, decision, predicted_<parameter>, key_<column>
    known: pd.DataFrame  # row by row with `table`: the known parameters that differ between items
    ranks: pd.DataFrame  # likewise, for choices: rank, and from_cut if they go by a priority
    reasons: Reasons  # likewise: reason_1 to reason_3
    origin: Origin  # likewise: the rows of the new file, from which columns can be copied
    numbered: bool  # whether the file's rows have no key, and so are named 1, 2, 3 and so on
    past: pd.DataFrame | None  # for a history: date, item, value (NaN in the periods decided)
    groups: pd.DataFrame | None  # `group_shares`, where the items have groups
    warnings: list[Notice]
    gap: float  # the largest relative gap of any solve: 0 if all are proven optimal
    periods: pd.DataFrame | None = None  # `period_table`, for a schedule


def decide(
    study: Study, files: Files, policy: bytes, new: Files, name: str, *, explain: bool = False, **options: Any
) -> DecisionTable:
    """The arguments are those of `prepare_request`. With `explain`, the decisions come with their reasons."""
    prepared = prepare_request(study, files, policy, new, name, **options)
    return tabulate(prepared, prepared.decide(), explain=explain)


def tabulate(prepared: PreparedRequest, decisions: Decisions, *, explain: bool = False) -> DecisionTable:
    dataset, part, instances, problem = prepared.dataset, prepared.part, prepared.instances, prepared.problem
    layout, template, trained, forecast = (
        dataset.layout,
        dataset.template,
        prepared.trained,
        prepared.forecast,
    )
    warnings = list(prepared.warnings)
    if decisions.fell_back.any():
        message = (
            f"The predictions left no solution in {decisions.fell_back.sum():,} instances. "
            "They get the decision for the training mean."
        )
        warnings.append(Notice("fell_back", message))
    table = decision_table(dataset, part, problem, decisions, forecast)
    items = decided_items(dataset, part, problem)
    rows = owners(decisions.offsets) if layout.items_in_columns else items
    outputs = explained_outputs(instances, items, forecast, decisions.values)
    reasons = Reasons(prepared.policy, dataset, trained.encoder, instances, items, outputs)
    if explain and not reasons.exist:
        message = (
            f"“{trained.key.label}” gives no reasons here: no input adds to a prediction for these rows."
        )
        warnings.append(Notice("no_reasons", message))
    return DecisionTable(
        table=table,
        known=item_table(template, instances.known, decisions)
        if problem.variables() is None
        else pd.DataFrame(index=table.index),
        ranks=ranks_of(template.display, problem, table, prepared.predicted),
        reasons=reasons,
        origin=Origin.of(dataset, np.append(part.rows, -1)[rows]),
        numbered=not dataset.keys.complete,
        past=dataset.recent_targets(),
        groups=group_shares(template, instances.known, decisions.values),
        warnings=warnings,
        gap=float(decisions.gap.max()),
        periods=period_table(dataset, part, problem, decisions, forecast),
    )
