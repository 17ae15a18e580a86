"""Solving each instance's true optimum only once, although the user's loop shuffles its batches.

Such instances have no names, so the cache is keyed by their numbers.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.errors import InputError
from core.library.array_problem import ArrayProblem
from core.library.array_shape import as_rows
from core.library.known import refuse_faults
from core.library.user_input import finite_numbers
from core.problems.batch import Decisions

MOST_KEPT = 2**25  # true numbers whose optima are remembered, in case that every batch brings new ones

OptimumCache: TypeAlias = dict[bytes, bytes]  # an instance's numbers -> its best decision, in float64


@dataclass(frozen=True)
class Batch(Task):
    """A batch whose true optima come from the cache `optima`. New instances are checked, solved and added."""

    stated: ArrayProblem | None = None
    optima: OptimumCache = field(default_factory=dict)
    varies: bool = False  # whether known parameters differ between instances

    @cached_property
    def optimum(self) -> Decisions:
        if self.origin:
            return super().optimum
        if len(self.optima) * self.targets.size > MOST_KEPT * len(self):
            self.optima.clear()
        keys = self._keys()
        if new := {key: instance for instance, key in enumerate(keys) if key not in self.optima}:
            solved = self._solve(np.array(list(new.values()))).astype(np.float64)
            self.optima.update(zip(new, map(np.ndarray.tobytes, solved), strict=True))
        values = np.frombuffer(bytearray().join(map(self.optima.__getitem__, keys)))
        return Decisions.optimal(values, np.arange(0, len(values) + 1, len(values) // len(keys)))

    def _keys(self) -> list[bytes]:
        rows, known = self.targets.reshape(len(self), -1), self.instances.known
        if self.varies:
            arrays = (*known.per_item.values(), *known.per_instance.values())
            rows = np.hstack([rows, *(array.reshape(len(self), -1) for array in arrays)])
        keys = rows.view(f"V{rows.nbytes // len(rows)}").ravel().tolist()
        return [key + repr(known.labels).encode() for key in keys] if self.varies else keys

    def _solve(self, instances: np.ndarray) -> Floats:
        assert self.stated
        truth, names = self.truth.take(instances), list(self.features.names[instances])
        for unknown in self.instances.unknowns:
            refuse_faults(truth[unknown.name], unknown.parameter, f"'true', as the {unknown.name},")
        self.stated.check(self.problem, truth, names)
        self.problem.check_truth(truth, names)
        return self.problem.solve(truth).values.reshape(len(instances), -1)


def batch_with_predictions(
    problem: ArrayProblem, predicted: Any, true: Any, known: Mapping[str, Any], optima: OptimumCache
) -> tuple[Batch, Floats]:
    """Check that the user's `predicted` and `true` arrays are finite and of one shape.

    Returns a `Batch` with the true values, and the predictions with all axes but the last merged.
    """
    predicted, true = finite_numbers(predicted, "'predicted'"), finite_numbers(true, "'true'")
    if predicted.shape != true.shape:
        raise InputError(
            f"'predicted' has the shape {predicted.shape}, but 'true' has {true.shape}.", code="mismatch"
        )
    built, instances = problem.batch(true, known)
    varies = bool(known or problem.varying)
    batch = Batch(built, instances, as_rows(true), stated=problem, optima=optima, varies=varies)
    return batch, as_rows(predicted)
