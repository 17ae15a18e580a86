"""The cheapest round trip through every node of a graph: the travelling salesperson problem."""

from collections.abc import Callable
from typing import Annotated, ClassVar, Self

from pydantic import Field

from core.problems.batch import Parameters
from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.side_constraints.fields import Eligible
from core.problems.template import Setup, Template, predicting


class Tour(Template):
    name = "tour"
    title = "Find the cheapest round trip"
    summary = (
        "Visit every node of a network once and return to the start, at least cost (the travelling "
        "salesperson problem). Each item is an edge."
    )
    linear: ClassVar[bool] = True
    display = Display("round_trip", ends=("tails", "heads"), ranked=False, sums_outcome=True)

    predict: tuple[str, ...] = predicting("costs")
    costs: Annotated[
        Binding,
        Parameter(predictable=True, hints=("cost", "minutes", "duration", "travel", "length", "distance")),
        Field(title="Costs", description="What it costs to use each edge. It may be negative."),
    ]
    tails: Annotated[
        Binding,
        Parameter(text=True, filled=True, hints=("tail", "from")),
        Field(title="From", description="The node at one end of each edge."),
    ]
    heads: Annotated[
        Binding,
        Parameter(text=True, filled=True, hints=("head", "to")),
        Field(title="To", description="The node at its other end."),
    ]
    directed: bool | None = Field(
        None,
        title="One-way edges",
        description="Each edge leads only from its first node to its second, so the way back is another item. "
        "By default, if every edge has a way back and their costs differ.",
    )
    eligible: Eligible = None

    def resolved(self, truth: Callable[[], Parameters]) -> Self:
        if self.directed is not None:
            return self
        from core.problems.tour.direction import is_directed

        return self.model_copy(update={"directed": is_directed(truth())})

    def build(self, setup: Setup) -> Problem:
        from core.problems.tour.problem import TourProblem

        return TourProblem(bool(self.directed))
