"""Choose the items of most value that fit a capacity."""

from typing import Annotated, ClassVar, Self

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
)
from core.problems.side_constraints.limits import GroupRules
from core.problems.template import Setup, predicting


class Knapsack(GroupedTemplate):
    name = "knapsack"
    title = "Fill a budget"
    summary = (
        "Choose the items of most total value whose weights fit a capacity. "
        "If they turn out not to fit, some are discarded at a penalty."
    )
    stakes = ("penalty",)
    scenario_counts: ClassVar[tuple[int, ...]] = (1, 5, 10, 25)
    display = Display(objective="Value", totalled=("weights",))

    predict: tuple[str, ...] = predicting("values")
    values: Annotated[
        Binding,
        Parameter(predictable=True, hints=("value", "profit", "benefit", "revenue", "price")),
        Field(title="Values", description="What each item brings if it is chosen. It may be negative."),
    ]
    weights: Annotated[
        Binding,
        Parameter(
            predictable=True,
            least=0,
            cautious=1,
            hints=("weight", "cost", "size", "duration"),
        ),
        Field(title="Weights", description="How much of the capacity each item takes."),
    ]
    capacity: Annotated[
        Binding,
        Parameter(
            per="instance", predictable=True, least=0, limit=True, cautious=-1, hints=("capacity", "budget")
        ),
        Field(title="Capacity", description="The most that the chosen items may weigh together."),
    ]
    penalty: float = Field(
        1.0,
        ge=0,
        title="Penalty",
        description="Discarding an item that does not fit loses its value, and this many times that value again.",
    )
    eligible: Eligible = None
    least: LeastChosen = None
    most: MostChosen = None
    groups: Groups = None
    group_limits: GroupLimits = Field(default_factory=dict)

    def build(self, setup: Setup) -> Problem:
        from core.problems.knapsack.problem import KnapsackProblem
        from core.problems.knapsack.uncertain import UncertainKnapsackProblem

        rules = GroupRules.of(self.group_limits)
        return UncertainKnapsackProblem(rules, self.penalty) if self.corrects else KnapsackProblem(rules)

    @property
    def linear(self) -> bool:
        return not self.corrects

    @property
    def two_stage(self) -> bool:
        return self.corrects

    @property
    def corrects(self) -> bool:
        return self.predict != ("values",)

    @model_validator(mode="after")
    def _check_required(self) -> Self:
        if self.least is not None and self.corrects:
            raise OptionError(
                Key("least"),
                " needs known weights and a known capacity, as nothing else ensures that an item fits",
                code="conflicting_options",
            )
        return self
