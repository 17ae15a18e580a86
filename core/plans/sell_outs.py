"""Finding where a plan's own orders sold out, so that retraining does not take those sales for the demand."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.demand import sell_out_keys
from core.data.roles import outcome_columns
from core.errors import InputError, Notice, counted
from core.plans import identity
from core.plans.record import Line, Record
from core.plans.reviewing import take_outcomes, with_problems
from core.plans.sold_out import are_at_ceiling, with_sold_out_hidden
from core.plans.store import PlanStore
from core.problems.batch import Decisions
from core.problems.problem import Problem
from core.rows.censoring import read_sell_outs
from core.rows.joining import join_targets
from core.rows.keys import folded
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.runs.prepare import PreparedStudy, prepare
from core.study.schema import Study
from core.tables import Files

FILE = "sold out.parquet"


def can_sell_out(plan: PlanStore, lines: Sequence[Line]) -> bool:
    """Whether the last of these lists holds orders or the like, which cap the sales and so can hide the true demand."""
    latest = with_problems(plan, plan.records(lines[-1:]))
    return any(_ceilings(record, problem) for record, _, problem, _ in latest)


def find_sell_outs(plan: PlanStore, lines: Sequence[Line], request: ReadRequest) -> pd.DataFrame:
    """Return a table of the orders in these lists that sold out: each one's row `key`, outcome `column` and `sales`.

    The outcomes in the request's file count too, but are not stored.
    """
    versions, updated = plan.in_force(lines), {}
    with suppress(InputError):  # the file has none of their rows
        updated = {one.line.id: one for one in take_outcomes(plan, request, versions, plan.read)[0]}
    versions = [updated[line.id].line if line.id in updated else line for line in versions]
    judged = zip(versions, with_sold_out_hidden(versions), strict=True)
    sold_out = [updated.get(line.id) or plan.read(line) for line, shown in judged if shown.sold_out]
    cells = [cell for one, _, problem, _ in with_problems(plan, sold_out) for cell in _cells(one, problem)]
    return pd.DataFrame(cells, columns=["key", "column", "sales"])


def with_sell_outs(study: Study, files: Files, sell_outs: pd.DataFrame) -> tuple[Study, Files]:
    """Return the study and its files with this table of sell-outs, in place of any that it had."""
    data = study.data.model_copy(update={"sold_out": FILE if len(sell_outs) else None})
    return study.model_copy(update={"data": data}), files.with_file(FILE, sell_outs)


def corrected_for_sell_outs(plan: PlanStore, new: PreparedStudy) -> PreparedStudy:
    """Return a retraining's study, set to learn from estimates of demand on the rows where the plan sold out.

    It also gets a warning that says so. If nothing sold out, it is unchanged.
    """
    study, dataset, lines = new.study, new.dataset, plan.lines()
    if not can_sell_out(plan, lines):
        return new
    found = find_sell_outs(plan, lines, _outcomes_in(study, dataset.files))
    keys = folded(sell_out_keys(dataset))
    if not dataset.keys.complete:
        found["key"] = found["key"].map(pd.Series(keys, folded(_recorded_keys(dataset))))
    elif (earlier := read_sell_outs(plan.stored.files, plan.stored.study.data)) is not None:
        # The run may have been adopted from another plan's retraining.
        own = folded(np.concatenate([record.keys for record in plan.records(lines)]))
        found = pd.concat([earlier[~earlier["key"].isin(own)], found], ignore_index=True)
    if (found := found[found["key"].isin(keys)].reset_index(drop=True)).empty:
        return new

    corrected = prepare(*with_sell_outs(study, dataset.files, found))
    is_listed = pd.Index(keys).isin(found["key"])
    tests = (
        np.logical_or.reduceat(is_listed[fold.test.rows], fold.test.offsets[:-1]) for fold in corrected.folds
    )
    message = (
        f"The plan sold out in {counted(len(found), 'case')} of {dataset.layout.rows.file()}. More may have been "
        "wanted there, so it learns from estimates of that demand, and not from those sales."
    )
    corrected = replace(corrected, sold_out=int(sum(map(np.sum, tests))))
    corrected.warnings.append(Notice("demand_estimated", message))
    return corrected


def _outcomes_in(study: Study, files: Files) -> ReadRequest:
    data = study.data
    rows = Rows.of(features := files.table(data.features, data))
    if data.targets:
        targets, outcomes = files.table(data.targets, data), list(outcome_columns(study.problem))
        rows = join_targets(features, targets, data.instance, data.item, outcomes)
    return ReadRequest(rows, data, study.problem, files, strict=False)


def _recorded_keys(dataset: Dataset) -> np.ndarray:
    """(rows,) Return each row's key as a plan records it when the file's keys repeat: with a hash of its inputs."""
    rows = dataset.layout.rows
    prints = identity.fingerprints(rows, dataset.kinds)
    return identity.row_keys(dataset.keys.of_rows(np.arange(len(rows))), prints, complete=False)


def _ceilings(record: Record, problem: Problem) -> dict[str, np.ndarray]:
    decisions = Decisions.optimal(record.decision, np.array([0, len(record.decision)]))
    return dict(problem.ceilings(decisions, record.forecast))


def _cells(record: Record, problem: Problem) -> Iterator[tuple[str, int, float]]:
    """Yield (row key, index of the outcome's column, sales) for each outcome in a record that sold out."""
    for name, ceiling in _ceilings(record, problem).items():
        sales, keys = record.outcomes[name], folded(record.keys)
        for row, column in np.argwhere(
            are_at_ceiling(sales, ceiling.reshape(sales.shape), record.returns[:, None])
        ):
            yield keys[row], column, sales[row, column]
