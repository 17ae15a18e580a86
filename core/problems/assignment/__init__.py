"""Pair agents with tasks, each at most once: for most benefit, or as many as possible at least cost."""

from typing import Annotated, ClassVar, TypeAlias

from pydantic import Field

from core.problems.binding import Binding, Parameter
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.side_constraints.fields import Eligible
from core.problems.template import Setup, Template, predicting

Agents: TypeAlias = Annotated[
    Binding,
    Parameter(text=True, filled=True, hints=("agent", "worker", "driver", "employee")),
    Field(title="Agents", description="Who would do the work in each pair."),
]
Tasks: TypeAlias = Annotated[
    Binding,
    Parameter(text=True, filled=True, hints=("task", "job", "shift")),
    Field(title="Tasks", description="The work to be done in each pair."),
]


class Assignment(Template):
    name = "assignment"
    title = "Match people to tasks"
    summary = (
        "Give each agent at most one task, and each task at most one agent, for the most benefit. "
        "Each item is a pair that is allowed. For times or costs, choose “Hand out tasks at least cost”."
    )
    linear: ClassVar[bool] = True
    display = Display("matching", ends=("agents", "tasks"), sums_outcome=True)

    predict: tuple[str, ...] = predicting("benefits")
    benefits: Annotated[
        Binding,
        Parameter(predictable=True, hints=("benefit", "value", "profit", "score")),
        Field(
            title="Benefits", description="What each pair is worth. One worth less than 0 is never chosen."
        ),
    ]
    agents: Agents
    tasks: Tasks
    eligible: Eligible = None

    def build(self, setup: Setup) -> Problem:
        from core.problems.assignment.problem import AssignmentProblem

        return AssignmentProblem()


class Dispatch(Template):
    name = "dispatch"
    title = "Hand out tasks at least cost"
    summary = (
        "Give out as many tasks as possible, one per agent, for the least total cost or time. "
        "Each item is a pair that is allowed."
    )
    linear: ClassVar[bool] = True
    display = Display("matching", ends=("agents", "tasks"), ranked=False, sums_outcome=True)

    predict: tuple[str, ...] = predicting("costs")
    costs: Annotated[
        Binding,
        Parameter(predictable=True, hints=("cost", "minutes", "hours", "duration", "time")),
        Field(title="Costs", description="What each pair costs, or how long it takes."),
    ]
    agents: Agents
    tasks: Tasks
    eligible: Eligible = None

    def build(self, setup: Setup) -> Problem:
        from core.problems.assignment.problem import DispatchProblem

        return DispatchProblem()
