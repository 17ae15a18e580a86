"""Runs and results get the entries that earlier formats did not store, each with the value for "none"."""

import sqlalchemy as sa

from db.migrations.format3.storage import Archive, rewriting


def upgrade(connection: sa.Connection) -> None:
    for run in rewriting(connection, "runs", status=sa.String, diagnostics=sa.JSON):
        if run["status"] == "done":
            run["diagnostics"] = {"title": "", "notes": []} | run["diagnostics"]
    for result in rewriting(connection, "results", outcomes=sa.LargeBinary):
        if (outcomes := Archive.read(result["outcomes"])) and "earlier" not in outcomes.description:
            outcomes.description["earlier"] = {"decisions": 0, "corrected": 0, "regret": 0.0}
            result["outcomes"] = outcomes.to_bytes()
