"""The Whittle index of a fitted model: the usual way to choose whom to call in a programme (a restless bandit)."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.instances import Features, Instances
from core.errors import InputError
from core.history.log.log import Log
from core.methods.lasting import Lasting
from core.methods.whittle.index import whittle_index
from core.predictors.dynamics import Dynamics, StepModel


@dataclass(frozen=True)
class WhittlePolicy(StepModel):
    """A policy that predicts each person's index for each treatment, against none."""

    discount: float = 0.95

    def standardised(self, features: Features) -> Floats:
        return self.indices(features)[0]

    def indices(self, features: Features) -> tuple[Floats, Floats]:
        """Return the indices, (rows, treatments), and their gradients in the model's sums, (treatments, 2, 2, rows).

        The second axis of a gradient is the control and that treatment, and the third is the state.
        """
        sign, steps = _binary_log(features).sign, self.dynamics.steps(features)
        high, slopes = self.dynamics.states(features), steps * (1 - steps)
        if sign < 0:  # the good state is 0
            high, steps = 1 - high, 1 - steps[:, ::-1]
        indices, gradients = [], []
        for arm in range(1, len(steps)):
            # A row's state is 0 or 1. The reasons for a decision also ask about an average person, who is between.
            (index_0, gradient_0), (index_1, gradient_1) = (
                whittle_index(steps[[0, arm]], state, self.discount) for state in (0, 1)
            )
            indices.append(index_0 + high * (index_1 - index_0))
            gradient = gradient_0 + high * (gradient_1 - gradient_0)
            gradients.append((gradient if sign > 0 else -gradient[:, ::-1]) * slopes[[0, arm]])
        return np.column_stack(indices), np.array(gradients)


class Whittle(Lasting):
    name = "whittle"
    title = "Who responds and stays (Whittle)"
    does = "estimates whom a contact would bring back or keep, and for how long"
    summary = (
        "Fits each person's chance of a good next outcome, with and without a treatment, and goes by the Whittle "
        "index of those chances. For a log whose outcome is 0 or 1."
    )

    discount: float = Field(
        0.95,
        gt=0,
        lt=1,
        title="Discount",
        description="What an outcome is worth for coming one period later.",
    )

    @property
    def gives_forecasts(self) -> bool:
        return False

    def check(self, instances: Instances) -> None:
        _binary_log(instances.features)

    def policy(self, dynamics: Dynamics) -> WhittlePolicy:
        return replace(WhittlePolicy.of(dynamics), discount=self.discount)


def _binary_log(features: Features) -> Log:
    log = features.source.log(features.rows[:0]).log
    if not log.is_binary:
        odd = log.states[~np.isin(log.states, (0, 1))][0]
        raise InputError(
            f"The Whittle index needs an outcome of 0 or 1, but this log has {odd:g}. Give it a column of yes and no, "
            "or take another method, such as 'auto'.",
            code="not_applicable",
        )
    return log
