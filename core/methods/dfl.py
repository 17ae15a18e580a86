"""Decision-focused learning through a smooth stand-in for the solver (Wilder, Dilkina and Tambe, 2019).

The template supplies the stand-in. The loss is minus the true objective of the stand-in's decision.
"""

from typing import Annotated, Self

from pydantic import Field

from core.arrays import Floats
from core.data.task import Task
from core.methods.loop import Evaluator, Start, Training, Value, ValuedMethod
from core.methods.method import Situation
from core.options import Range

SMOOTHING = 0.3
# A cost of too much or too little is nearly smooth already, and more smoothing would pad the orders of small items.
LIGHT_SMOOTHING = 0.005


class Dfl(ValuedMethod):
    name = "dfl"
    title = "Train through a smoothed decision"
    summary = (
        "Replaces the decision by a smooth stand-in that responds to every small change of the prediction, "
        "and trains on how good that is (DFL with a surrogate problem)."
    )

    smoothing: Annotated[float | None, Range(0.01, 3)] = Field(
        None,
        ge=1e-6,
        le=1e6,
        title="Smoothing",
        description=f"How soft the stand-in is, in deviations of the past values. By default {SMOOTHING}, or "
        f"{LIGHT_SMOOTHING} for orders.",
    )
    start: Start = "checked"

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        if situation.template.relaxes:
            return None
        return "it needs a smooth stand-in for the solver, and this template has none"

    def resolved(self, situation: Situation) -> Self:
        smoothing = self._smoothing(situation.has_safe_side)
        return super().resolved(situation).model_copy(update={"smoothing": smoothing})

    def _smoothing(self, has_safe_side: bool) -> float:
        return self.smoothing or (LIGHT_SMOOTHING if has_safe_side else SMOOTHING)

    @property
    def batchwise(self) -> bool:
        return True

    def evaluator(self, training: Training) -> Evaluator:
        smoothing = self._smoothing(training.train.instances.has_safe_side) * training.unit

        def of(batch: Task, predictions: Floats) -> tuple[Floats, Value]:
            predicted = batch.instances.assume(predictions)
            achieved, gradient = batch.problem.relax(predicted, batch.truth, smoothing)
            return -batch.sign * gradient.reshape(predictions.shape), lambda: -batch.sign * achieved

        return of
