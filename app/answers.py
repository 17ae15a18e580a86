"""Deciding with a stored run, for the command and the HTTP API alike: the options, and what is printed."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BeforeValidator, Field, NaiveDatetime, PositiveInt

from core.decisions.columns import beside
from core.decisions.table import DecisionTable, decide
from core.errors import InputError
from core.history.new_files import CHANGEABLE
from core.options import Options
from core.options.validation import explained
from core.tables import Dialect, Files
from db.home import Home
from db.runs import get_run, read_policy
from db.studies import get_study


def _iso_date(given: Any) -> Any:
    """Pydantic would take 20250314 for a count of seconds."""
    return datetime.fromisoformat(given) if isinstance(given, str) else given


class ReadingOptions(Options):
    """How a command is told to read its file."""

    decimal: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None
    encoding: str | None = None

    @property
    def dialect(self) -> Dialect | None:
        reading = self.model_dump(include={"decimal", "date_order", "sheet", "encoding"})
        with explained():
            return Dialect.model_validate(reading) if any(reading.values()) else None


class DecideOptions(ReadingOptions):
    """The options of `dflboard decide`, under their names there. Numbers and switches may come as text."""

    scenarios: PositiveInt | None = None
    set: tuple[str, ...] = Field((), description="Each as KEY=VALUE.")
    next: PositiveInt | None = None
    date: Annotated[NaiveDatetime | None, BeforeValidator(_iso_date)] = None
    skip: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    explain: bool = False
    periods: bool = False
    groups: bool = False
    holdout: float | None = Field(None, allow_inf_nan=True)
    label: str | None = None
    replace: bool = False
    anew: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords of `core.decisions.table.decide`."""
        return self.model_dump(include={"scenarios", "date", "skip", "explain"}) | {
            "changes": _read_changes(self.set),
            "next_periods": self.next,
            "dialect": self.dialect,
        }


class RecordOptions(Options):
    """The arguments of `dflboard record`."""

    list: str | None = None
    version: int | None = None


def decide_with_run(
    home: Home, run_id: int, files: Files, name: str, options: DecideOptions
) -> DecisionTable:
    """`name` is the file in `files` to decide on."""
    if options.holdout is not None or options.label is not None or options.replace or options.anew:
        raise InputError(
            "--holdout, --label, --replace and --anew need a plan's record. "
            f"Make one with: dflboard adopt {run_id} NAME",
            code="not_applicable",
        )
    arguments, policy = options.arguments, read_policy(home, run_id)
    stored = get_study(home, get_run(home, run_id).study_id)
    return decide(stored.study, stored.files, policy, files, name, **arguments)


def decide_with_plan(
    home: Home, plan: str, files: Files, name: str, options: DecideOptions, *, record: bool = True
) -> DecisionTable:
    """Decide with the run that a plan uses, and record the decisions."""
    from core.plans.answering import decide_and_record
    from db.plans.store import open_plan

    holdout, label, check = options.holdout, options.label, partial(printed_table, options=options)
    decided = decide_and_record(
        open_plan(home, plan),
        files,
        name,
        holdout=holdout,
        label=label,
        supersede=options.replace,
        anew=options.anew,
        draft=not record,
        check=check,
        **options.arguments,
    )
    warnings = [warning for warning in decided.warnings if record or warning.code != "decided_again"]
    return replace(decided, warnings=warnings)


def printed_table(decided: DecisionTable, options: DecideOptions) -> pd.DataFrame:
    """What the command prints as CSV. This refuses options that do not fit, so call it before storing anything."""
    rows = _rows(decided, options)
    if not options.groups:
        return rows
    if decided.groups is None:
        raise InputError(
            "--groups: this run's study names no column of groups. Leave the option out.",
            code="not_applicable",
        )
    return decided.groups


def printed_json(decided: DecisionTable, options: DecideOptions) -> dict[str, Any]:
    """What the command prints with `--json`."""
    groups = {"groups": _records(printed_table(decided, options))} if options.groups else {}
    warnings = [warning.to_dict() for warning in decided.warnings]
    return {"decisions": _records(_rows(decided, options)), "warnings": warnings, **groups}


def record_json(home: Home, name: str, options: RecordOptions) -> dict[str, Any]:
    """What `dflboard record` prints with `--json`."""
    from core.plans.reading_back import described, recorded_decisions
    from db.plans.names import get_plan
    from db.plans.store import open_plan

    plan = get_plan(home, name)
    if options.list is not None:
        table = recorded_decisions(open_plan(home, name), options.list, options.version)
        return {"plan": plan.name, "decisions": _records(table)}
    if options.version is not None:
        raise InputError("A version belongs to one list. Give that list's name too.", code="missing_option")
    return {"plan": plan.name, "lists": described(open_plan(home, plan.name).versions())}


def _rows(decided: DecisionTable, options: DecideOptions) -> pd.DataFrame:
    if options.periods:
        if decided.periods is None:
            raise InputError(
                "--periods: this run's decisions are not a schedule. Leave the option out.",
                code="not_applicable",
            )
        if options.keep or options.explain:
            raise InputError(
                "--periods cannot go with --keep or --explain, which add to the decisions' rows.",
                code="conflicting_options",
            )
        return decided.periods
    table = decided.table
    if decided.numbered and (options.keep or options.explain):
        table = table.assign(row=decided.origin.lines)
    if options.explain:
        table = beside(table, decided.ranks, decided.reasons.of(table.index))
    return beside(table, decided.origin.columns(options.keep))


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _read_changes(given: Sequence[str]) -> dict[str, int | float | str]:
    changes: dict[str, int | float | str] = {}
    for change in given:
        key, _, text = (part.strip() for part in change.partition("="))
        if key in changes:
            raise InputError(f"--set: '{key}' is given twice. Keep one.", code="bad_option")
        changes[key] = text if key in CHANGEABLE else _number(text, change)
    return changes


def _number(text: str, change: str) -> int | float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return int(number) if number.is_integer() else number
    raise InputError(
        f"--set {change}: give a name and a number, such as k=150 or capacity=12.5.", code="bad_option"
    )
