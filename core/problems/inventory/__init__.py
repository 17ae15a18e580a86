"""How much to order of goods that keep, when an order takes time to arrive.

A policy predicts an *outlook* of two numbers for each item and period: its demand per period until an order that is
placed now arrives, and its demand per period from then until the next order arrives. The order is what the second
calls for, less the stock that the first would leave. `kernel.py` replays that rule in date order.
"""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from core.arrays import Floats
from core.errors import Key, OptionError
from core.options import ENDINGS, File
from core.problems.batch import Parameters
from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.template import Setup, Template, predicting

LONGEST = 1_000  # periods of a lead time or an ordering interval


class Inventory(Template):
    name = "inventory"
    title = "Keep goods in stock"
    summary = (
        "Order goods that keep, from their sales history. What is left over stays in stock, and an order may take "
        "several periods to arrive."
    )
    stakes = ("shortage_cost", "service_level", "holding_cost")
    carries_over = True
    follows_new_costs = False  # an outlook is no forecast of one period, so it has no errors to weigh
    two_stage: ClassVar[bool] = True
    relaxes: ClassVar[bool] = True
    separable: ClassVar[bool] = True
    has_model: ClassVar[bool] = False
    scenario_counts: ClassVar[tuple[int, ...]] = (50,)
    display = Display(
        kind="purchase",
        service="fill_rate",
        decision="Order",
        amounts=True,
        total="Total to order",
        details={
            "holding": "Cost of holding stock",
            "shortage": "Cost of shortages",
            "ordering": "Cost of placing orders",
            "fill_rate": "Demand that was met from stock",
            "stock": "Units in stock",
        },
        shares=("fill_rate",),
        levels=("stock",),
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
    in_stock: Annotated[
        Binding,
        Parameter(
            least=0, most=1, whole=True, hindsight=True, sold_out="at zero", hints=("available", "in_stock")
        ),
        Field(
            title="In stock",
            description="0 or false where the item was sold out. Its sales there are a lower bound, and its demand "
            "is estimated. A file's name stands for `in_stock_file`.",
        ),
    ] = None
    in_stock_file: Annotated[str | None, File()] = Field(
        None,
        title="In stock, as a file",
        description="Those flags, with a row per item and a column per date.",
    )
    lead_time: Annotated[
        Binding,
        Parameter(least=0, most=LONGEST, whole=True, hints=("lead",)),
        Field(
            title="Lead time",
            description="How many periods later an order arrives. With 0, it serves the period in which it is placed.",
        ),
    ]
    holding_cost: Annotated[
        Binding,
        Parameter(least=0, hints=("holding", "carrying")),
        Field(title="Holding cost", description="What a unit costs that is left at the end of a period."),
    ]
    shortage_cost: Annotated[
        Binding,
        Parameter(least=0, hints=("shortage", "margin")),
        Field(
            title="Shortage cost",
            description="What a unit of unmet demand costs: once if it is lost, and each period if it is backordered.",
        ),
    ] = None
    service_level: Annotated[
        Binding,
        Parameter(least=0.01, most=0.9999, hints=("service",)),
        Field(
            title="Service level",
            description="In place of a shortage cost: the share of periods to aim to end with no shortage, such as "
            "0.95. A unit short then costs level / (1 - level) times the holding cost.",
        ),
    ] = None
    unmet: Literal["lost", "backordered"] = Field(
        "lost",
        title="Unmet demand is",
        description="lost: the customer goes elsewhere. backordered: the customer waits for the next arrival.",
    )
    step: Annotated[
        Binding,
        Parameter(least=0, hints=("pack", "step", "multiple")),
        Field(
            title="Pack size",
            description="Orders are multiples of this. With 0, any amount will do. "
            "By default 1 if the demands are all whole, and else 0.",
        ),
    ] = None
    least: Annotated[
        Binding,
        Parameter(least=0, hints=("moq", "minimum")),
        Field(title="Smallest order", description="An item's order is either 0, or at least this."),
    ] = None
    order_cost: Annotated[
        Binding,
        Parameter(least=0),
        Field(title="Cost per order", description="What it costs to order an item, whatever the amount."),
    ] = None
    every: int = Field(
        1,
        ge=1,
        le=LONGEST,
        title="Order every",
        description="How many periods pass from one order to the next.",
    )

    def resolved(self, truth: Callable[[], Parameters]) -> Self:
        if self.step is not None:
            return self
        return self.model_copy(update={"step": 0 if (truth()["demands"] % 1).any() else 1})

    @property
    def flags_file(self) -> str | None:
        return self.in_stock_file

    def cost_of_error(self, known: Parameters) -> Floats:
        return (shortage_costs(known) / np.maximum(known["holding_cost"], 1e-100))[:, None]

    def build(self, setup: Setup) -> Problem:
        from core.problems.inventory.problem import InventoryProblem

        return InventoryProblem(lost=self.unmet == "lost", every=self.every)

    @model_validator(mode="before")
    @classmethod
    def _flags_from_file(cls, given: Any) -> Any:
        flags = given.get("in_stock") if isinstance(given, dict) else None
        if isinstance(flags, str) and flags.casefold().endswith(ENDINGS):
            return given | {"in_stock": None, "in_stock_file": flags}
        return given

    @model_validator(mode="after")
    def _check_shortage(self) -> Self:
        either = Key("shortage_cost"), " or ", Key("service_level")
        if self.shortage_cost is None and self.service_level is None:
            raise OptionError("say what a shortage costs, with ", *either, code="missing_option")
        if self.shortage_cost is not None and self.service_level is not None:
            raise OptionError("give ", *either, ", and not both", code="conflicting_options")
        return self


def shortage_costs(known: Parameters) -> Floats:
    """Return the cost of a unit of unmet demand, (items,).

    It is `shortage_cost` if that is given, and otherwise the holding cost x level / (1 - level), for the
    service level.
    """
    if "shortage_cost" in known:
        return known["shortage_cost"]
    return known["holding_cost"] * known["service_level"] / (1 - known["service_level"])
