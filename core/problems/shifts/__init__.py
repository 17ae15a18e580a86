"""How many workers to put on each shift, before the demand is known."""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from core.arrays import Arrays, Floats
from core.errors import Key, OptionError
from core.problems.batch import Parameters
from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.periods import PeriodHours, PeriodStarts, period_hours, period_starts
from core.problems.problem import Problem
from core.problems.shifts.roster import Roster, clock_time
from core.problems.template import Setup, Template, predicting


class Shifts(Template):
    name = "shifts"
    title = "Staff the shifts"
    summary = (
        "Put whole numbers of workers on each shift before the demand is known, at the least cost in wages and "
        "unserved demand. Each item is a period, such as an hour of the day."
    )
    schedules = True
    stakes = ("wage", "shortage_cost", "serves")
    two_stage: ClassVar[bool] = True
    display = Display(
        "cover",
        item="Shift",
        decision="Workers",
        objective="Cost",
        amounts=True,
        total="Workers in all",
        details={
            "cost": "Cost",
            "best_cost": "Least cost in hindsight",
            "wages": "Wages",
            "unserved": "Demand not served",
            "service_level": "Periods in which demand was met in full",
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
            hints=("arrivals", "calls", "visits", "customers", "patients", "demand"),
        ),
        Field(title="Demands", description="How much there is to serve in each period, such as arrivals."),
    ]
    starts: tuple[Annotated[float, Field(ge=0, lt=24)], ...] = Field(
        min_length=1,
        title="Shifts start at",
        description="Hours of the day, such as 0, 8, 16. Half past eight is 8.5.",
    )
    length: tuple[Annotated[float, Field(ge=0.01, le=24)], ...] = Field(
        min_length=1, title="Length of a shift", description="In hours: one for all, or one for each start."
    )
    serves: Annotated[
        Binding,
        Parameter(per="instance", least=0),
        Field(title="Served in an hour", description="How much of the demand one worker serves in an hour."),
    ] = 1
    wage: Annotated[
        Binding,
        Parameter(per="instance", least=0),
        Field(title="Wage", description="What one worker costs for an hour."),
    ]
    shortage_cost: Annotated[
        Binding,
        Parameter(least=0, hints=("shortage",)),
        Field(
            title="Cost of a shortage",
            description="What each unit of demand costs that is not served in its period.",
        ),
    ]
    period_hours: PeriodHours = None
    period_starts: PeriodStarts = None

    def learn(self, train: Parameters) -> Arrays:
        """Return how many `days` an instance spans, and whether it is a calendar week (`is_week`).

        Two to seven days with given `period_starts` count as a week of seven, since some days may always be
        closed.
        """
        end = (period_starts(train) + period_hours(train)).max()
        days = max(1, int(np.ceil((end - 1) / 24)))  # a day has 25 hours when the clocks go back
        is_week = 1 < days <= 7 and "period_starts" in train
        return {"days": np.array(7 if is_week else days), "is_week": np.array(is_week)}

    def cost_of_error(self, known: Parameters) -> Floats:
        saved = known["shortage_cost"] * known.by_item("serves")
        return (saved / np.maximum(known.by_item("wage"), 1e-100))[:, None]

    def build(self, setup: Setup) -> Problem:
        from core.problems.shifts.problem import ShiftsProblem

        days, is_week = int(setup.learned["days"]), bool(setup.learned["is_week"])
        return ShiftsProblem(Roster.of(self.starts, self.length, days, is_week))

    @field_validator("starts", "length", mode="before")
    @classmethod
    def _one_or_many_hours(cls, given: Any) -> Any:
        return (given,) if isinstance(given, int | float) else given

    @model_validator(mode="after")
    def _check_shifts(self) -> Self:
        if len(self.length) not in (1, len(self.starts)):
            raise OptionError(
                f"there are {len(self.length)} lengths, but ",
                Key("starts"),
                f" has {len(self.starts)}. Give one length for all the shifts, or one for each",
                code="mismatch",
                at=("length",),
            )
        roster = Roster.of(self.starts, self.length, days=1, is_week=False)
        for number, name in enumerate(roster.names):
            if name in roster.names[:number]:
                raise OptionError(
                    f"two shifts of the same length start at {clock_time(roster.starts[number])}. Keep one",
                    at=("starts",),
                )
        return self
