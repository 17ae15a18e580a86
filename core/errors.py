"""Errors and warnings: what dflboard tells a user when something is wrong, or worth a second look.

Both have a code, and hold the options and the place that they mention as data. So a program or a test need not read
the sentence, and a page can name a control where the command names a study file's key.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from typing import Any, Self, TypeAlias

from core.error_codes import Code

# Where in a study something is, such as ("problem", "capacity") or ("methods", 2, "scenarios").
Place: TypeAlias = tuple[str | int, ...]
TABLES = ("data", "split", "problem", "sweep", "brief")


@dataclass(frozen=True)
class Key:
    """A study's option as a message mentions it: its name, and perhaps a value and its TOML table.

    As text it is spelled as in a study file. A page shows its control's label instead.
    """

    name: str
    value: str | float | None = None
    table: str = ""

    def __str__(self) -> str:
        spelled = f"'{self.name}'" if self.value is None else f"{self.name} = {json.dumps(self.value)}"
        return f"{spelled} in [{self.table}]" if self.table else spelled


@dataclass(frozen=True)
class Location:
    """A file, row, column or cell that a message mentions. Rows are numbered as in a spreadsheet."""

    file: str | None = None
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        row = None if self.row is None else f"row {self.row}"
        column = None if self.column is None else f"column '{self.column}'"
        return ", ".join(filter(None, [self.file, row, column]))


MessagePart: TypeAlias = str | Key | Location


def spell_place(place: Place) -> str:
    """Write the path to an option for a message, such as `[problem] capacity` or `method 3 scenarios`."""
    if place[0] in ("methods", "problems") and len(place) > 1 and isinstance(place[1], int):
        head, keys = f"{str(place[0])[:-1]} {place[1] + 1}", place[2:]
    else:
        head, keys = (f"[{place[0]}]", place[1:]) if place[0] in TABLES else ("", place)
    return f"{head} {'.'.join(key for key in keys if isinstance(key, str))}".strip()


class Message:
    """What errors and warnings share: a code, a text in parts, and the place in the study that it is about."""

    code: str
    parts: tuple[MessagePart, ...]
    at: Place = ()
    study_file: str = ""

    @property
    def message(self) -> str:
        """The text, with options spelled as in a study file."""
        return self.worded()

    @property
    def keys(self) -> list[Key]:
        return [part for part in self.parts if isinstance(part, Key)]

    @property
    def file(self) -> str | None:
        return self.study_file or self._first("file")

    @property
    def row(self) -> int | None:
        return None if (row := self._first("row")) is None else int(row)

    @property
    def column(self) -> str | None:
        return self._first("column")

    def worded(self, key: Callable[[Key], str] = str, place: Callable[[Place], str] = spell_place) -> str:
        """Return the full message, after the study file's name and the option at fault, if there are any.

        `key` spells each option that the text mentions, and `place` spells `at`. So a page can use its own
        labels.
        """
        text = "".join(key(part) if isinstance(part, Key) else str(part) for part in self.parts)
        return ": ".join(filter(None, [self.study_file, place(self.at) if self.at else "", text]))

    def details(self) -> dict[str, Any]:
        """Return a dict for JSON: `code`, and any of `file`, `row`, `column`, `at` and `keys` that are set.

        `keys` are the names of the options that the message mentions.
        """
        keys = list(dict.fromkeys(key.name for key in self.keys))
        found = {"file": self.file, "row": self.row, "column": self.column, "at": list(self.at), "keys": keys}
        return {"code": self.code} | {name: value for name, value in found.items() if value}

    def _first(self, field: str) -> Any:
        values = (getattr(part, field) for part in self.parts if isinstance(part, Location))
        return next((value for value in values if value is not None), None)


class InputError(Message, Exception):
    """A fault in the data or the options that the user can mend. The message says what is wrong, where, and what to do.

    Args:
        *parts: The pieces of the message. An option is given as a `Key`, and a place in a file as a `Location`.
        code: The kind of fault. The manual lists the codes, which stay the same between releases.
        at: Where in the study the fault is, such as `("problem", "k")`.
        study_file: The name of the study file that `at` refers to.

    Attributes:
        file: The file that the fault is in, or None.
        row: Its row, numbered as in a spreadsheet, or None.
        column: Its column's name, or None.
        keys: The options that the message mentions, each with its `name`.

    Example:
        >>> from dflboard import InputError
        >>> error = InputError("give at least one hour.", code="bad_option", at=("problem", "hours"))
        >>> print(error)
        [problem] hours: give at least one hour.
        >>> error.code, error.at
        ('bad_option', ('problem', 'hours'))
    """

    code: Code = "other"

    def __init__(
        self, *parts: MessagePart, code: Code | None = None, at: Place = (), study_file: str = ""
    ) -> None:
        super().__init__(*parts)
        self.code, self.parts, self.at, self.study_file = code or self.code, parts, at, study_file

    def __str__(self) -> str:
        return self.message


class OptionError(InputError, ValueError):
    """The error that an option's validator raises. Pydantic collects a ValueError, and notes the option's place."""

    code = "bad_option"


@dataclass(frozen=True, init=False)
class Notice(Message):
    """A warning that does not stop the work. `Findings.warnings` lists them, and `Problem.check` returns them.

    Args:
        code: A name for the kind of warning, which stays the same between releases.
        *parts: The pieces of the message, as for `InputError`.

    Attributes:
        message: What to tell the user. As on an `InputError`, `file`, `row`, `column` and `keys` say what it is about.

    Example:
        >>> from dflboard import Notice
        >>> notice = Notice("limit_never_binds", "There are always enough hours for every job.")
        >>> notice.code, notice.message
        ('limit_never_binds', 'There are always enough hours for every job.')
    """

    code: str
    parts: tuple[MessagePart, ...]

    def __init__(self, code: str, *parts: MessagePart) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "parts", parts)

    def to_dict(self) -> dict[str, Any]:
        """Return the warning for the command's JSON and the API: its code, its message and its `details`."""
        return {"code": self.code, "message": self.message} | self.details()

    def to_stored(self) -> dict[str, Any]:
        """Return the warning as a dict for the database: its code, and its message's parts unjoined.

        A page or the command can then still spell the options in its own way.
        """
        return {
            "code": self.code,
            "parts": [part if isinstance(part, str) else asdict(part) for part in self.parts],
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        parts = (
            part if isinstance(part, str) else (Key if "name" in part else Location)(**part)
            for part in stored["parts"]
        )
        return cls(stored["code"], *parts)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(names: Iterable[object], most: int = 8) -> str:
    """Join the first `most` names in quotes, and count the rest, as in "'a', 'b' and 3 more"."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the known name nearest to a mistyped one, or else lists the known names."""
    names = {candidate.casefold(): candidate for candidate in known}
    by_spelling = {spelling.replace("+", "plus"): candidate for spelling, candidate in names.items()} | names
    if nearest := get_close_matches(name.casefold(), by_spelling, n=1, cutoff=0.65):
        return f"Did you mean '{by_spelling[nearest[0]]}'?"
    return f"Choose from {listing(names.values(), most=24)}."
