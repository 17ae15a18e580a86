"""The targets' location and scale, which make every default independent of their units."""

from dataclasses import dataclass
from typing import Self

from core.arrays import Floats
from core.data.task import Task
from core.history.transform import NO_TRANSFORM, TargetTransform


@dataclass(frozen=True)
class Scaling:
    centre: Floats  # (outputs,) each output's mean
    scale: Floats  # (outputs,) each output's deviation, always above 0
    spread: Floats  # (outputs,) the deviation of all the numbers of the output's parameter together, above 0

    @classmethod
    def of(cls, task: Task, transform: TargetTransform = NO_TRANSFORM) -> Self:
        """The scaling of the task's targets: in their own units, or after a `transform`."""
        return cls(*transform.moments(task.targets, (unknown.outputs for unknown in task.instances.unknowns)))

    @classmethod
    def for_model(cls, task: Task) -> Self:
        """The scaling that a model applies, which is that of the targets after their own transform."""
        return cls.of(task, task.features.transform)

    def standardise(self, task: Task) -> Floats:
        """(rows, outputs) The targets as a model learns them: transformed, then centred and scaled."""
        return (task.features.transform.apply(task.targets) - self.centre) / self.scale
