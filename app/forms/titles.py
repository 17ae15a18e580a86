"""Options' titles, in place of the keys by which a message names them."""

import re
from collections.abc import Mapping

from pydantic.fields import FieldInfo


def with_title(refusal: str, known: Mapping[str, FieldInfo]) -> str:
    """Call the option that a refusal starts with by its title."""
    start = r"^\[(?:problem|data|split)\] (\w+)(?=[:.])"
    return re.sub(start, lambda found: titled(known, found[1]) or found[0], refusal)


def with_controls(message: str, known: Mapping[str, FieldInfo]) -> str:
    """Call each option that a message sets in backticks by its title."""
    return re.sub(r"`(\w+)`", lambda found: control(known, found[1]) or found[0], message)


def control(known: Mapping[str, FieldInfo], key: str) -> str | None:
    return f"“{known[key].title}”" if key in known and known[key].title else None


def titled(known: Mapping[str, FieldInfo], key: str) -> str | None:
    title = known[key].title if key in known else None
    return title if not title or title.casefold() == key else f"{title} ({key})"
