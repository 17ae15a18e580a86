"""The table that a request asks to have printed: the decisions, a schedule's periods, or the groups' shares."""

import pandas as pd

from core.decisions.columns import beside
from core.decisions.request import DecisionRequest
from core.decisions.table import DecisionTable
from core.errors import InputError


def refuse_unprintable(decided: DecisionTable, request: DecisionRequest) -> None:
    """Refuse a request to print something that these decisions lack, such as periods where there is no schedule.

    A plan calls this before it records anything.
    """
    if request.periods and decided.periods is None:
        raise InputError(
            "--periods: this run's decisions are not a schedule. Leave the option out.", code="not_applicable"
        )
    if request.periods and (request.keep or request.explain):
        raise InputError(
            "--periods cannot go with --keep or --explain, which add to the decisions' rows.",
            code="conflicting_options",
        )
    if request.range and not decided.ranges.exist:
        raise InputError(
            "--range: what this run predicts is never seen for one item, so no range could be checked. "
            "Leave the option out.",
            code="not_applicable",
        )
    if request.range and not (
        decided.ranges.fit_periods if request.periods else decided.ranges.fit_decisions
    ):
        advice = "Leave the option out." if decided.periods is None or request.periods else "Add --periods."
        raise InputError(
            f"--range: this run's decisions are not about the predicted items. {advice}",
            code="not_applicable",
        )
    for column in request.keep:
        decided.origin.rows.column(column)  # refuses a name that the file does not have
    if request.groups and decided.groups is None:
        raise InputError(
            "--groups: this run's study names no column of groups. Leave the option out.",
            code="not_applicable",
        )


def printed_table(decided: DecisionTable, request: DecisionRequest) -> pd.DataFrame:
    """Return the table that the command prints as CSV: the groups' shares with `request.groups`, or `printed_rows`."""
    return decided.groups if request.groups and decided.groups is not None else printed_rows(decided, request)


def printed_rows(decided: DecisionTable, request: DecisionRequest) -> pd.DataFrame:
    """Return the table to print: the decisions, with any ranges, reasons and kept columns that the request asks for.

    With `request.periods`, return a schedule's table of periods instead.
    """
    if request.periods and decided.periods is not None:
        return beside(decided.periods, decided.ranges.of_periods) if request.range else decided.periods
    table = beside(decided.table, decided.ranges.of_decisions) if request.range else decided.table
    if decided.numbered and (request.keep or request.explain):
        table = table.assign(row=decided.origin.lines)
    if request.explain:
        table = beside(table, decided.ranks, decided.reasons.of(table.index))
    return beside(table, decided.origin.columns(request.keep))
