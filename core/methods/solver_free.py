"""What `cave` and `lava` share. They study the constraints around each true optimum once, and then need no solver."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from core.arrays import Floats
from core.data.instances import Instances
from core.data.task import Task
from core.errors import InputError
from core.methods.cache import constraint_keys
from core.methods.loop import Evaluator, Training, Value, ValuedMethod
from core.methods.method import Situation, needs_model
from core.methods.objective import ObjectiveMethod
from core.options import limits

if TYPE_CHECKING:
    from core.problems.geometry.relaxation import Relaxation

MOST_KEPT = 2**16  # instances' losses, in case that a user's own loop brings new ones in every batch

InstanceLoss: TypeAlias = Callable[[Floats], tuple[float, Floats]]
"""One instance's predicted coefficients, flat -> the loss and its gradient."""
LossMaker: TypeAlias = Callable[["Relaxation", Floats], InstanceLoss]
"""An instance's relaxation and its best decision -> its loss."""


class SolverFreeMethod(ObjectiveMethod, ValuedMethod):
    """A method that builds each instance's loss once, from the constraints around its true optimum."""

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        return super().objection(situation) or needs_model(situation)

    def check(self, instances: Instances) -> None:
        super().check(instances)
        items = instances.known.sizes.max()
        limits.SOLVER_FREE.check(items, f"For '{self.name}', a decision with {items:,} items")

    def warm_up(self) -> None:
        super().warm_up()
        import core.problems.solvers.compiler  # noqa: F401

    @abstractmethod
    def loss_maker(self, training: Training) -> LossMaker:
        """Return a function that builds one instance's loss from its linear relaxation and its best decision."""

    def evaluator(self, training: Training) -> Evaluator:
        make = self.loss_maker(training)
        losses: dict[bytes, InstanceLoss] = {}

        def of(batch: Task, predictions: Floats) -> tuple[Floats, Value]:
            nonlocal make
            if len(losses) > max(len(training.train), MOST_KEPT):
                losses.clear()
                make = self.loss_maker(training)
            values, gradient = np.empty(len(batch)), np.empty(predictions.shape)
            for instance, constraints in enumerate(constraint_keys(batch.instances.known)):
                rows = slice(*batch.features.offsets[instance : instance + 2])
                key = constraints + batch.targets[rows].tobytes()
                if key not in losses:
                    relaxation = self._relaxation(batch, instance)
                    losses[key] = make(relaxation, batch.optimum.take([instance]).values)
                values[instance], flat = losses[key](predictions[rows].ravel())
                gradient[rows] = flat.reshape(gradient[rows].shape)
            return gradient, lambda: values

        return of

    def _relaxation(self, batch: Task, instance: int) -> "Relaxation":
        from core.problems.geometry.relaxation import Relaxation  # HiGHS is slow to import

        if not batch.problem.has_model:
            raise InputError(
                f"'{self.name}' reads the constraints from the problem's model, and it has none.",
                code="not_applicable",
            )
        return Relaxation.of(batch.problem, batch.truth.take([instance]), batch.instances.unknowns[0].name)
