"""What the engine tells a user when something is wrong, or worth a second look."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeAlias

# Where in a study something is, such as ("problem", "capacity") or ("methods", 2, "scenarios").
Place: TypeAlias = tuple[str | int, ...]
TABLES = ("data", "split", "problem", "sweep", "brief")


@dataclass(frozen=True)
class Key:
    """An option that a message mentions, perhaps with a value to give it, or the table that it stands in.

    As text it is spelled as in a study file. The form shows its control's label instead.
    """

    name: str
    value: str | float | None = None
    table: str = ""

    def __str__(self) -> str:
        spelled = f"'{self.name}'" if self.value is None else f"{self.name} = {json.dumps(self.value)}"
        return f"{spelled} in [{self.table}]" if self.table else spelled


def spell_place(place: Place) -> str:
    """A place as a study file has it, such as `[problem] capacity`."""
    if place[0] == "methods" and len(place) > 1 and isinstance(place[1], int):
        head, keys = f"method {place[1] + 1}", place[2:]
    else:
        head, keys = (f"[{place[0]}]", place[1:]) if place[0] in TABLES else ("", place)
    return f"{head} {'.'.join(key for key in keys if isinstance(key, str))}".strip()


class InputError(Exception):
    """A fault in the data or the options that the user can mend. The message says what is wrong, where, and what to do.

    Args:
        *parts: The pieces of the message. An option is given as a `Key`, so that the form can show its label.
        at: Where in the study the fault is, such as `("problem", "k")`.
        file: The name of the study file.

    Example:
        >>> from dflboard import InputError
        >>> print(InputError("give at least one hour.", at=("problem", "hours")))
        [problem] hours: give at least one hour.
    """

    def __init__(self, *parts: str | Key, at: Place = (), file: str = "") -> None:
        super().__init__(*parts)
        self.parts, self.at = parts, at
        self.file = file  # the study file in which `at` is a place

    def __str__(self) -> str:
        return self.worded()

    @property
    def keys(self) -> list[Key]:
        return [part for part in self.parts if isinstance(part, Key)]

    def worded(self, key: Callable[[Key], str] = str, place: Callable[[Place], str] = spell_place) -> str:
        """The message, with the reader's own words for keys and places."""
        text = "".join(key(part) if isinstance(part, Key) else str(part) for part in self.parts)
        return ": ".join(filter(None, [self.file, place(self.at) if self.at else "", text]))


class OptionError(InputError, ValueError):
    """What an option's validator raises. Pydantic collects a ValueError, and notes the option's place."""


@dataclass(frozen=True)
class Notice:
    """A warning that does not stop the work. `Findings.warnings` lists them, and `Problem.check` returns them.

    Attributes:
        code: A name for the kind of warning, which stays the same between releases.
        message: What to tell the user.

    Example:
        >>> from dflboard import Notice
        >>> Notice("limit_never_binds", "There are always enough hours for every job.").code
        'limit_never_binds'
    """

    code: str
    message: str


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote some names for a message, and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a name that does not exist to the nearest one that does."""
    by_spelling = {candidate.casefold(): candidate for candidate in known}
    if nearest := get_close_matches(name.casefold(), by_spelling, n=1, cutoff=0.65):
        return f"Did you mean '{by_spelling[nearest[0]]}'?"
    return f"Choose from {listing(by_spelling.values(), most=24)}."
