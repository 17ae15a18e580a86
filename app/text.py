"""Users' text and numbers, as the pages write them."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from core.errors import counted as counted
from core.evaluation.formats import MISSING, number, percent
from core.evaluation.formats import words as words

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns web addresses, :shortcodes: and arrows into links and symbols even when they are escaped.
# An invisible word joiner (U+2060) at each of these positions prevents that.
_AUTO_FORMATTED = re.compile(
    r"(?<=:)(?=//|[\w+/-]+:|material/)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[<>~-])(?=[=>-](?:\s|$))",
    re.IGNORECASE,
)


def plain(text: object) -> str:
    """Return text escaped so that Markdown shows it literally, with each run of white space as one space.

    Every name, label and message from a user passes through here.
    """
    joined = _AUTO_FORMATTED.sub("\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def gap_note(gap: float) -> str:
    """Return a sentence on how far a decision may be from the optimum, given the solver's relative optimality `gap`.

    The gap is rounded up, so that it never reads as zero.
    """
    if not math.isfinite(gap):
        return "This decision is not proven to be the best on these predictions."
    share = percent(math.ceil(gap * 1e5) / 1e5, 3)
    return f"This is at most {share} from the best possible decision on these predictions."


def duration(seconds: float | None) -> str:
    if seconds is None or not math.isfinite(seconds):
        return MISSING
    for size, unit in ((3_600, "h"), (60, "min"), (1, "s"), (1e-3, "ms")):
        if seconds >= size:
            return f"{number(seconds / size, 2)} {unit}"
    return f"{number(seconds * 1e6, 2)} µs"


def moment(time: datetime, minutes_behind: int | None) -> str:
    """Write a UTC time as local time, such as "3 Feb 2026, 14:05". `minutes_behind` is UTC minus the reader's time."""
    local = time.replace(tzinfo=UTC) - timedelta(minutes=minutes_behind or 0)
    return f"{local.day} {local:%b %Y, %H:%M}"


def long_date(time: datetime) -> str:
    """Write a date as Monday 28 Dec 2026, with the time unless it is midnight."""
    return f"{time:%A} {time.day} {time:%b %Y, %H:%M}".removesuffix(", 00:00")


def setting_name(setting: Mapping[str, float]) -> str:
    return ", ".join(f"{words(key)} {value:,.12g}" for key, value in setting.items())
