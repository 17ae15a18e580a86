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
    """Marks a template's field as bound to data: `Annotated[Binding, Parameter(...), Field(...)]`."""

    per: Literal["item", "instance"] = "item"
    text: bool = False  # names, such as a group or a node, and not numbers
    filled: bool = False  # with `text`: a blank name is refused
    several: bool = False  # a list of columns gives several numbers per item or instance
    per_offer: bool = False  # with `several`: one number for each of `Template.offer_names`
    predictable: bool = False
    least: float = -math.inf  # true values outside these bounds are refused
    most: float = math.inf
    whole: bool = False  # true values must be whole numbers
    per_unit: bool = False  # a price: it holds for every part of its period, and an absent one is not 0
    limit: bool = False  # a budget: it grows with the size of a list, and the Brief varies it
    cautious: Literal[-1, 0, 1] = 0  # the direction in which a prediction errs on the safe side
    hindsight: bool = False  # known only afterwards: never an input, and absent when deciding on new rows
    # Left unbound in a history, it gets each period's length or its start on the clock, both in hours.
    calendar: Literal["length", "start"] | None = None
    hints: tuple[str, ...] = ()  # words in a column's name that suggest this parameter to the form
    trial: bool = False  # a benefit, which the form offers to estimate from a randomised trial
    counts: bool = False  # a number of goods: the form prefers a column of units to one of money
    typed_in: bool = False  # usually one typed number, so a template is suggested even if no column holds it
    uses_limit: bool = False  # how much of the limit an item takes, from which the form guesses the limit
    step_of: str = (
        ""  # decisions are multiples of it. The form guesses 1 if the parameter named here is whole
    )

    @property
    def by_row(self) -> bool:
        """Whether each item has several numbers, and so needs a row of its own."""
        return self.several and self.per == "item"


@dataclass(frozen=True)
class PerGroup:
    """Marks a template's field that holds a number for some of the groups, such as { north = 20 }."""

    groups: str  # the parameter that names each item's group
    quota: bool = False  # the numbers are the least shares of a decision that the groups must get


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _checked(given: Any) -> Any:
    """Refuse a bad binding with one message. Pydantic would give one for each member of the union."""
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


def fault_in(values: Floats, mark: Parameter) -> tuple[int, str] | None:
    """The first value that a parameter cannot take, and the rule that it breaks."""
    found = faults_in(values, mark)
    return (int(found[0][0]), found[1]) if found else None


def faults_in(values: Floats, mark: Parameter) -> tuple[Ints, str] | None:
    """All the values that break the first rule that any does, and that rule."""
    for wrong, rule in (
        (values < mark.least, f"must be at least {mark.least:g}"),
        (values > mark.most, f"must be at most {mark.most:g}"),
        (values % 1 > 0 if mark.whole else np.False_, "must be a whole number"),
    ):
        if wrong.any():
            return np.flatnonzero(wrong), rule
    return None
