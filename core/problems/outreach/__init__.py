"""Whom to contact, within a budget and with a fair share for named groups."""

from typing import Annotated, ClassVar

from pydantic import Field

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
    Quotas,
    Rest,
)
from core.problems.side_constraints.limits import GroupRules
from core.problems.template import Setup, predicting


class Outreach(GroupedTemplate):
    name = "outreach"
    title = "Choose whom to contact"
    summary = (
        "Make the list of people whom a call or visit helps most, within a budget, "
        "and with a least share of the list for the groups that you name."
    )
    linear: ClassVar[bool] = True
    display = Display(totalled=("costs",), sums_outcome=True)

    predict: tuple[str, ...] = predicting("benefits")
    benefits: Annotated[
        Binding,
        Parameter(predictable=True, hints=("benefit", "uplift", "effect", "gain", "value")),
        Field(title="Benefits", description="What contacting each person brings. It may be negative."),
    ]
    costs: Annotated[
        Binding,
        Parameter(least=0, hints=("cost", "minutes", "duration")),
        Field(
            title="Costs",
            description="What each contact takes from the budget. With 1, the budget is a count.",
        ),
    ] = 1
    budget: Annotated[
        Binding,
        Parameter(per="instance", least=0, limit=True, hints=("budget",)),
        Field(title="Budget", description="The most that the contacts may cost together."),
    ]
    groups: Groups = None
    quotas: Quotas = Field(default_factory=dict)
    group_limits: GroupLimits = Field(default_factory=dict)
    eligible: Eligible = None
    least: LeastChosen = None
    most: MostChosen = None
    rest: Rest = None

    def build(self, setup: Setup) -> Problem:
        from core.problems.outreach.problem import OutreachProblem

        return OutreachProblem(GroupRules.of(self.group_limits, self.quotas))
