"""A request for decisions, as the command, the API, the pages and Python all build it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NaiveDatetime, PositiveInt
from pydantic.fields import FieldInfo

from core.errors import InputError, suggestion
from core.history.new_files import CHANGEABLE
from core.history.request import PlannedValue
from core.options import Options
from core.options.names import folded
from core.options.validation import explained
from core.problems.binding import PerGroup
from core.problems.template import Template
from core.tables import Dialect, Files


def _iso_date(given: Any) -> Any:
    """Read text as an ISO date. Pydantic would take 20250314 for a count of seconds."""
    return datetime.fromisoformat(given) if isinstance(given, str) else given


class ReadingOptions(Options):
    """The options that tell a command, or the API, how its file is written."""

    decimal: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None
    encoding: str | None = None

    @property
    def dialect(self) -> Dialect | None:
        reading = self.model_dump(include=set(ReadingOptions.model_fields))
        with explained():
            return Dialect.model_validate(reading) if any(reading.values()) else None


class DecisionRequest(BaseModel):
    """New rows to decide on, and every choice that a user can make about how.

    A field is the option of that name in `dflboard decide` and in the API, unless it has an alias for them.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, validate_by_name=True, defer_build=True
    )

    # The rows.
    files: Files = Field(repr=False)
    file: str  # the one in `files` to decide on
    dialect: Dialect | None = None
    stock: str | None = None  # the one in `files` that counts the stock of goods that keep
    in_stock: str | None = None  # the one in `files` that takes the place of the study's file of flags
    predictions: str | None = None  # the one in `files` with predictions that were made elsewhere

    # What to decide.
    changes: Mapping[str, Any] = Field(
        {}, validation_alias="set"
    )  # to known numbers, or to how a history is read
    scenarios: PositiveInt | None = None  # by default, the count that was best on validation
    buffer: float = Field(0.0, gt=-1, le=10)  # plan for this share more demand than the run would
    next_periods: PositiveInt | None = Field(None, validation_alias="next")  # of a history. By default one
    date: Annotated[NaiveDatetime | None, BeforeValidator(_iso_date)] = None  # as if nothing later were known
    # For the pages. Unless it is None, a history needs no rows for the periods to decide: inputs that are known ahead
    # are as on an ordinary day, but for these.
    planned: tuple[PlannedValue, ...] | None = None
    skip: tuple[str, ...] = ()  # items to leave out, whose places others may take

    # What to print.
    keep: tuple[str, ...] = ()  # columns to copy from the file
    explain: bool = False  # add ranks and reasons
    range: bool = False  # add an accurate forecast and its 80% range
    periods: bool = False  # a schedule's periods in place of its decisions
    groups: bool = False  # each group's share in place of the decisions

    # How a plan records it.
    holdout: float | None = None  # the share of the chosen that gets nothing, by lot
    pilot: float | None = None  # the share of the list whose places go by lot to people who are not on it
    label: str | None = None  # the name of a list that no column names
    replace: bool = False  # supersede a list even if it has a holdout, outcomes or a name
    anew: bool = False  # decide again on rows that an earlier run has decided

    @classmethod
    def options(cls) -> dict[str, FieldInfo]:
        """Return the fields that users set, under the names that the command and the API give them."""
        own = {str(field.validation_alias or name): field for name, field in cls.model_fields.items()}
        return {
            name: own[name] for name in own if name not in ("files", "file", "dialect", "planned")
        } | dict(ReadingOptions.model_fields)

    @classmethod
    def from_options(cls, files: Files, file: str, given: Mapping[str, Any]) -> Self:
        """Build a request from the command's or the API's options, `given` by name as they were typed.

        Numbers may be text, and `set` is a list of KEY=VALUE.
        """
        for name in (name for name in given if name not in cls.options()):
            raise InputError(f"Unknown key '{name}'. {suggestion(name, cls.options())}", code="unknown_name")
        own = {name: value for name, value in given.items() if value is not None}
        reading = {name: own.pop(name) for name in ReadingOptions.model_fields if name in own}
        with explained():
            rows = {"files": files, "file": file, "dialect": ReadingOptions(**reading).dialect}
            return cls.model_validate(own | rows | {"set": _read_changes(own.get("set", ()))})

    @property
    def needs_plan(self) -> bool:
        return (self.holdout, self.pilot, self.label) != (None, None, None) or self.replace or self.anew


def with_group_numbers(changes: Mapping[str, Any], problem: Template) -> dict[str, Any]:
    """Fold changes to one group's number, such as `quotas.rural`, into a change of the whole table `quotas`.

    The other groups keep their numbers.
    """
    gathered: dict[str, Any] = {}
    for key, value in changes.items():
        name, _, group = key.partition(".")
        if name not in problem.marked(PerGroup) or isinstance(value, Mapping):
            gathered[key] = value
        elif group:
            numbers = gathered[name] = dict(gathered.get(name, getattr(problem, name)))
            numbers[next((known for known in numbers if folded(known) == folded(group)), group)] = value
        else:
            raise InputError(
                f"'{name}' has a number for each group. Set one as {name}.GROUP=NUMBER.", code="bad_option"
            )
    return gathered


def _read_changes(given: Sequence[str]) -> dict[str, int | float | str]:
    changes: dict[str, int | float | str] = {}
    for change in given:
        key, _, text = (part.strip() for part in change.partition("="))
        if key in changes:
            raise InputError(f"--set: '{key}' is given twice. Keep one.", code="bad_option")
        changes[key] = text if key in CHANGEABLE else _number(text, change)
    return changes


def _number(text: str, change: str) -> int | float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return int(number) if number.is_integer() else number
    raise InputError(
        f"--set {change}: give a name and a number, such as k=150 or capacity=12.5.", code="bad_option"
    )
