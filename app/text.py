"""Users' text and numbers, as the pages write them."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

MISSING = "–"

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds addresses, :shortcodes: and arrows in text that is already unescaped. Only a character
# between their parts stops it, and the word joiner is one that has no width.
_FOUND_LATER = re.compile(
    r"(?<=:)(?=//|[\w+/-]+:|material/)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[<>~-])(?=[=>-](?:\s|$))",
    re.IGNORECASE,
)


def plain(text: object) -> str:
    """Markdown that shows `text` as it is. Every name, label and message from a user passes through here."""
    joined = _FOUND_LATER.sub("\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def unmarked(label: str) -> str:
    """The words of a label that `plain` wrote, without the badges after them."""
    return re.sub(r"\\(.)", r"\1", re.sub(r" :\w+-badge\[.*", "", label))


def number(value: float | None, digits: int = 3) -> str:
    """`digits` significant digits, but every digit before the point."""
    if value is None or not math.isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{_decimals(value, digits)}f}"


def spread(mean: float, sd: float | None, share: bool = False) -> str:
    """Mean ± deviation, both to the mean's last digit."""
    if not math.isfinite(mean):
        return MISSING
    scale, sign = (100, "%") if share else (1, "")
    values = [scale * value for value in (mean, sd) if value is not None and math.isfinite(value)]
    size = abs(values[0]) or values[-1]
    if not 1e-5 <= size < 1e12:
        return " ± ".join(number(value) + sign for value in values)
    return " ± ".join(f"{value:,.{_decimals(size, 3)}f}{sign}" for value in values)


def percent(share: float | None, decimals: int = 1) -> str:
    return MISSING if share is None or not math.isfinite(share) else f"{share:,.{decimals}%}"


def gap_note(gap: float) -> str:
    """For a decision that is not proven best. The gap is rounded up, so that it never reads as zero."""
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
    """A time in UTC on the reader's clock, whose offset is as a browser gives it."""
    local = time.replace(tzinfo=UTC) - timedelta(minutes=minutes_behind or 0)
    return f"{local.day} {local:%b %Y, %H:%M}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def words(key: str) -> str:
    """A key of the engine, such as `risk_aversion`, as a heading."""
    return key[:1].upper() + key[1:].replace("_", " ")


def setting_name(setting: Mapping[str, float]) -> str:
    return ", ".join(f"{words(key)} {value:,.12g}" for key, value in setting.items())


def result_name(label: str, scenarios: int | None) -> str:
    return label if scenarios is None else f"{label}, {counted(scenarios, 'scenario')}"


def _decimals(value: float, digits: int) -> int:
    rounded = float(f"{value:.{digits - 1}e}")
    return max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
