"""The rules for a plan's name, which must be usable in place of a run's id, and in a URL."""

import unicodedata
from collections.abc import Collection
from itertools import count

from core.errors import InputError
from core.options.names import folded

LONGEST_NAME = 60
_PUNCTUATION = " _.'’-·・་־׳״"  # what stands inside words or between them, in one script or another
_JOINERS = "\u200c\u200d"  # invisible, and part of the spelling in Persian and Sinhala


def checked_name(name: str) -> str:
    """Return the name with its spacing tidied, or refuse it."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    is_word = all(_is_in_words(one) or one in _PUNCTUATION for one in name) and any(map(str.isalpha, name))
    if not is_word or not (name[0].isalnum() or name[0] == "_") or len(name) > LONGEST_NAME:
        raise InputError(
            f"'{name[: 2 * LONGEST_NAME]}' cannot be a plan's name. Use up to {LONGEST_NAME} letters, digits, "
            "spaces and hyphens, with at least one letter, such as weekly-calls.",
            code="bad_option",
        )
    return name


def free_name(study: str, taken: Collection[str]) -> str:
    """Suggest an unused name for a plan from its study's name, such as calls-to-mothers or calls-to-mothers-2.

    `taken` holds the names in use, as `folded` gives them.
    """
    words = "".join(one if _is_in_words(one) else " " for one in study.partition(" (")[0].lower()).split()
    stem = "-".join(word for word in words if word[0].isalnum())[: LONGEST_NAME - 10].strip("-")
    stem = stem if any(map(str.isalpha, stem)) else "plan"
    names = (stem if copy == 1 else f"{stem}-{copy}" for copy in count(1))
    return next(name for name in names if folded(name) not in taken)


def _is_in_words(character: str) -> bool:
    """Whether a character is a letter, digit or mark. Hindi and Thai write their vowels as marks."""
    return unicodedata.category(character)[0] in "LMN" or character in _JOINERS
