"""A plan's lists as the page and the command show them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from core.evaluation.data_summary import DataSummary
from core.evaluation.log_summary import PILOT_SHARE
from core.plans.record import Line
from core.plans.superseding import choices_in_words, when

USUAL_HOLDOUT = 0.1


def stamps(versions: Sequence[Line]) -> tuple[object, ...]:
    """Return a cache key for versions of a plan's lists. It changes when one is added, renamed, withdrawn or scored."""
    return tuple((line.key, line.version, line.instance, line.known, line.withdrawn) for line in versions)


def usual_lots(lines: Sequence[Line], summary: DataSummary) -> tuple[bool, float]:
    """Return whether a plan's next list is a pilot's by default, and the share of it that goes by lot.

    They are as on the last of its lists, `lines`. A first list is a pilot's if the study's log could not tell.
    """
    if lines:
        return "pilot" in lines[-1].choices, lines[-1].holdout
    return (True, PILOT_SHARE) if summary.log and not summary.log.can_tell else (False, USUAL_HOLDOUT)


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
