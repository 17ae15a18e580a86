"""A plan keeps the earlier versions of its lists."""

import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

from core.evaluation.archive import is_intact, pack, unpack

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _keep_superseded_lists()
    _keep_what_problems_meant()
    _keep_warnings_in_parts()
    op.add_column("plans", sa.Column("objection", sa.String))


def _keep_warnings_in_parts() -> None:
    """A study's warning is now a list of parts, such as text and keys. Each older message becomes a single part."""
    studies = sa.table("studies", sa.column("id"), sa.column("warnings", sa.JSON))
    connection = op.get_bind()
    for study_id, warnings in connection.execute(sa.select(studies)).all():
        in_parts = [{"code": warning["code"], "parts": [warning["message"]]} for warning in warnings]
        connection.execute(studies.update().where(studies.c.id == study_id).values(warnings=in_parts))


def _keep_superseded_lists() -> None:
    """Each recorded list becomes its own first version."""
    op.drop_index("ix_records_plan_id_key", "records")
    op.add_column("records", sa.Column("version", sa.Integer, nullable=False, server_default="1"))
    op.create_index("ix_records_plan_id_key_version", "records", ["plan_id", "key", "version"], unique=True)

    records = sa.table("records", sa.column("id"), sa.column("line", sa.JSON), sa.column("content"))
    connection = op.get_bind()
    studies = connection.execute(
        sa.text(
            "SELECT runs.id, definition FROM runs JOIN studies ON studies.id = study_id "
            "WHERE runs.id IN (SELECT run_id FROM adoptions)"
        )
    )
    data_of = {run_id: json.loads(definition)["data"] for run_id, definition in studies}
    for record_id in connection.scalars(sa.select(records.c.id)).all():
        own = records.c.id == record_id
        line, content = connection.execute(sa.select(records.c.line, records.c.content).where(own)).one()
        data = data_of[line["run"]]
        line["labelled"] = not (
            data.get("instance") or re.fullmatch(r"\d{4}-\d\d-\d\d( \(\d+\))?", line["instance"])
        )
        line["groups"] = _in_cells(line["groups"], line["holdout"])
        if is_intact(content):  # a damaged list is refused when it is read, and must not keep the folder shut
            stored, arrays = unpack(content)
            line["choices"] = stored["setup"]["changes"]
            content = pack(stored | {"items": _item_names(stored, data, arrays["offsets"][-1])}, arrays)
        connection.execute(records.update().where(own).values(line=line, content=content))


def _in_cells(groups: dict[str, Any], share: float) -> dict[str, Any]:
    """Everybody on a list had the same chance of being held out, so each group is one cell."""
    rewritten = {}
    for name, group in groups.items():
        size, chance = group.pop("size"), share if name == "held_out" else 1 - share
        cells = [group | {"chance": chance}] if group["known"] else []
        rewritten[name] = {"size": size, "known": group["known"], "cells": cells}
    return rewritten


def _item_names(stored: dict[str, Any], data: dict[str, Any], count: int) -> list[str]:
    """The names were not stored, but each row's key holds its instance's and then its item's."""
    keys, is_history = stored["keys"], data.get("history") is not None
    if len(keys) != count:  # one row of a wide file
        return list(stored["setup"]["items"])
    if not (data.get("item") or is_history):
        return [str(number) for number in range(1, count + 1)]
    skipped = (
        0
        if is_history and data["history"].get("horizon")
        else 1
        if is_history
        else len(data.get("instance") or ())
    )
    return [key.split(" / ", skipped)[-1] for key in keys]


def _keep_what_problems_meant() -> None:
    """Orders without a `step` were any amount, and `group_limits` held for `cohort_size` rows, not `population`."""
    studies = sa.table("studies", sa.column("id"), sa.column("definition", sa.JSON))
    connection = op.get_bind()
    for study_id, definition in connection.execute(sa.select(studies)).all():
        problem, data = definition["problem"], definition["data"]
        if data.get("history") is not None:  # its totals, returns and closures counted as they stood
            data["history"]["clean"] = False
            _keep_periods(data["history"])
        if problem["template"] == "newsvendor":
            problem.setdefault("step", 0)
        if problem.get("group_limits") and data.get("population") != data.get("cohort_size"):
            growth, is_count = data["population"] / data["cohort_size"], problem["template"] != "newsvendor"
            limits = problem["group_limits"].items()
            problem["group_limits"] = {
                name: growth * (most // 1 if is_count else most) for name, most in limits
            }
        connection.execute(studies.update().where(studies.c.id == study_id).values(definition=definition))


def _keep_periods(history: dict[str, object]) -> None:
    """An unfinished period counted as whole, and a week's date was its first day. Stored results rest on both."""
    if history.get("repeats", "refuse") != "refuse" or history.get("period") in ("week", "month"):
        history["partial"] = "keep"
    if history.get("country") and history.get("period") == "week":
        history["dates_mark"] = "start"
