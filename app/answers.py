"""The answers to `decide` and `record`, which the command and the HTTP API share."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core.decisions.printing import printed_rows, printed_table, refuse_unprintable
from core.decisions.request import DecisionRequest
from core.decisions.table import DecisionTable, decide
from core.errors import InputError
from core.options import Options
from db.home import Home
from db.runs import get_run, read_policy
from db.studies import get_study


class RecordOptions(Options):
    """The arguments of `dflboard record`."""

    list: str | None = None
    version: int | None = None


def decide_with_run(home: Home, run_id: int, request: DecisionRequest) -> DecisionTable:
    """Decide with a stored run, and record nothing."""
    if request.needs_plan:
        raise InputError(
            "--holdout, --pilot, --label, --replace and --anew need a plan's record. "
            f"Make one with: dflboard adopt {run_id} NAME",
            code="not_applicable",
        )
    policy, stored = read_policy(home, run_id), get_study(home, get_run(home, run_id).study_id)
    decided = decide(stored.study, stored.files, policy, request)
    refuse_unprintable(decided, request)
    return decided


def decide_with_plan(
    home: Home, plan: str, request: DecisionRequest, *, record: bool = True
) -> DecisionTable:
    """Decide with the run that a plan uses, and return the decisions. With `record`, the plan also records them."""
    from core.plans.answering import decide_and_record
    from db.plans.store import open_plan

    decided = decide_and_record(open_plan(home, plan), request, draft=not record)
    warnings = [warning for warning in decided.warnings if record or warning.code != "decided_again"]
    return replace(decided, warnings=warnings)


def printed_json(decided: DecisionTable, request: DecisionRequest) -> dict[str, Any]:
    """Return the object that `dflboard decide --json` prints and the API sends.

    It has `decisions` and `warnings`, and `groups` too if the request asks for them.
    """
    groups = {"groups": _records(printed_table(decided, request))} if request.groups else {}
    warnings = [warning.to_dict() for warning in decided.warnings]
    return {"decisions": _records(printed_rows(decided, request)), "warnings": warnings, **groups}


def record_json(home: Home, name: str, options: RecordOptions) -> dict[str, Any]:
    """Return what `dflboard record --json` prints: a plan's lists, or one list's decisions."""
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


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
