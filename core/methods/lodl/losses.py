"""Step 2 of LODL: a loss for every training instance, fitted to the regret of its samples."""

from dataclasses import dataclass
from time import process_time

import numpy as np

from core.arrays import Floats, Ints, owners, select
from core.data.task import Task
from core.methods.lodl.family import Coefficients, Family
from core.methods.lodl.sampling import Sampler
from core.methods.lodl.unknowns import Unknowns
from core.methods.loop import Training
from core.predictors.progress import Step


@dataclass(frozen=True)
class Losses:
    """The fitted loss of every training instance."""

    family: Family
    coefficients: Coefficients
    offsets: Ints  # (instances + 1,) into the unknown numbers
    units: Floats  # (instances,) each loss was fitted to regret in this unit
    scale: Floats  # (outputs,) and to errors in this one
    even_weight: float  # the one weight at which squared error adds up to the regret of all the samples

    def evaluate(self, batch: Task, predictions: Floats, floor: float = 0.0) -> tuple[Floats, Floats]:
        """Return the fitted losses of a training batch, (instances,), and their gradient, (rows, outputs).

        The gradient, but not the losses, includes `floor` times `even_weight` times the squared error.
        """
        instances = batch.origin[1] if batch.origin else np.arange(len(batch))
        unknowns = Unknowns.of(batch.instances)
        numbers, offsets = select(self.offsets, instances)
        own = Coefficients(self.coefficients.per_number[numbers], self.coefficients.per_instance[instances])
        errors = unknowns.gather((predictions - batch.targets) / self.scale)
        losses, gradient = self.family.evaluate(own, errors, offsets)
        units = self.units[instances]
        gradient = gradient * units[owners(offsets)] + 2 * floor * self.even_weight * errors
        return losses * units, unknowns.spread(gradient) * unknowns.shares / self.scale


def learn(family: Family, sampler: Sampler, training: Training) -> Losses:
    """Sample predictions for each training instance, fit a loss to their regrets, and return all those losses.

    The CPU seconds of sampling and of fitting go to `training.figures`.
    """
    train, rng = training.train, training.rng
    offsets = Unknowns.of(train.instances).offsets
    units, squares, fitting, began = np.empty(len(train)), 0.0, 0.0, process_time()
    done = 0
    for instances in sampler.batches(train):
        training.progress(Step("learning the losses", done / len(train)))
        errors, regrets = sampler.draw(train.take(instances), rng)
        drawn = process_time()
        units[instances] = unit = regrets.mean(axis=1)
        squares += float(np.vdot(errors, errors)) / sampler.samples
        fitted = family.fit(errors, (regrets / np.where(unit, unit, 1)[:, None]).astype(np.float32), rng)
        if not done:
            everything = _room_for(fitted, offsets)
        everything.per_number[select(offsets, instances)[0]] = fitted.per_number
        everything.per_instance[instances] = fitted.per_instance
        done += len(instances)
        fitting += process_time() - drawn
    training.figures.update(sampling_seconds=process_time() - began - fitting, fitting_seconds=fitting)
    # Where no sample had any regret, the floor is all that there is to train on, at any weight.
    return Losses(family, everything, offsets, units, sampler.scale, float(units.sum()) / squares or 1.0)


def _room_for(some: Coefficients, offsets: Ints) -> Coefficients:
    return Coefficients(
        np.empty((offsets[-1], *some.per_number.shape[1:]), dtype=np.float32),
        np.empty((len(offsets) - 1, *some.per_instance.shape[1:]), dtype=np.float32),
    )
