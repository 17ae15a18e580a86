"""Runs and results get the entries that earlier formats did not store, each with the value for "none"."""

import re
from typing import Any

import sqlalchemy as sa

from db.migrations.format3.storage import Archive, rewriting

_CHOICE = re.compile(r"(.* That had a regret of (\S+) on .*) Alone, the candidates had:")
_ATTEMPT = re.compile(r"(-?\d\S*) for (.*)")


def upgrade(connection: sa.Connection) -> None:
    for run in rewriting(connection, "runs", status=sa.String, diagnostics=sa.JSON):
        if run["status"] == "done":
            run["diagnostics"] = {"title": "", "notes": []} | run["diagnostics"]
            run["diagnostics"] |= _attempts(run["diagnostics"]["notes"])
    for result in rewriting(connection, "results", outcomes=sa.LargeBinary):
        if (outcomes := Archive.read(result["outcomes"])) and "earlier" not in outcomes.description:
            outcomes.description["earlier"] = {"decisions": 0, "corrected": 0, "regret": 0.0}
            result["outcomes"] = outcomes.to_bytes()


def _attempts(notes: list[str]) -> dict[str, Any]:
    """Parse the candidates of `auto` out of a run's notes, where format 2 kept them as sentences.

    Return {"notes": the other notes, "tried": the candidates}, or {} if the notes list none.
    """
    if not (notes and (choice := _CHOICE.fullmatch(notes[0]))):
        return {}
    note, tried, remarks = choice[1], [], []
    for line in notes[1:]:
        if found := _ATTEMPT.fullmatch(line):
            title = found[2]
            blended = re.search(rf"(?:of|,|and) {re.escape(title)} \((\d+)%\)", note)
            share = int(blended[1]) / 100 if blended else float(f"It chose {title}." in note)
            behind = float(found[1].replace(",", "")) - float(choice[2].replace(",", ""))
            tried.append({"title": title, "behind": behind, "share": share})
        else:
            remarks.append(line)
    return {"notes": [note, *remarks], "tried": tried}
