"""What may be asked of a study's run with a new file. Each function also answers for a study that has no history."""

from collections.abc import Mapping
from typing import Any

from core.options.validation import explained
from core.rows.options import Data, History

# A new file may have gaps, transactions or a clock change where the study's had none.
CHANGEABLE = ("missing", "repeats", "timezone", "partial")


def lead(data: Data) -> int:
    """How many periods a run can decide past the end of a file. 0 where the file's rows are the instances."""
    return data.history.lead if data.history else 0


def reading_keys(data: Data) -> tuple[str, ...]:
    """The keys that may be changed to say how a new file is read."""
    return CHANGEABLE if data.history else ()


def for_new_file(data: Data, changes: Mapping[str, Any]) -> Data:
    """The study's `[data]` table for reading a new file. Of the `changes`, only the `reading_keys` count."""
    if data.history is None:
        return data
    # What `partial` says of the study's own file does not hold for this one.
    stated = {"partial": None} | {key: changes[key] for key in CHANGEABLE if key in changes}
    with explained():
        return data.model_copy(update={"history": History.model_validate(dict(data.history) | stated)})
