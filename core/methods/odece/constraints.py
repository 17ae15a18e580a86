"""Each instance's uncertain constraints, as functions of a batch's unknown numbers."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.data.task import Task
from core.errors import InputError, listing
from core.methods.lodl.unknowns import Unknowns
from core.methods.loop import Training
from core.problems.batch import Parameters
from core.problems.geometry.uncertain_rows import UncertainRows


@dataclass(frozen=True)
class Constraints:
    """One instance's constraints that hold unknown numbers. Each g is at most 0 where it is met."""

    rows: UncertainRows
    numbers: Floats  # the true ones of the instance's model
    places: Ints  # which of those are unknown
    unknowns: Ints  # and where they are among the batch's unknown numbers
    units: Floats  # (constraints,)

    def __call__(self, decision: Floats, unknowns: Floats) -> Floats:
        """Return by how much the decision exceeds each constraint, (constraints,), in `units`. At most 0 means met.

        `unknowns` holds the values to assume for all the batch's unknown numbers.
        """
        numbers = self.numbers.copy()
        numbers[self.places] = unknowns[self.unknowns]
        return self.rows.excess(decision, numbers) / self.units

    def gradient(self, decision: Floats, weights: Floats) -> Floats:
        """Return the gradient of the weighted sum of the constraints' excesses, in this instance's unknown numbers."""
        return self.rows.gradient(decision, weights / self.units)[self.places]


class ConstraintReader:
    """Finds the `Constraints` of each instance in the problem's model."""

    def __init__(self, training: Training) -> None:
        self._scale = training.scaling.scale
        self._rows: dict[Hashable, UncertainRows] = {}
        train = training.train
        predicted = [unknown.name for unknown in train.instances.unknowns]
        first = self._rows_of(train, train.truth.take([0])) if train.problem.has_model else None
        if not (first and len(first.constraints)):
            raise InputError(
                f"'odece' needs the problem's model to have a constraint with a mutable Param named "
                f"{listing(predicted)}, and it has none.",
                code="bad_model",
            )
        self._names = [name for name in predicted if name in first.params]
        self.elsewhere = np.ones(train.instances.outputs, dtype=bool)  # the outputs that are in no constraint
        for unknown in train.instances.unknowns:
            self.elsewhere[unknown.outputs] = unknown.name not in self._names

    def read(self, batch: Task, unknowns: Unknowns) -> Iterator[Constraints]:
        # Assuming that each unknown equals its own position shows where the problem puts it.
        positions = batch.instances.assume(unknowns.positions.astype(float))
        scales = unknowns.gather(np.broadcast_to(self._scale, batch.targets.shape))
        for instance in range(len(batch)):
            true, own = batch.truth.take([instance]), positions.take([instance])
            rows = self._rows_of(batch, true)
            # A model's coefficients may be tidied for the solver, so the parameters themselves come first.
            numbers = rows.vector({**batch.problem.coefficients(true), **true.per_item, **true.per_instance})
            places = np.r_[tuple(rows.params[name] for name in self._names)]
            among = np.concatenate([own[name].ravel() for name in self._names]).round().astype(int)
            units = rows.greatest(np.bincount(places, scales[among], len(numbers)).astype(float))
            yield Constraints(rows, numbers, places, among, units)

    def _rows_of(self, task: Task, instance: Parameters) -> UncertainRows:
        if (structure := task.problem.structure(instance)) not in self._rows:
            predicted = [unknown.name for unknown in task.instances.unknowns]
            self._rows[structure] = UncertainRows.of(task.problem.highs.compiled(instance), predicted)
        return self._rows[structure]
