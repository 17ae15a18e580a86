"""Locally optimized decision losses (Shah, Wang, Wilder, Perrault and Tambe, 2022).

For each training instance, sample predictions near the truth, find their regret, and fit a loss to it. Then train
the predictor on the fitted losses. The problem is asked for nothing but regret.

A fitted loss is true only near its samples, and no one way of drawing them suits every problem. So unless the study
states the sampler and the noise, a few such neighbourhoods are tried, and validation regret chooses among them.
"""

from copy import deepcopy
from dataclasses import replace
from itertools import count
from time import process_time
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from core.arrays import Floats
from core.data.task import Task
from core.methods.lodl.family import Family
from core.methods.lodl.losses import Losses, learn
from core.methods.lodl.network import NetworkLoss
from core.methods.lodl.quadratic import QuadraticLoss
from core.methods.lodl.sampling import Kind, Sampler, two_stage_models
from core.methods.loop import Gradient, GradientMethod, LearningRate, Patience, Training
from core.options import Range, limits
from core.predictors.descent import batches
from core.predictors.policy import Fit
from core.predictors.progress import AttemptProgress, Progress

# The sampler and the noise. Wide samples reach errors as large as a predictor's own. Narrow ones show which numbers
# the decision turns on, and moving one at a time tells their effects apart.
NEIGHBOURHOODS: tuple[tuple[Kind, float], ...] = (("all", 1.0), ("all", 0.4), ("one", 0.4))
FRESH_SAMPLES = 4  # per instance, for the fitted losses' error in the Gaussian neighbourhood
TIMED = ("sampling_seconds", "fitting_seconds")  # the figures that `learn` reports
CHECK_EVERY = 4  # training steps, for their error on the predictions met in training


class Lodl(GradientMethod):
    name = "lodl"
    title = "Learn which errors are costly"
    summary = (
        "Tries many wrong predictions for each past decision to learn which errors are costly, then trains "
        "the predictor to avoid those (LODL, locally optimized decision losses). It works on every problem."
    )

    family: Literal["weighted_mse", "directed_weighted_mse", "quadratic", "directed_quadratic", "nn"] = Field(
        "directed_weighted_mse",
        title="Shape of the loss",
        description=(
            "Weighted: a weight per unknown. Quadratic: errors also count in pairs. Directed: too high and "
            "too low differ. nn: a small neural network, which is not convex."
        ),
    )
    sampler: Kind | None = Field(
        None,
        title="Sampler",
        description=(
            "Add noise to all the true numbers of a decision, to one or to two. model: add it to the "
            "predictions of models fitted to squared error. If left out, validation chooses all or one."
        ),
    )
    samples: Annotated[int, AfterValidator(limits.SAMPLES.validate)] = Field(
        500,
        ge=1,
        title="Samples",
        description="The predictions tried for each past decision. Each takes one solve.",
    )
    noise: Annotated[float | None, Range(0.1, 3)] = Field(
        None,
        ge=1e-3,
        le=100,
        title="Noise",
        description="In deviations of the past values. If left out, validation chooses 1 or 0.4.",
    )
    floor: Annotated[float, Range(1e-3, 1)] = Field(
        0.01,
        ge=0,
        le=1e6,
        title="Floor",
        description="The squared error added to every loss, as a share of the samples' mean regret.",
    )
    rank: int = Field(20, ge=1, le=200, title="Rank", description="The rank of a quadratic loss.")
    fit_steps: int = Field(
        40,
        ge=1,
        le=10_000,
        title="Steps per loss",
        description="The most steps that fit a quadratic loss. A network takes five times as many, on few samples.",
    )
    learning_rate: LearningRate = 0.05
    patience: Patience = 15

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        began = process_time()
        fit = super().fit(train, validation, seed, progress)
        rest = process_time() - began - sum(fit.figures[name] for name in TIMED)
        return replace(fit, figures={**fit.figures, "training_seconds": rest})

    def fit_from_start(self, training: Training, validation: Task) -> Fit:
        """Train once with each sampler and noise, and keep the fit of least validation regret. The first wins a tie."""
        if len(neighbourhoods := self.neighbourhoods()) == 1:
            return super().fit_from_start(training, validation)
        attempts = []
        for number, (kind, noise) in enumerate(neighbourhoods):
            choice = {"sampler": kind, "noise": noise}
            progress = AttemptProgress(training.progress, "choosing the samples", number, len(neighbourhoods))
            own = replace(training, rng=deepcopy(training.rng), progress=progress, figures={})
            fit = self.model_copy(update=choice).fit_from_start(own, validation)
            attempts.append((replace(fit, chosen={**choice, **fit.chosen}), progress))
        regrets = [validation.regret(fit.policy.predict(validation.features)).mean() for fit, _ in attempts]
        best, progress = attempts[int(np.argmin(regrets))]
        progress.report_curve()
        seconds = {name: sum(fit.figures[name] for fit, _ in attempts) for name in TIMED}
        return replace(
            best, epochs=sum(fit.epochs for fit, _ in attempts), figures={**best.figures, **seconds}
        )

    def neighbourhoods(self) -> list[tuple[Kind, float]]:
        """Return the distinct (sampler, noise) pairs to try: `NEIGHBOURHOODS`, with what the study sets."""
        return list(
            dict.fromkeys((self.sampler or kind, self.noise or noise) for kind, noise in NEIGHBOURHOODS)
        )

    def gradient(self, training: Training) -> Gradient:
        kind, noise = self.neighbourhoods()[0]
        models = two_stage_models(self.predictor, training, self.batch_size) if kind == "model" else ()
        sampler = Sampler(kind, self.samples, noise, training.scaling.scale, models)
        losses = learn(self.loss_family(), sampler, training)
        training.figures["gaussian_error"] = self._gaussian_error(losses, training, noise)
        steps, errors = count(), []

        def of(batch: Task, predictions: Floats) -> Floats:
            fitted, gradient = losses.evaluate(batch, predictions, self.floor)
            if next(steps) % CHECK_EVERY == 0:
                errors.append(np.abs(fitted - batch.regret(predictions)).mean())
                training.figures["empirical_error"] = float(np.mean(errors))
            return gradient

        return of

    def loss_family(self) -> Family:
        directed = self.family.startswith("directed")
        if self.family == "nn":
            return NetworkLoss(5 * self.fit_steps)
        if self.family.endswith("quadratic"):
            return QuadraticLoss(directed, self.rank, self.fit_steps)
        from core.methods.lodl.weighted import WeightedLoss  # Numba is slow to import

        return WeightedLoss(directed)

    def warm_up(self) -> None:
        super().warm_up()
        ones = np.ones((1, 2, 2), dtype=np.float32)
        self.loss_family().fit(ones, ones[:, 0], np.random.default_rng(0))

    def _gaussian_error(self, losses: Losses, training: Training, noise: float) -> float:
        """The mean absolute error of the fitted losses, on fresh noise around the truth."""
        total = 0.0
        for batch in batches(training.train, 1_024, training.rng):
            for draw in batch.instances.noise(training.rng, FRESH_SAMPLES):
                predictions = batch.targets + noise * losses.scale * draw
                total += np.abs(losses.evaluate(batch, predictions)[0] - batch.regret(predictions)).sum()
        return float(total) / (FRESH_SAMPLES * len(training.train))
