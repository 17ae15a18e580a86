"""How much to order before demand is known."""

from collections.abc import Callable
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.problems.batch import Parameters
from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.side_constraints.fields import Eligible, GroupedTemplate, GroupLimits, Groups, Least, Most
from core.problems.side_constraints.limits import GroupRules
from core.problems.template import Setup, predicting


class Newsvendor(GroupedTemplate):
    name = "newsvendor"
    title = "Decide how much to order"
    summary = (
        "Order goods that do not keep, such as fresh food, before their demand is known. Too little and too much "
        "both have a cost, and leftovers are gone by the next order."
    )
    stakes = ("underage", "overage")
    two_stage: ClassVar[bool] = True
    relaxes: ClassVar[bool] = True
    display = Display(
        decision="Order",
        amounts=True,
        total="Total to order",
        totalled=("sizes",),
        details={
            "waste": "Units left over",
            "shortage": "Units short",
            "service_level": "Cases in which demand was met in full",
        },
        shares=("service_level",),
        service="service_level",
    )

    predict: tuple[str, ...] = predicting("demands")
    demands: Annotated[
        Binding,
        Parameter(
            predictable=True,
            least=0,
            cautious=1,
            counts=True,
            hints=("demand", "sales", "sold", "quantity", "units"),
        ),
        Field(title="Demands", description="How much of each item was wanted."),
    ]
    underage: Annotated[
        Binding,
        Parameter(least=0, hints=("underage", "margin", "shortage")),
        Field(
            title="Cost of one too few", description="What a unit of unmet demand costs, such as its margin."
        ),
    ]
    overage: Annotated[
        Binding,
        Parameter(least=0, hints=("overage", "waste", "holding")),
        Field(title="Cost of one too many", description="What a unit that is left over costs."),
    ]
    step: Annotated[
        Binding,
        Parameter(least=0, hints=("pack", "step", "multiple")),
        Field(
            title="Pack size",
            description="Orders are multiples of this. With 0, any amount will do. "
            "By default 1 if the demands are all whole, and else 0.",
        ),
    ] = None
    capacity: Annotated[
        Binding,
        Parameter(per="instance", least=0, limit=True, hints=("capacity",)),
        Field(title="Capacity", description="The most space or money that all the orders may take together."),
    ] = None
    sizes: Annotated[
        Binding,
        Parameter(least=0, hints=("volume", "space")),
        Field(title="Sizes", description="How much of the capacity one unit takes. By default, 1."),
    ] = None
    stock: Annotated[
        Binding,
        Parameter(least=0, hindsight=True, sold_out="when reached", hints=("stock",)),
        Field(
            title="Stock",
            description="How much was on offer. Sales that reach it are a lower bound, and demand is estimated there.",
        ),
    ] = None
    eligible: Eligible = None
    least: Least = None
    most: Most = None
    groups: Groups = None
    group_limits: GroupLimits = Field(default_factory=dict)

    def resolved(self, truth: Callable[[], Parameters]) -> Self:
        if self.step is not None:
            return self
        return self.model_copy(update={"step": 0 if (truth()["demands"] % 1).any() else 1})

    def cost_of_error(self, known: Parameters) -> Floats:
        return (known["underage"] / np.maximum(known["overage"], 1e-100))[:, None]

    def build(self, setup: Setup) -> Problem:
        from core.problems.newsvendor.problem import NewsvendorProblem

        return NewsvendorProblem(GroupRules.of(self.group_limits, ceiling=np.inf))
