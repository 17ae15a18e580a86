"""The cheapest route from a source to a sink of a directed graph."""

from typing import Annotated, ClassVar

from pydantic import Field

from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.side_constraints.fields import Eligible
from core.problems.template import Setup, Template, predicting


class ShortestPath(Template):
    name = "shortest_path"
    title = "Find the cheapest route"
    summary = "Go from one node of a network to another at least cost. Each item is a one-way edge."
    linear: ClassVar[bool] = True
    display = Display("route", ends=("tails", "heads"), ranked=False, sums_outcome=True)

    predict: tuple[str, ...] = predicting("costs")
    costs: Annotated[
        Binding,
        Parameter(predictable=True, hints=("cost", "minutes", "duration", "travel", "length", "distance")),
        Field(
            title="Costs",
            description="What it costs to use each edge. It may be negative only if the network has no cycle.",
        ),
    ]
    tails: Annotated[
        Binding,
        Parameter(text=True, filled=True, hints=("tail", "from")),
        Field(title="From", description="The node that each edge leaves."),
    ]
    heads: Annotated[
        Binding,
        Parameter(text=True, filled=True, hints=("head", "to")),
        Field(title="To", description="The node that each edge enters."),
    ]
    source: Annotated[
        Binding,
        Parameter(per="instance", text=True, filled=True, hints=("source", "origin")),
        Field(title="Start", description="The node where the route starts: its name, or a column."),
    ]
    sink: Annotated[
        Binding,
        Parameter(per="instance", text=True, filled=True, hints=("sink", "destination")),
        Field(title="End", description="The node where the route ends: its name, or a column."),
    ]
    eligible: Eligible = None

    def build(self, setup: Setup) -> Problem:
        from core.problems.shortest_path.problem import ShortestPathProblem

        return ShortestPathProblem()
