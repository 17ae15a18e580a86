"""Sahoo et al. (2023), Backpropagation through Combinatorial Algorithms: Identity with Projection Works.

The solver's Jacobian is taken as s times the identity, at u = ĉ centred and scaled to length 1. For a loss L of the
decision, let d be s dL/dz, centred. The chain rule through u then gives:

    gradient = (d - (d·u) u) / ‖ĉ centred‖

For regret, s dL/dz = -c. For half the squared distance to the best decision, it is s (z(ĉ) - z(c)).
"""

from typing import Literal

import numpy as np
from pydantic import Field

from core.arrays import Floats, sums
from core.data.task import Task
from core.methods.loop import Gradient, LearningRate, Training
from core.methods.objective import ObjectiveMethod, solutions, true_solutions


class Nid(ObjectiveMethod):
    name = "nid"
    title = "Passing the blame straight back"
    summary = (
        "Treats each prediction as if it moved its own part of the decision and no other "
        "(negative identity backpropagation, NID)."
    )
    specialised = True

    learning_rate: LearningRate = 0.05
    loss: Literal["regret", "distance"] = Field(
        "regret",
        title="Loss",
        description="regret: its steps need no solver. distance: the squared distance to the best decision.",
    )

    def gradient(self, training: Training) -> Gradient:
        def of(batch: Task, predictions: Floats) -> Floats:
            if self.loss == "regret":
                d = _centred(batch, -batch.targets)
            else:
                d = _centred(batch, batch.sign * (solutions(batch, predictions) - true_solutions(batch)))
            centred = _centred(batch, predictions)
            length = np.sqrt(_total(batch, centred**2))
            length[length <= 1e-9 * training.unit] = training.unit  # equal predictions have no direction
            u = centred / length
            return (d - _total(batch, d * u) * u) / length

        return of


def _total(batch: Task, values: Floats) -> Floats:
    """Sum `values` (rows, outputs) over each instance, and give every row its instance's total, (rows, 1)."""
    return sums(values.sum(axis=1), batch.features.offsets)[batch.features.owners, None]


def _centred(batch: Task, values: Floats) -> Floats:
    return values - _total(batch, values) / _total(batch, np.ones(values.shape))
