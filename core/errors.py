"""What the engine tells a user when something is wrong, or worth a second look."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class InputError(Exception):
    """A fault that the user can mend. The message says what is wrong, where, and what to do."""


@dataclass(frozen=True)
class Notice:
    """A warning that does not stop the work. `code` is stable, for programs."""

    code: str
    message: str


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
