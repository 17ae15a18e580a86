"""Choose the k items of most benefit."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from core.errors import Key, OptionError
from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.side_constraints.fields import (
    Eligible,
    GroupedTemplate,
    GroupLimits,
    Groups,
    LeastChosen,
    MostChosen,
    Rest,
)
from core.problems.side_constraints.limits import GroupRules
from core.problems.template import Setup, predicting


class TopK(GroupedTemplate):
    name = "top_k"
    title = "Pick the best few"
    summary = "Choose a fixed number or share of the items, for the most total benefit."
    linear: ClassVar[bool] = True
    display = Display(sums_outcome=True, portion="share")
    relaxes: ClassVar[bool] = True

    predict: tuple[str, ...] = predicting("benefits")
    benefits: Annotated[
        Binding,
        Parameter(predictable=True, hints=("benefit", "value", "gain", "profit", "revenue", "score")),
        Field(title="Benefits", description="What choosing each item brings. It may be negative."),
    ]
    k: Annotated[
        Binding,
        Parameter(per="instance", least=0, whole=True, limit=True),
        Field(title="How many to choose", description="A number of items. Give this or a share."),
    ] = None
    share: Annotated[
        Binding,
        Parameter(per="instance", least=0, most=1),
        Field(title="Share to choose", description="A share of the items, such as 0.05 for one in twenty."),
    ] = None
    at_most: bool = Field(
        False, title="Choose fewer if that is better", description="Leave out items that bring nothing."
    )
    eligible: Eligible = None
    least: LeastChosen = None
    most: MostChosen = None
    groups: Groups = None
    group_limits: GroupLimits = Field(default_factory=dict)
    rest: Rest = None

    def build(self, setup: Setup) -> Problem:
        from core.problems.top_k.problem import TopKProblem

        return TopKProblem(GroupRules.of(self.group_limits), self.at_most)

    def changed(self, setting: Mapping[str, Any]) -> Self:
        replaced = {"k": None, "share": None} if setting.keys() & {"k", "share"} else {}
        return super().changed(replaced | dict(setting))

    @model_validator(mode="after")
    def _check_count(self) -> Self:
        if (self.k is None) == (self.share is None):
            raise OptionError(
                "give either ",
                Key("k"),
                " (a number of items) or ",
                Key("share"),
                " (a part of them)",
                code="missing_option",
            )
        return self
