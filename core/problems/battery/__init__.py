"""When to charge and discharge a store of energy, before the prices are known."""

from typing import Annotated, ClassVar

from pydantic import Field

from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.periods import PeriodHours
from core.problems.problem import Problem
from core.problems.template import Setup, Template, predicting


class Battery(Template):
    name = "battery"
    title = "Schedule a battery"
    summary = (
        "Buy energy in the cheap periods and sell it in the dear ones, before the prices are known. "
        "Each item is a period, such as an hour of the day."
    )
    schedules = True
    linear: ClassVar[bool] = True
    display = Display(
        "storage",
        item="Period",
        decision="Buy (+) or sell (-)",
        objective="Profit",
        amounts=True,
        total="Energy to buy",
        total_below_zero="Energy to sell",
        details={"profit": "Profit", "best_profit": "Best profit in hindsight", "sold": "Energy sold"},
    )

    predict: tuple[str, ...] = predicting("prices")
    prices: Annotated[
        Binding,
        Parameter(predictable=True, per_unit=True, hints=("price", "tariff", "spot")),
        Field(title="Prices", description="The price of a unit of energy in each period, such as per MWh."),
    ]
    power: Annotated[
        Binding,
        Parameter(per="instance", least=0),
        Field(title="Power", description="The most energy that is bought or sold in an hour, such as in MW."),
    ]
    energy: Annotated[
        Binding,
        Parameter(per="instance", least=0),
        Field(title="Energy", description="The most that the battery holds, such as in MWh."),
    ]
    efficiency: Annotated[
        Binding,
        Parameter(per="instance", least=0.01, most=1),
        Field(title="Efficiency", description="The share of the energy bought that can be sold again."),
    ] = 0.9
    wear: Annotated[
        Binding,
        Parameter(per="instance", least=0),
        Field(title="Wear", description="What each unit sold costs in battery life, in the prices' units."),
    ] = 0
    start: Annotated[
        Binding,
        Parameter(per="instance", least=0),
        Field(
            title="Stored at the start",
            description="The energy held before the first period. At least as much is left after the last.",
        ),
    ] = 0
    period_hours: PeriodHours = None

    def build(self, setup: Setup) -> Problem:
        from core.problems.battery.problem import BatteryProblem

        return BatteryProblem()
