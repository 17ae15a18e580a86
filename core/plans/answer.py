"""What a plan answers to a request: the decisions in its record, laid out on the request's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import owners
from core.decisions.preparing import PreparedRequest
from core.decisions.table import DecisionTable, tabulate
from core.plans.ledger import LedgerEntry, in_order
from core.plans.record import Line
from core.problems.batch import Decisions


@dataclass(frozen=True, kw_only=True)
class PlanDecisions(DecisionTable):
    """The decisions that a plan gives for a request, with the versions in its record that they belong to."""

    lines: Sequence[Line]  # the version that answers each instance
    superseded: Sequence[Line]  # the versions that give way to them
    is_recorded: bool  # whether the record held all this before the request

    @classmethod
    def of(
        cls,
        prepared: PreparedRequest,
        run: int,
        solved: Decisions,
        entries: Sequence[LedgerEntry],
    ) -> Self:
        """Build the table of decisions for a request, taking the recorded ones for any list that is a repeat.

        `solved` is what `run` has just decided. Decisions that come from an earlier run's record get no reasons
        here: see `explained_by`.
        """
        decisions = solved
        if any(entry.is_repeat for entry in entries):
            prepared, decisions = _as_recorded(prepared, solved, entries)
        decided = tabulate(prepared, decisions)
        if lots := entries[0].record.lots:
            given = np.concatenate([entry.record.given[entry.order] for entry in entries])
            columns = {
                name: np.concatenate([entry.record.lots[name][entry.order] for entry in entries])
                for name in lots
            }
            left = tabulate(prepared, replace(decisions, values=given))
            # Those held out keep their place in the ranks.
            decided = replace(left, table=left.table.assign(**columns), ranks=decided.ranks)
        lines = [entry.record.line for entry in entries]
        is_own = np.array([line.run == run for line in lines])[owners(decisions.offsets)]
        reasons = replace(decided.reasons, items=np.where(is_own, decided.reasons.items, -1))
        return cls(
            **vars(replace(decided, reasons=reasons)),
            lines=lines,
            superseded=[old.line for entry in entries for old in entry.superseded],
            is_recorded=all(entry.is_recorded for entry in entries),
        )

    def explained_by(self, earlier: PreparedRequest) -> Self:
        """Return these decisions with reasons from the earlier run that made them, such as "age = 71 (+0.42)".

        `earlier` is the same request, prepared for that run. If its items differ, nothing changes.
        """
        theirs = tabulate(earlier, earlier.decide())
        return (
            replace(self, reasons=theirs.reasons) if theirs.table["item"].equals(self.table["item"]) else self
        )


def _as_recorded(
    prepared: PreparedRequest, solved: Decisions, entries: Sequence[LedgerEntry]
) -> tuple[PreparedRequest, Decisions]:
    def predictions(entry: LedgerEntry, name: str) -> np.ndarray:
        forecast = entry.record.forecast
        return in_order(forecast[name], entry.order) if name in forecast.per_item else forecast[name]

    forecast = prepared.forecast.changed(
        **{
            name: np.concatenate([predictions(entry, name) for entry in entries])
            for name in prepared.dataset.template.predict
        }
    )
    by_row, is_new = (
        prepared.problem.variables() is None,
        np.array([not entry.is_repeat for entry in entries]),
    )
    values = [in_order(one.record.decision, one.order) if by_row else one.record.decision for one in entries]
    decisions = Decisions(
        np.concatenate(values), solved.offsets, solved.gap * is_new, solved.fell_back & is_new
    )
    return replace(prepared, forecast=forecast, predicted=prepared.problem.admit(forecast)), decisions
