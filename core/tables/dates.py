"""Dates and times as people write them."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Ints
from core.tables import period_labels
from core.tables.cells import Readings, all_match, mask, matching

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
COMPACT = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"

_MONTH_NAMES = (
    "jan january januar jän janv janvier ene enero",
    "feb february februar févr fév février febrero",
    "mar march mär märz mrz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME = f"(?P<name>{'|'.join(_MONTHS)})"
_YEAR, _ANY_YEAR = r"(?P<year>[12]\d{3})", r"(?P<year>[12]\d{3}|\d\d)"
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>\d\d?)"
_GAP = r"(?: de | of |[ ,./-]{0,2})"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}[.日]?",
        rf"(?P<one>\d\d?)[-/.] ?(?P<two>\d\d?)[-/.] ?{_ANY_YEAR}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR}[-/m]{_MONTH}",
        rf"{_MONTH}[-/.]{_YEAR}",
        rf"{_YEAR}[- ]?w(?P<week>\d\d?)(?:-?(?P<day>[1-7]))?",
        rf"{_YEAR}[- ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
        rf"{_NAME}{_GAP}{_ANY_YEAR}",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[ ,./-]{{1,2}}{_ANY_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
        _YEAR,
    )
]
# The same forms for Arrow, which rules out a column of ordinary words far faster than Python does.
_ANY_FORM = "|".join(re.sub(r"\?P<\w+>", "?:", form.pattern) for form in _FORMS)
_PARTS = (
    r"(?s)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>.*?)"
    r"(?:(?:t|,? +|,? at )(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?P<half>[ap]m)?"
    r" ?(?:z|\(?(?:utc|gmt|[cew]es?t|bst|[ecmp][sd]t)\)?)? ?(?:[+-]\d\d(?::?\d\d)?)?)?$"
)
_OFFSET = r"(?i):\d\d[^+-]*(?P<offset>[+-]\d\d(?::?\d\d)?|z|utc|gmt)\)?$"
_RANGES = (
    r"^(?P<start>.{6,}?)(?: - | ?[–—] ?| to | bis )(?P<end>.+)$",
    r"^(?P<start>\d{4}-\d\d-\d\d[^/]*)/(?P<end>\d{4}-.+)$",
)
_WEEK = rf"^{_YEAR}[- ]?w(?P<week>\d\d?)$"
_NUMBER_FIRST = rf"^(?P<number>\d\d?)\.?[-/ ]?{_NAME}\.?$"
_NAME_FIRST = rf"^{_NAME}{_GAP}(?P<number>\d\d?)$"
_EPOCH, _DAY_SECONDS = date(1970, 1, 1), 86_400
_SERIAL = r"[2-5]\d{4}(?:[.,]\d+)?"  # the years 1954 to 2064
SERIAL_ZERO, SERIAL_ZERO_1904 = date(1899, 12, 30), date(1904, 1, 1)


def parse_dates(text: pa.Array) -> Readings:
    """Parse each text as seconds since 1970, once day first and once month first. NaN where it is no date.

    Times are local, so a time zone is ignored. A range, such as 00:00 - 01:00 on some date, is read as its
    start.
    """
    return _parse(_starts(_plain(text)))


def lacks_year(text: pa.Array) -> bool:
    """Whether the texts are days such as Jan-15 or 15-Jan, and not months of the year 2015."""
    labels = (_month_and_number(_plain(text), form) for form in (_NAME_FIRST, _NUMBER_FIRST))
    return any(2 * len(months) > len(text) and period_labels.are_days(months, n) for months, n in labels)


def names_first_days(text: pa.Array) -> bool:
    """Tell whether any text is a range or a numbered week, whose parsed date is then its period's start."""
    plain = _plain(text)
    return bool((matching(plain, _WEEK) | mask(pc.not_equal(_starts(plain), plain))).any())


def _plain(text: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(text)).as_py():
        return pc.ascii_lower(text)
    return pc.replace_substring_regex(pc.utf8_lower(text), r"[\x{a0}\x{202f}]", " ")


def _starts(text: pa.Array) -> pa.Array:
    """Replace each range, such as 00:00 - 01:00 on some date, with its start.

    Its end must be a date too, or a time after a start that has one.
    """
    for form in _RANGES:
        if matching(text, form).any():
            start, end = (pc.fill_null(part, "") for part in pc.extract_regex(text, form).flatten())
            within_day = matching(start, r".*:\d\d.*") & matching(end, r"\d\d?:\d\d[^-/.]*")
            text = pc.if_else(within_day | _parse(end).valid, start, text)
    return text


def _month_and_number(text: pa.Array, form: str) -> tuple[Ints, Ints]:
    """Return the month and the number of each text, such as Jan-15, that matches the pattern `form`."""
    found = pc.extract_regex(text, form).drop_null()
    months = np.array([_MONTHS[name] for name in found.field("name").to_pylist()], np.int64)
    return months, found.field("number").cast(pa.int64()).to_numpy()


