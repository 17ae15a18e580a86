"""The targets' location and scale, which make every default independent of their units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats
from core.data.task import Task


@dataclass(frozen=True)
class Scaling:
    centre: Floats  # (outputs,) each output's mean
    scale: Floats  # (outputs,) each output's deviation, always above 0
    spread: Floats  # (outputs,) the deviation of all the numbers of the output's parameter together, above 0

    @classmethod
    def of(cls, task: Task) -> Self:
        """Measure the mean and the deviations of a task's targets."""
        targets = task.targets
        spread = np.empty(targets.shape[1])
        for unknown in task.instances.unknowns:
            values = targets[:, unknown.outputs]
            spread[unknown.outputs] = values.std() if np.ptp(values) else abs(values.flat[0]) or 1.0
        # The mean of equal numbers can be off by a rounding error, which must not pass for a deviation.
        varies = np.ptp(targets, axis=0) > 0
        centre = np.where(varies, targets.mean(axis=0, dtype=np.float64), targets[0])
        return cls(centre, np.where(varies, targets.std(axis=0, dtype=np.float64), spread), spread)

    @classmethod
    def for_model(cls, task: Task) -> Self:
        """Return the part of the scaling that is left to the model: none, if each row has its own scale."""
        zeros = np.zeros(task.targets.shape[1])
        return cls(zeros, zeros + 1, zeros + 1) if task.features.has_own_scale else cls.of(task)

    def standardise(self, task: Task) -> Floats:
        return (task.features.relative(task.targets) - self.centre) / self.scale
