"""What the methods for a linear objective share: they see the problem only through its solutions.

In their formulas c is the true coefficients and ĉ the predicted ones, z(c) is the best decision for c, and
s is 1 for a problem that maximises and -1 for one that minimises.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.task import Task
from core.methods.loop import GradientMethod
from core.methods.method import Situation
from core.options import Range
from core.problems.batch import Decisions

Samples = Annotated[
    int,
    Field(
        ge=1,
        le=1_000,
        title="Samples",
        description="Noisy copies of each decision's predictions in a training step.",
    ),
]
Noise = Annotated[
    float,
    Range(0.03, 3),
    Field(gt=0, title="Noise", description="In deviations of the past values."),
]
Shift = Annotated[
    float,
    Range(0.03, 10),
    Field(gt=0, title="Shift", description="The multiple of the true values that moves the prediction."),
]


class ObjectiveMethod(GradientMethod):
    """A method for a problem whose objective is linear in the predicted coefficients."""

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        if situation.template.linear:
            return None
        return "it needs a linear objective, with only its coefficients predicted"

    @property
    def batchwise(self) -> bool:
        return True


def solutions(task: Task, coefficients: Floats) -> Floats:
    """The best decisions z for these coefficients, in their shape: (rows, outputs) or (samples, rows, outputs)."""
    return task.slope(task.decide(coefficients)).reshape(coefficients.shape)


def objectives(task: Task, decisions: Decisions, coefficients: Floats) -> Floats:
    """Return the decisions' objective values under these coefficients, with any known part of the objective.

    The result is (instances,), or (samples, instances) for several samples of coefficients.
    """
    achieved = task.problem.outcome(decisions, task.instances.assume(coefficients)).objective
    return achieved.reshape(*coefficients.shape[:-2], len(task))


def shifted(task: Task, coefficients: Floats, shift: float) -> Floats:
    """Return (coefficients + shift * targets) / (1 + shift), for the solver to optimise the shifted objective.

    An objective may have a known part, such as a battery's wear, which the shift should weigh by 1 + shift.
    Dividing the rest by that gives the same decision. The divisor is kept just above 0.
    """
    return (coefficients + shift * task.targets) / known_weight(shift)


def known_weight(shift: float) -> float:
    return max(1 + shift, 2**-10)


def true_solutions(task: Task) -> Floats:
    """(rows, outputs) The best decisions in hindsight, z(c), which are solved once per run."""
    return task.solutions


def usual_amount(task: Task) -> float:
    """The mean size of the best decisions' entries other than 0, which is 1 for yes-or-no decisions."""
    amounts = np.abs(true_solutions(task))
    return float(amounts[amounts > 0].mean()) if amounts.any() else 1.0
