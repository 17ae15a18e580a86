"""Checks for a user's own solver, network or loss in a study.

Code is accepted from Python and from installed plug-ins. A file never holds any, so such a study cannot be stored.
"""

from collections.abc import Mapping
from typing import Any

from core.errors import OptionError
from core.options import Options

ONLY_HERE = (
    "A study with your own solver, network or loss runs only in your Python process, with dflboard.run_study. It "
    "cannot be stored or sent to workers. For that, package your code as a plug-in: see docs/guides/plug-ins.md."
)


def holds_code(value: object) -> bool:
    """Whether some options hold a Python callable, at any depth."""
    if isinstance(value, Options):
        value = tuple(dict(value).values())
    return any(map(holds_code, value)) if isinstance(value, tuple) else callable(value)


def refuse_named_code(study: Mapping[str, Any], methods: Mapping[str, Any]) -> None:
    """Refuse a study that gives `solve` or the method "loss" as plain data, since both need a Python function.

    "loss" is allowed if it is among `methods`, the installed methods by name.
    """
    problem, tables = study.get("problem"), study.get("methods")
    if isinstance(problem, dict) and "solve" in problem and "template" not in problem:
        raise OptionError(
            f"give a solver as dflboard.problem(solve=function). {ONLY_HERE}",
            code="own_code",
            at=("problem",),
        )
    for number, table in enumerate(tables if isinstance(tables, list) else ()):
        if isinstance(table, dict) and table.get("name") == "loss" and "loss" not in methods:
            raise OptionError(
                f"'loss' takes a Python function. {ONLY_HERE}", code="own_code", at=("methods", number)
            )
