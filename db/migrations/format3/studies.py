"""Stored studies state every setting whose default has changed, so that their results and policies keep their meaning.

Some of the earlier defaults gave wrong results. Those are listed in the study's `pinned`, and a copy or a retraining
leaves them out.
"""

import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from db.migrations.format3.storage import rewriting

# The names that the earlier formats gave to the inputs which a history builds from a column's earlier values.
_FROM_THE_PAST = re.compile(
    r"(.*) \((?:.*, less its level|lag \d+|(?:.*, )?mean of \d+|newest|long mean|share of zeros)\)"
)


def upgrade(connection: sa.Connection) -> None:
    columns = dict.fromkeys(("definition", "summary", "warnings", "pinned"), sa.JSON)
    for row in rewriting(connection, "studies", **columns):
        data, problem = row["definition"]["data"], row["definition"]["problem"]
        row["pinned"] = list(_pin_faulty_defaults(data, problem))
        if (history := data.get("history")) is not None:
            _state_reading(history)
        _scale_group_limits(data, problem)
        _complete_summary(row["summary"], data)
        # A warning is now a list of parts, such as text and keys. An earlier message is a single part.
        row["warnings"] = [{"code": one["code"], "parts": [one["message"]]} for one in row["warnings"]]


def _pin_faulty_defaults(data: dict[str, Any], problem: dict[str, Any]) -> Iterator[str]:
    """Write the old, faulty defaults into a stored study's tables, so that its results keep their meaning.

    Yield the dotted name of each option that is set, such as "problem.step".
    """
    if problem["template"] == "newsvendor" and "step" not in problem:
        problem["step"] = 0  # orders were any amount, even of goods that are sold whole
        yield "problem.step"
    if (history := data.get("history")) is None:
        return
    history["clean"] = False  # totals, returns and closures counted as demand
    yield "data.history.clean"
    if history["repeats"] != "refuse" or history["period"] in ("week", "month"):
        history["partial"] = "keep"  # an unfinished period counted as whole
        yield "data.history.partial"


def _state_reading(history: dict[str, Any]) -> None:
    """Write into a stored `history` table how the earlier formats read it, so that its meaning stays the same.

    Format 1 had one scale for all items. In both earlier formats, a week's date was its first day.
    """
    history.setdefault("scale", "shared")
    if history.get("country") and history["period"] == "week":
        history["dates_mark"] = "start"


def _scale_group_limits(data: dict[str, Any], problem: dict[str, Any]) -> None:
    """Restate `group_limits`, which held for `cohort_size` rows, for the `population` that they now hold for."""
    if problem.get("group_limits") and data.get("population") != data.get("cohort_size"):
        growth, is_count = data["population"] / data["cohort_size"], problem["template"] != "newsvendor"
        limits = problem["group_limits"].items()
        problem["group_limits"] = {name: growth * (most // 1 if is_count else most) for name, most in limits}


def _complete_summary(summary: dict[str, Any], data: dict[str, Any]) -> None:
    """Update a study's stored data summary to format 3 in place: add the new entries, and remove `trial`."""
    del summary["trial"]  # which now follows from the study
    summary["sold_out"] = 0
    names = summary["inputs"] if data.get("history") is not None else ()
    summary["past_of"] = {name: built[1] for name in names if (built := _FROM_THE_PAST.fullmatch(name))}
    summary.setdefault("last_fold_test", _last_fold_test(summary, data))


def _last_fold_test(summary: dict[str, Any], data: dict[str, Any]) -> int:
    """Return how many instances the last fold tests, which format 1 did not store.

    Shuffled folds test every instance once, so it is what the last fold does not learn from. Folds of dates or of
    cohorts are cut to equal sizes, and their mean size stands in.
    """
    parts = summary["instances"]
    if summary["folds"] > 1 and not (summary["sequential"] or data.get("cohort_size")):
        return parts["test"] - parts["train"] - parts["validation"]
    return round(parts["test"] / summary["folds"])
