"""ODECE. Mandi, Defresne, Berden and Guns (2025), Feasibility-Aware Decision-Focused Learning.

For constraints g(z, ρ) <= 0 with unknown ρ, the predictions ρ̂ should rule out their own decision where it is in truth
infeasible, and should allow the best decision. With ν the margin:

    loss = α mean of softplus(ν - g(z(ρ̂), ρ̂)), over the true constraints that z(ρ̂) breaks
         + (1 - α) mean of softplus(ν + g(z(ρ), ρ̂)), over all the constraints

Both decisions are held fixed. Each g is measured in deviations of the past values of its unknowns.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from core.arrays import Floats, sums
from core.data.task import Task
from core.methods.lodl.unknowns import Unknowns
from core.methods.loop import Evaluator, LearningRate, Training, Value, ValuedMethod
from core.methods.method import Situation, needs_model
from core.methods.odece.constraints import ConstraintReader
from core.options import Range
from core.problems.batch import Decisions

SHARPNESS = 5  # of the softplus, as in the authors' code
ROUNDING = 1e-9  # a smaller g breaks no constraint


class Odece(ValuedMethod):
    name = "odece"
    title = "Learning which decisions will fit"
    summary = (
        "For unknown limits, weights or demands: trains the predictions to rule out decisions that turned out "
        "not to fit, and to allow the best one in hindsight (ODECE). One number trades safety against value."
    )
    specialised = True

    learning_rate: LearningRate = 0.05
    alpha: Annotated[float, Range(0.05, 0.99, log=False)] = Field(
        0.7,
        ge=0,
        le=1,
        title="Caution",
        description="Near 1, fewer decisions turn out infeasible. Near 0, less value is given up.",
    )
    margin: Annotated[float, Range(0.03, 3)] = Field(
        0.3,
        ge=0,
        title="Margin",
        description="By how much a decision should be ruled out or allowed, in deviations of the past values.",
    )

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        if not situation.template.corrects:
            return "it needs an unknown in a constraint, so that a decision can turn out infeasible"
        return needs_model(situation)

    @property
    def batchwise(self) -> bool:
        return True

    def warm_up(self) -> None:
        super().warm_up()
        import core.problems.solvers.compiler  # noqa: F401

    def evaluator(self, training: Training) -> Evaluator:
        reader = ConstraintReader(training)

        def of(batch: Task, predictions: Floats) -> tuple[Floats, Value]:
            unknowns = Unknowns.of(batch.instances)
            predicted, true = unknowns.gather(predictions), unknowns.gather(batch.targets)
            decisions = _each(batch.decide(predictions)), _each(batch.optimum)
            values, gradient = np.empty(len(batch)), np.zeros(len(predicted))
            for i, (g, chosen, best) in enumerate(zip(reader.read(batch, unknowns), *decisions, strict=True)):
                broken = g(chosen, true) > ROUNDING
                on_broken = self.alpha * broken / max(broken.sum(), 1)
                on_all = (1 - self.alpha) / len(broken)
                allowed, slope_allowed = _softplus(self.margin - g(chosen, predicted))
                excluded, slope_excluded = _softplus(self.margin + g(best, predicted))
                values[i] = (on_broken * allowed + on_all * excluded).sum()
                gradient[g.unknowns] += g.gradient(best, on_all * slope_excluded)
                gradient[g.unknowns] -= g.gradient(chosen, on_broken * slope_allowed)
            # An unknown that is in no constraint, such as an item's value, is trained on squared error.
            errors = reader.elsewhere * (predictions - batch.targets) / training.scaling.scale
            values += sums((unknowns.shares * errors**2).mean(axis=1), batch.features.offsets) / 2
            by_errors = errors / training.scaling.scale / errors.shape[1]
            return (unknowns.spread(gradient) + by_errors) * unknowns.shares, lambda: values

        return of


def _each(decisions: Decisions) -> list[Floats]:
    return np.split(decisions.values, decisions.offsets[1:-1])


def _softplus(values: Floats) -> tuple[Floats, Floats]:
    """The softplus of these values, and its derivative."""
    softplus = np.logaddexp(0, SHARPNESS * values)
    return softplus / SHARPNESS, -np.expm1(-softplus)
