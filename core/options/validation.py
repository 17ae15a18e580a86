"""Rewording pydantic's validation errors as an `InputError` that names the place in the study."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from core.error_codes import Code
from core.errors import InputError, OptionError, Place

# Pydantic words these faults in Python's terms.
_CAUSES = {
    "missing": "this is required",
    "int_type": "give a whole number, not {given}",
    "int_parsing": "give a whole number, not {given}",
    "int_from_float": "give a whole number, not {given}",
    "float_type": "give a number, not {given}",
    "float_parsing": "give a number, not {given}",
    "finite_number": "give a finite number, not {given}",
    "greater_than": "give a number greater than {gt:,.12g}, not {given}",
    "greater_than_equal": "give a number of at least {ge:,.12g}, not {given}",
    "less_than": "give a number less than {lt:,.12g}, not {given}",
    "less_than_equal": "give a number of at most {le:,.12g}, not {given}",
    "literal_error": "choose {expected}, not {given}",
    "too_short": "give at least {min_length}, not {actual_length}",
    "too_long": "give at most {max_length} entries, not {actual_length}",
    "tuple_type": "give a list in square brackets, not {given}",
    "model_type": "give a table of keys, or {{}} for the defaults, not {given}",
    "dict_type": "give a table of keys, such as {{ north = 20 }}, not {given}",
}


@contextmanager
def explained(*table: str | int) -> Iterator[None]:
    """Turn a pydantic `ValidationError` in the block into an `InputError` about its first fault.

    `table` is the path in the study to the options being validated, such as `"methods", 2`.
    """
    try:
        yield
    except ValidationError as error:
        raise faults_of(error, *table)[0] from None


def faults_of(error: ValidationError, *table: str | int) -> list[InputError]:
    """Return an `InputError` in plain words for each fault of a failed pydantic validation.

    `table` is the path in the study to the options that were validated, such as `"methods", 2`.
    """
    return [_worded(fault, table) for fault in error.errors()]


def _worded(fault: Mapping[str, Any], table: Place) -> InputError:
    cause = _cause(fault)
    at, parts = (*table, *_place(fault["loc"]), *cause.at), list(cause.parts)
    if not at and isinstance(parts[0], str):
        parts[0] = parts[0][:1].upper() + parts[0][1:]
    if not str(parts[-1]).endswith((".", "?")):
        parts.append(".")
    return InputError(*parts, code=cause.code, at=at)


def _cause(fault: Mapping[str, Any]) -> InputError:
    context, given = fault.get("ctx", {}), reprlib.repr(fault["input"])
    if raised := context.get("error"):
        return raised if isinstance(raised, InputError) else OptionError(str(raised))
    if fault["type"] in _CAUSES:
        code: Code = "missing_option" if fault["type"] == "missing" else "bad_option"
        return InputError(_CAUSES[fault["type"]].format(given=given, **context), code=code)
    return OptionError(f"{fault['msg'][0].lower()}{fault['msg'][1:]}, not {given}")


def _place(path: Place) -> Place:
    """Return the path of a pydantic error with only option names and list positions left in it.

    The names of union members and validators, which pydantic adds, are dropped.
    """
    return tuple(
        key
        for key in path
        if isinstance(key, int) or (key.isidentifier() and key not in ("int", "float", "str"))
    )
