"""Numbers as people type or paste them into one field."""

import re
from dataclasses import dataclass

_GROUPED = re.compile(r"[+-]?\d{1,3}(,\d{3})+(\.\d+)?")


@dataclass(frozen=True)
class NotANumber:
    """A stray entry in a list of numbers. Validation refuses it, where plain text could pass as a column's name."""

    text: str

    def __repr__(self) -> str:
        return repr(self.text)


def as_number(text: str) -> int | float | str:
    """Parse a number. Anything else stays text, so that validation can refuse it by name."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def as_one_number(text: str) -> int | float | str:
    """Parse a number where no list is expected, so that 0,2 is a decimal. 1,500 could be either, and stays text."""
    is_decimal = re.fullmatch(r"[+-]?(0,\d+|\d+,\d\d?)", text.strip())
    return as_number(text.replace(",", ".") if is_decimal else text)


def as_numbers(text: str) -> list[int | float | str]:
    """Parse a list of numbers that commas, semicolons or spaces separate. An entry that is no number stays text.

    So does one whose comma may be a decimal or thousands mark, as in "1,5; 2,5" or "1,500, 2,000".
    """
    pieces = [piece for piece in re.split(r",?[\s;]+", text.strip("[] ")) if piece]
    entries: list[str] = []
    for piece in pieces:
        own_mark = len(pieces) > 1 and (", " not in text or _GROUPED.fullmatch(piece))
        entries += [piece.strip(",")] if own_mark else piece.split(",")
    return [as_number(entry) for entry in entries if entry]


def as_hours(entry: int | float | str) -> int | float | str:
    """Turn a time on the clock, such as 07:30, into hours. Anything else stays as it is."""
    if clock := re.fullmatch(r"(\d\d?):([0-5]\d)", str(entry)):
        hours, minutes = map(int, clock.groups())
        return hours + minutes / 60 if minutes else hours
    return entry


def may_be_one_number(text: str) -> bool:
    """Tell whether text such as 1,500 or 2,5, which `as_numbers` reads as two numbers, could be one."""
    return bool(_GROUPED.fullmatch(text.strip()) or re.fullmatch(r"[+-]?\d+,\d+", text.strip()))
