"""A plan's lists as the page and the command show them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from core.plans.record import Line
from core.plans.superseding import choices_in_words, when


def stamps(versions: Sequence[Line]) -> tuple[object, ...]:
    """Return a cache key for versions of a plan's lists. It changes when one is added, renamed, withdrawn or scored."""
    return tuple((line.key, line.version, line.instance, line.known, line.withdrawn) for line in versions)


def usual_holdout(lines: Sequence[Line]) -> float:
    """Return the default share to hold out: that of the last of a plan's lists, `lines`, or 0.1 if there are none."""
    return lines[-1].holdout if lines else 0.1


def version_table(versions: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Return a table for readers with a row for each version of a plan's lists, from `reading_back.described`."""
    return pd.DataFrame(
        {
            "List": one["instance"],
            "Version": one["version"],
            "Recorded": when(one["decided"]),
            "Run": one["run"],
            "Outcomes": f"{one['known']}/{one['rows']}",
            "Choices": ", ".join(choices_in_words(one["choices"], one["holdout"])),
            "Superseded": _ended(one),
        }
        for one in versions
    )


def _ended(version: Mapping[str, Any]) -> str:
    if not version["superseded"]:
        return ""
    return when(version["superseded"]) + " (withdrawn)" * version["withdrawn"]
