"""What the options of a study are built from.

Every table of a study file is a subclass of `Options`, whose one definition feeds the file, the form and the docs.
This package also has the registries that look such classes up by name, the limits on sizes, and the matching of names.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from core.errors import OptionError, suggestion


def one_or_many(given: Any) -> Any:
    """Wrap a string in a tuple, so that an option can be "a" or ["a", "b"]. Anything else is returned as it is."""
    return (given,) if isinstance(given, str) else given


class Options(BaseModel):
    """An immutable table of options, which refuses an unknown key and suggests the nearest one."""

    # A command uses few of these classes, so each builds its validator only when it is first needed.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise OptionError(
                    f"unknown key '{key}'. {suggestion(str(key), cls.model_fields)}", code="unknown_name"
                )
        return given

    @classmethod
    def marked(cls, marker: type) -> dict[str, Any]:
        """Find the fields that are annotated with an instance of `marker`, and return those instances by field."""
        found: Iterable[tuple[str, Any]] = (
            (name, mark) for name, field in cls.model_fields.items() for mark in field.metadata
        )
        return {name: mark for name, mark in found if isinstance(mark, marker)}


ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npz")  # of tables


class File:
    """Marks a field that names a file, so that it is uploaded, stored and sent along with the study."""

    def __init__(self, *endings: str) -> None:
        self.endings = endings  # none: any kind of table


@dataclass(frozen=True)
class Range:
    """Marks a method's numeric option as one that `tune` searches.

    Attributes:
        low: The least value to try.
        high: The greatest value to try.
        log: Whether to search on a logarithmic scale.

    Example:
        >>> from typing import Annotated
        >>> from dflboard import Method, Range
        >>> class Ridge(Method):
        ...     strength: Annotated[float, Range(0.01, 100)] = 1.0
        >>> Ridge.marked(Range)
        {'strength': Range(low=0.01, high=100, log=True)}
    """

    low: float
    high: float
    log: bool = True
