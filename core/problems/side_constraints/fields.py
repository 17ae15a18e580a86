"""How a template declares the side constraints."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from core.errors import Key, OptionError, listing
from core.options.names import folded
from core.problems.binding import Binding, Parameter, PerGroup
from core.problems.template import Template


def distinct_names(table: Mapping[str, Any], noun: str = "group") -> Mapping[str, Any]:
    seen: dict[str, str] = {}
    for name in table:
        if seen.setdefault(folded(name), name) != name:
            raise ValueError(f"'{seen[folded(name)]}' and '{name}' are the same {noun}: keep one of them")
    return table


def _shares(quotas: Mapping[str, float]) -> Mapping[str, float]:
    for name, share in quotas.items():
        if not 0 <= share <= 1:
            raise ValueError(f"the quota of '{name}' is {share:g}: write a share, such as 0.4 for 40%")
    if (together := sum(quotas.values())) > 1 + 1e-12:
        raise ValueError(f"the quotas of {listing(quotas)} add up to {together:g}: lower them to 1 or less")
    return distinct_names(quotas)


Eligible: TypeAlias = Annotated[
    Binding,
    Parameter(least=0, most=1, whole=True, hints=("eligible", "allowed")),
    Field(title="Eligible", description="A column of 1 and 0. An item with 0 is ruled out."),
]
Rest: TypeAlias = Annotated[
    Binding,
    Parameter(per="instance", least=0, whole=True),
    Field(
        title="Periods of rest",
        description="In a log: nobody is listed within this many periods after a treatment. By default 0.",
    ),
]
LeastChosen: TypeAlias = Annotated[
    Binding,
    Parameter(least=0, most=1, whole=True, hints=("required", "mandatory")),
    Field(title="Must be chosen", description="A column of 1 and 0. An item with 1 is always chosen."),
]
MostChosen: TypeAlias = Annotated[
    Binding,
    Parameter(least=0, most=1, whole=True),
    Field(title="May be chosen", description="A column of 1 and 0. An item with 0 is never chosen."),
]
Least: TypeAlias = Annotated[
    Binding,
    Parameter(least=0, hints=("minimum",)),
    Field(title="Least amount", description="The least to take of each eligible item."),
]
Most: TypeAlias = Annotated[
    Binding,
    Parameter(least=0, hints=("maximum",)),
    Field(title="Greatest amount", description="The most to take of each item."),
]
Groups: TypeAlias = Annotated[
    Binding,
    Parameter(text=True, hints=("group", "region", "district", "category")),
    Field(title="Groups", description="The column that names each item's group."),
]
GroupLimits: TypeAlias = Annotated[
    dict[str, Annotated[float, Field(ge=0)]],
    AfterValidator(distinct_names),
    PerGroup("groups"),
    Field(
        title="Limits per group",
        description="The most to take from a group in one decision, such as { north = 20 }. "
        "It grows with a list, as the budget does.",
    ),
]
Quotas: TypeAlias = Annotated[
    dict[str, float],
    AfterValidator(_shares),
    PerGroup("groups", quota=True),
    Field(
        title="Least shares", description="The least share of the list for a group, such as { rural = 0.4 }."
    ),
]


class GroupedTemplate(Template):
    """The base of a template with `groups`. Subclasses declare the fields, so that they choose the form's order."""

    @property
    def separable(self) -> bool:
        return not self.same_items

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        for key, mark in self.marked(PerGroup).items():
            if getattr(self, key) and getattr(self, mark.groups) is None:
                raise OptionError(
                    Key(key),
                    " needs ",
                    Key(mark.groups),
                    ": the column that names each item's group",
                    code="missing_option",
                )
        return self
