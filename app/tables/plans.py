"""A plan's lists as the page and the command show them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from core.plans.record import Line
from core.plans.superseding import choices_in_words, when


def stamps(versions: Sequence[Line]) -> tuple[object, ...]:
    """Return a cache key that changes whenever the record does in a way that affects the next decisions."""
    return tuple((line.key, line.version, line.instance, line.known, line.withdrawn) for line in versions)


def usual_holdout(lines: Sequence[Line]) -> float:
    """Return the share to hold out by default: that of the latest list, or a tenth for the first."""
    return lines[-1].holdout if lines else 0.1


def version_table(versions: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Return a row for each version of a plan's lists, as `core.plans.reading_back` describes them."""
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
