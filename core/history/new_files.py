"""What may be asked of a study's run with a new file. Each function also answers for a study that has no history."""

from collections.abc import Mapping
from typing import Any

from core.options.validation import explained
from core.rows.options import Data, History

# A new file may have gaps, transactions or a clock change where the study's had none.
CHANGEABLE = ("missing", "repeats", "timezone", "partial")


def lead(data: Data) -> int:
    """Return how many periods ahead a history's run decides (`history.lead`), or 0 without a history."""
    return data.history.lead if data.history else 0


def reading_keys(data: Data) -> tuple[str, ...]:
    """Return the names of the history options, such as `timezone`, that a new file may override. Empty without one."""
    return CHANGEABLE if data.history else ()


def for_new_file(data: Data, changes: Mapping[str, Any]) -> Data:
    """Return the study's `[data]` table for reading a new file, with the `changes` to its history options.

    Only the options in CHANGEABLE are changed, and `partial` is reset unless it is given.
    """
    if data.history is None:
        return data
    # What `partial` says of the study's own file does not hold for this one.
    stated = {"partial": None} | {key: changes[key] for key in CHANGEABLE if key in changes}
    with explained():
        return data.model_copy(update={"history": History.model_validate(dict(data.history) | stated)})