def _parse(text: pa.Array) -> Readings:
    day, clock, half = pc.extract_regex(text, _PARTS).flatten()
    spellings = day.dictionary_encode()  # time stamps share their days
    day = spellings.dictionary
    months, numbers = _month_and_number(day, _NUMBER_FIRST)
    if len(months) > 1 and not period_labels.are_days(months, numbers):
        day = pc.replace_substring_regex(day, _NUMBER_FIRST, r"\2 \1")
    day = pc.if_else(matching(day, _ANY_FORM), day, "")
    seconds = _seconds(clock, half)
    days = dict.fromkeys((DAY_FIRST, MONTH_FIRST), _each(day, partial(_days, order=DAY_FIRST)))
    if not all_match(day, r"\d{4}.*|"):  # a date that starts with its year has one reading
        days[MONTH_FIRST] = _each(day, partial(_days, order=MONTH_FIRST))
    if (are_weeks := matching(day, _WEEK)).any():
        years, weeks = pc.extract_regex(day.filter(are_weeks), _WEEK).flatten()
        mondays = period_labels.mondays(years.cast(pa.int64()).to_numpy(), weeks.cast(pa.int64()).to_numpy())
        for count in days.values():
            count[are_weeks] = mondays
    codes = spellings.indices.to_numpy()
    return Readings({order: count[codes] * _DAY_SECONDS + seconds for order, count in days.items()})


def with_serials(written: Readings, text: pa.Array, zero: date) -> Readings:
    """Fill in the `written` dates with the cells of `text` that are a spreadsheet's serial days since `zero`.

    Nothing is filled in if all the serial dates lie over a year outside the range of the written ones.
    """
    digits = pc.replace_substring(pc.if_else(matching(text, _SERIAL), text, None), ",", ".")
    days = digits.cast(pa.float64()).to_numpy(zero_copy_only=False) + (zero - _EPOCH).days
    others = np.fmin(*written.values())[written.valid] / _DAY_SECONDS
    if others.size and not ((days > others.min() - 366) & (days < others.max() + 366)).any():
        return written
    serials = np.round(days * _DAY_SECONDS)
    return Readings({order: np.fmin(seconds, serials) for order, seconds in written.items()})


def parse_utc_offsets(text: pa.Array) -> Floats:
    """Read the offset that each time ends with, such as +01:00, as seconds east of UTC. NaN where it has none."""
    if not mask(pc.match_substring_regex(text, r"(?i):\d\d.*(?:[+z-]|utc|gmt)")).any():
        return np.full(len(text), np.nan)
    (offset,) = pc.extract_regex(_starts(_plain(text)), _OFFSET).flatten()
    return _each(pc.fill_null(offset, ""), _offset_seconds)


def may_start_with_year(text: pa.Array) -> bool:
    """Tell whether dates such as 24-01-15 seem to have the year first: their last part varies as a day does."""
    parts = pc.extract_regex(text, r"^(?P<first>\d\d)[-/.](?:0\d|1[0-2])[-/.](?P<last>[0-2]\d|3[01])\b")
    if parts.null_count:
        return False
    first, last = (pc.count_distinct(part).as_py() for part in parts.flatten())
    return first <= 3 * last // 4 and last > 12


def _each(text: pa.Array, parse: Callable[[str], float]) -> Floats:
    encoded = text.dictionary_encode()
    values = np.array([parse(spelling) for spelling in encoded.dictionary.to_pylist()], dtype=float)
    return values[encoded.indices.to_numpy()]


def _days(spelling: str, order: str) -> float:
    found = next(filter(None, (form.fullmatch(spelling) for form in _FORMS)), None)
    if found is None:
        return np.nan
    parts = {key: _MONTHS.get(part) or int(part) for key, part in found.groupdict().items() if part}
    year, month, day = parts["year"], parts.get("month", parts.get("name", 1)), parts.get("day", 1)
    if year < 100:
        year += 2000 if year < 69 else 1900  # the POSIX rule
    if "one" in parts:
        day, month = (parts["one"], parts["two"]) if order == DAY_FIRST else (parts["two"], parts["one"])
    if "quarter" in parts:
        month = 3 * parts["quarter"] - 2
    try:
        when = date.fromisocalendar(year, parts["week"], day) if "week" in parts else date(year, month, day)
    except ValueError:
        return np.nan
    return (when - _EPOCH).days


def _seconds(clock: pa.Array, half: pa.Array) -> Floats:
    """Convert times of day to seconds since midnight, or NaN for an impossible one. `half` is am, pm or blank."""
    times = clock.dictionary_encode()
    parts = pc.extract_regex(times.dictionary, r"^(?P<hour>\d*):?(?P<minute>\d*):?(?P<second>\d*)$").flatten()
    hour, minute, second = (
        pc.utf8_lpad(part, 1, "0").cast(pa.int32()).to_numpy()[times.indices.to_numpy()] for part in parts
    )
    of_twelve, past_hour = mask(pc.not_equal(half, "")), 60 * minute + second
    exists = (
        (minute < 60)
        & (second < 60)
        & np.where(of_twelve, hour <= 12, 3_600 * hour + past_hour <= _DAY_SECONDS)
    )
    hour = np.where(of_twelve, hour % 12 + 12 * mask(pc.equal(half, "pm")), hour)
    return np.where(exists, 3_600 * hour + past_hour, np.nan)


def _offset_seconds(offset: str) -> float:
    if not offset.startswith(("+", "-")):
        return 0 if offset else np.nan
    seconds = 3_600 * int(offset[1:3]) + 60 * int(offset[3:].lstrip(":") or 0)
    return -seconds if offset.startswith("-") else seconds
