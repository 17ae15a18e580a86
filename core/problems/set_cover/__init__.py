"""Buy sets that cover every product's demand at least cost."""

from typing import Annotated, ClassVar

from pydantic import Field

from core.options import File
from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.files import Files
from core.problems.problem import Problem
from core.problems.side_constraints.fields import GroupedTemplate, GroupLimits
from core.problems.template import Setup, predicting


class SetCover(GroupedTemplate):
    name = "set_cover"
    title = "Cover demand with bundles"
    summary = (
        "Buy whole numbers of sets, such as kits or shifts, that cover every product's demand at least cost. "
        "Demand that is left uncovered costs extra."
    )
    same_items = True
    stakes = ("penalty", "shortage_cost")
    two_stage: ClassVar[bool] = True
    corrects: ClassVar[bool] = True
    display = Display(decision="Number to buy", amounts=True)

    predict: tuple[str, ...] = predicting("demands")
    demands: Annotated[
        Binding,
        Parameter(
            predictable=True, least=0, cautious=1, counts=True, hints=("demand", "need", "sales", "quantity")
        ),
        Field(title="Demands", description="How much of each product is needed."),
    ]
    sets: Annotated[str, File()] = Field(
        title="Sets",
        description="A table with the columns set and cost, and one per product: how much of it the set covers.",
    )
    penalty: float = Field(
        5.0,
        ge=1,
        title="Penalty",
        description="An uncovered unit costs this many times the dearest set that covers its product.",
    )
    shortage_cost: Annotated[
        Binding,
        Parameter(least=0, hints=("shortage",)),
        Field(
            title="Cost of a shortage",
            description="Your own cost per uncovered unit, in place of the penalty.",
        ),
    ] = None
    # The decision is about sets and not about the items, so these name columns of the sets' table.
    eligible: str | None = Field(
        None,
        title="Eligible",
        description="A column of the sets' table, of 1 and 0. A set with 0 is ruled out.",
    )
    least: str | None = Field(
        None, title="Least amount", description="A column of the sets' table: the least to buy of each."
    )
    most: str | None = Field(
        None, title="Greatest amount", description="A column of the sets' table: the most to buy of each."
    )
    groups: str | None = Field(
        None, title="Groups", description="The column of the sets' table that names each set's group."
    )
    group_limits: GroupLimits = Field(default_factory=dict)

    def entry_names(self, files: Files, parameter: str) -> tuple[str, ...]:
        table = files.table(self.sets)
        others = ("set", "cost", self.eligible, self.least, self.most, self.groups)
        taken = {table.column(name) for name in others if name}
        return tuple(name for name in table.columns if name not in taken and table.look(name) == "number")

    def build(self, setup: Setup) -> Problem:
        from core.problems.set_cover.problem import SetCoverProblem
        from core.problems.set_cover.sets import read_sets

        table = setup.files.table(self.sets, setup.dialect)
        named = {
            key: column for key in ("eligible", "least", "most", "groups") if (column := getattr(self, key))
        }
        sets = read_sets(table, setup.items, named, self.group_limits, priced=self.shortage_cost is not None)
        return SetCoverProblem(sets, self.penalty)
