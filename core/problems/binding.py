"""How a template declares a parameter, and what a study may bind to it."""

import math
import reprlib
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import BeforeValidator

from core.arrays import Floats, Ints

# Where lists have limits per group, the batch's entry for each list's length as a multiple of `population`.
GROWTH = "growth"


@dataclass(frozen=True)
class Parameter:
    """Marks a template's field as one that is filled from the user's data, and says which values it takes.

    Attributes:
        per: Whether it has a value for each item, or for each instance.
        text: It holds names, such as a group or a node, and not numbers.
        filled: With `text`, a blank name is refused.
        several: A list of columns gives it several numbers per item or instance.
        per_offer: With `several`, it has one number for each of `Template.alternatives`.
        predictable: It may be named in `predict`.
        least: True values below this are refused.
        most: True values above this are refused.
        whole: True values must be whole numbers.
        per_unit: It is a price, so it holds for every part of its period, and an absent one is not 0.
        limit: It is a budget, so it grows with the size of a list, and the Brief varies it.
        cautious: The direction in which a prediction errs on the safe side: 1 is too high, and -1 too low.
        hindsight: It is known only afterwards, so it is never an input, and is absent when deciding on new rows.
        sold_out: It tells where sales are only a lower bound on demand: where it is 0, or where they reach it.
        calendar: Left unbound in a history, it gets each period's length or its start on the clock, in hours.
        hints: Words in a column's name that suggest this parameter to the form.
        counts: It is a number of goods, so 0 means that none were sold, and the form prefers units to money.

    Example:
        >>> from typing import Annotated
        >>> from dflboard import Binding, Parameter, Template
        >>> class Workload(Template):
        ...     pay: Annotated[Binding, Parameter(predictable=True)]
        ...     hours: Annotated[Binding, Parameter(per="instance", least=0, limit=True)]
        >>> list(Workload.parameters())
        ['pay', 'hours']
    """

    per: Literal["item", "instance"] = "item"
    text: bool = False
    filled: bool = False
    several: bool = False
    per_offer: bool = False
    predictable: bool = False
    least: float = -math.inf
    most: float = math.inf
    whole: bool = False
    per_unit: bool = False
    limit: bool = False
    cautious: Literal[-1, 0, 1] = 0
    hindsight: bool = False
    sold_out: Literal["at zero", "when reached"] | None = None
    calendar: Literal["length", "start"] | None = None
    hints: tuple[str, ...] = ()
    counts: bool = False

    @property
    def by_row(self) -> bool:
        """Whether each item has several numbers, so that the parameter's array is (items, columns)."""
        return self.several and self.per == "item"


@dataclass(frozen=True)
class PerGroup:
    """Marks a template's field that holds a number for some of the groups, such as `{ north = 20 }`.

    Attributes:
        groups: The text parameter that names each item's group.
        quota: Whether the numbers are the least shares of a decision that the groups must get, and not limits.

    Example:
        >>> from typing import Annotated
        >>> from dflboard import Binding, Parameter, PerGroup, Template
        >>> class Visits(Template):
        ...     region: Annotated[Binding, Parameter(text=True)]
        ...     most_visits: Annotated[dict[str, int], PerGroup("region")] = {}
        >>> list(Visits.marked(PerGroup))
        ['most_visits']
    """

    groups: str
    quota: bool = False


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _checked(given: Any) -> Any:
    """Return a parameter's value from a study unchanged, or raise ValueError if it has no allowed form.

    It may be None, a number, a column's name, a list of either, or a dict that is not only numbers. This
    gives one message, where pydantic would give one for each member of the union.
    """
    if isinstance(given, dict):
        if given and all(map(is_number, given.values())):
            raise ValueError("for a number per item, name a column that holds it, as in an 'items' file")
        return given
    entries = given if isinstance(given, list | tuple) else [given]
    alike = all(map(is_number, entries)) or all(isinstance(entry, str) for entry in entries)
    if given is None or (entries and alike):
        return given
    raise ValueError(
        "must be a number, a column's name, a list of numbers or a list of columns' names, "
        f"not {reprlib.repr(given)}"
    )


# A table says how the true values of a predicted parameter are estimated, as from a trial: see core/data/targets.
Bound: TypeAlias = int | float | str | tuple[int | float, ...] | tuple[str, ...] | dict[str, Any]
Binding: TypeAlias = Annotated[Bound | None, BeforeValidator(_checked)]
Binding.__doc__ = """The type of a template's field that is filled from the user's data. Annotate it with a `Parameter`.

A study may give a number, a column's name, a list of either, or a table that says how the true values are estimated.

Example:
    >>> from pydantic import TypeAdapter
    >>> from dflboard import Binding
    >>> [TypeAdapter(Binding).validate_python(given) for given in (8, "hours", ["early", "late"])]
    [8, 'hours', ('early', 'late')]
"""


def fault_in(values: Floats, mark: Parameter) -> tuple[int, str] | None:
    """Return the position of a value that a parameter cannot take and the rule that it breaks, or None.

    It is the first of the values that `faults_in` finds.
    """
    found = faults_in(values, mark)
    return (int(found[0][0]), found[1]) if found else None


def faults_in(values: Floats, mark: Parameter) -> tuple[Ints, str] | None:
    """Check values against a parameter's `least`, `most` and `whole`, in that order.

    Returns the positions that break the first broken rule, and that rule in words. None if all are allowed.
    """
    for wrong, rule in (
        (values < mark.least, f"must be at least {mark.least:g}"),
        (values > mark.most, f"must be at most {mark.most:g}"),
        (values % 1 > 0 if mark.whole else np.False_, "must be a whole number"),
    ):
        if wrong.any():
            return np.flatnonzero(wrong), rule
    return None
