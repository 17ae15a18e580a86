"""Step 1 of LODL: predictions near the truth, and the regret of deciding on each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np

from core.arrays import Floats, Ints
from core.data.task import Task
from core.methods.lodl.unknowns import Unknowns
from core.methods.loop import START_RATE, Training
from core.predictors.descent import Schedule, squared_error
from core.predictors.policy import Model
from core.predictors.predictor import GradientPredictor
from core.predictors.scaling import Scaling

BATCH = 2**18  # the numbers sampled or solved at once: small enough to stay in the processor's cache
MODELS, CHECKPOINTS = 3, (1, 3, 9)  # the `model` sampler's seeds, and the epochs at which each is kept

Kind: TypeAlias = Literal["all", "one", "two", "model"]


@dataclass(frozen=True)
class Sampler:
    """Draws predictions near each instance's truth, and finds the regret of deciding on them."""

    kind: Kind
    samples: int
    noise: float
    scale: Floats  # (outputs,) the unit of every error
    models: Sequence[Model] = ()

    def batches(self, task: Task) -> Iterator[Ints]:
        """Yield the instances' indices in batches. Those of a batch have equally many unknowns, so none is padded."""
        sizes = np.diff(Unknowns.of(task.instances).offsets)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            # The fit holds a few dozen numbers per sample even where there is one unknown.
            step = max(1, BATCH // (self.samples * max(size, 16)))
            yield from (alike[start : start + step] for start in range(0, len(alike), step))

    def draw(self, batch: Task, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Sample predictions for a batch. Return their errors, in units of `scale`, and their regrets.

        The errors are (instances, samples, unknown numbers), and the regrets (instances, samples).
        """
        unknowns = Unknowns.of(batch.instances)
        errors = self._perturbations((len(batch), self.samples, int(unknowns.offsets[1])), rng)
        for turn, model in enumerate(self.models):
            missed = unknowns.gather((model.predict(batch.features) - batch.targets) / self.scale)
            errors[:, turn :: len(self.models)] += missed.reshape(len(batch), 1, -1)
        regrets = np.empty((len(batch), self.samples))
        step = max(1, BATCH // max(batch.targets.size, batch.truth.offsets[-1]))
        for start in range(0, self.samples, step):
            some = errors[:, start : start + step].swapaxes(0, 1)
            predictions = unknowns.spread(some.reshape(len(some), -1)) * self.scale
            predictions += batch.targets
            regrets[:, start : start + step] = batch.regret(predictions).T
        return errors, regrets

    def _perturbations(self, shape: tuple[int, int, int], rng: np.random.Generator) -> Floats:
        count, samples, numbers = shape
        moved = {"one": 1, "two": 2}.get(self.kind, numbers)
        noise = rng.standard_normal((count, samples, min(moved, numbers)), dtype=np.float32)
        noise *= self.noise
        if moved >= numbers:
            return noise
        # The first number is taken in turns, so that each is tried equally often. The second is any other.
        first = (np.arange(samples) + rng.integers(numbers, size=(count, 1))) % numbers
        second = (first + rng.integers(1, numbers, size=first.shape)) % numbers
        errors = np.zeros(shape, dtype=np.float32)
        np.put_along_axis(errors, np.stack([first, second][:moved], axis=2), noise, axis=2)
        return errors


def two_stage_models(predictor: GradientPredictor, training: Training, batch_size: int) -> list[Model]:
    """Models that make realistic errors: the run's own start, and checkpoints of some fits to squared error."""
    train, rng = training.train, training.rng
    schedule = Schedule(START_RATE, batch_size, averaging=False)
    models = [training.start]
    for _ in range(MODELS):
        epochs = predictor.descend(
            predictor.untrained(train, rng),
            train,
            squared_error(Scaling.for_model(train).scale),
            schedule,
            rng,
        )
        kept = enumerate(islice(epochs, max(CHECKPOINTS) + 1))
        models += [model for epoch, model in kept if epoch in CHECKPOINTS]
    return models
