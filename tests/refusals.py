"""Asserting that input is refused, by the error's code and place and not by its sentence."""

import pytest

from core.errors import InputError, Key


def refused(code, *words, keys=(), **place):
    """A context manager that expects an InputError with this code. It can be kept in a table of cases.

    Args:
        code: The error's code.
        *words: Text that the message must hold, such as the user's own names and numbers.
        keys: Options that it must mention, each as a name or as a `Key` with the value to give it.
        **place: Any of its `file`, `row`, `column` and `at`.
    """

    def check(error):
        mentioned = [form for key in error.keys for form in (key.name, Key(key.name, key.value))]
        assert error.code == code, error
        assert {name: getattr(error, name) for name in place} == place, error
        assert [key for key in keys if key not in mentioned] == [], error
        assert [word for word in words if word not in str(error)] == [], error
        return True

    return pytest.raises(InputError, check=check)
