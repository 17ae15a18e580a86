"""Efficient global losses. Shah, Wilder, Perrault and Tambe (2024), Leaving the Nest.

As in `lodl`, the predictor trains on a loss that is fitted to the regret of sampled predictions. Here one network
gives every instance's loss from its inputs x, so that a few samples per instance suffice. They come from models that
were fitted to squared error. With e the errors, or their positive and negative parts if the loss is directed:

    weighted:  loss = Σ (θ(x) e)²
    quadratic: loss = ‖θ(x)' e‖²
"""

from typing import Literal

import numpy as np
from pydantic import Field

from core.arrays import Floats, select, sums
from core.data.instances import Features
from core.data.task import Task
from core.methods.lodl.sampling import two_stage_models
from core.methods.loop import Gradient, GradientMethod, LearningRate, Training
from core.methods.surrogate import FitEpochs, Floor, surrogate_network
from core.predictors.descent import batches
from core.predictors.progress import Step


class Egl(GradientMethod):
    name = "egl"
    title = "Learn which errors are costly, from the inputs"
    summary = (
        "Tries a few realistic wrong predictions for each past decision, learns how the cost of an error depends "
        "on the inputs, and trains the predictor to avoid the costly ones (efficient global losses, EGL). "
        "It works on every problem."
    )
    specialised = True

    family: Literal["weighted_mse", "directed_weighted_mse", "quadratic", "directed_quadratic"] = Field(
        "directed_weighted_mse",
        title="Shape of the loss",
        description="Weighted: a weight per unknown. Quadratic: errors also count in pairs. Directed: too high "
        "and too low differ.",
    )
    samples: int = Field(
        32, ge=1, le=1_000, title="Samples", description="The predictions tried for each past decision."
    )
    noise: float = Field(
        0.5,
        ge=0,
        le=100,
        title="Noise",
        description="Added to the samples, in deviations of the past values.",
    )
    rank: int = Field(4, ge=1, le=50, title="Rank", description="The rank of a quadratic loss.")
    floor: Floor = 0.01
    fit_epochs: FitEpochs = 10
    learning_rate: LearningRate = 0.005

    def warm_up(self) -> None:
        super().warm_up()
        import torch  # noqa: F401

    def gradient(self, training: Training) -> Gradient:
        train, scale = training.train, training.scaling.scale
        parameters = self._learn(*self._samples(training), training)

        def of(batch: Task, predictions: Floats) -> Floats:
            theta = (
                parameters[select(train.features.offsets, batch.origin[1])[0]] if batch.origin else parameters
            )
            errors = (predictions - batch.targets) / scale
            parts = self._parts(errors)
            by_parts = (self._loss(theta, parts, batch.features)[1] * theta).sum(axis=-1)
            return (((parts != 0) * by_parts).sum(axis=-1) + 2 * self.floor * errors) / scale

        return of

    def _samples(self, training: Training) -> tuple[Floats, Floats]:
        """Sample predictions, and return their errors (samples, rows, outputs) and regrets (samples, instances).

        The regrets are scaled to add up to the squared errors.
        """
        train, scale = training.train, training.scaling.scale
        models = two_stage_models(self.predictor, training, self.batch_size)
        errors = np.empty((self.samples, *train.targets.shape), dtype=np.float32)
        regrets = np.empty((self.samples, len(train)))
        for sample in range(self.samples):
            training.progress(Step("trying predictions", sample / self.samples))
            predictions = models[sample % len(models)].predict(train.features)
            predictions = predictions + self.noise * scale * train.instances.noise(training.rng, 1)[0]
            errors[sample], regrets[sample] = (predictions - train.targets) / scale, train.regret(predictions)
        return errors, regrets * np.square(errors).sum() / (regrets.sum() or 1.0)

    def _learn(self, errors: Floats, regrets: Floats, training: Training) -> Floats:
        """Train the network that gives each row's loss parameters θ, so that the losses match the sampled regrets.

        Returns θ for every training row, (rows, outputs, sides, rank). The fit is by least squares.
        """
        train, rng = training.train, training.rng
        rank = self.rank if self.family.endswith("quadratic") else 1
        shape = (*self._parts(errors[0, 0]).shape, rank)
        start = np.ones(shape) if self.family.endswith("mse") else rng.normal(0, rank**-0.5, shape)
        network = surrogate_network(train.features, start.ravel(), rng)
        for epoch in range(self.fit_epochs):
            training.progress(Step("learning the losses", epoch / self.fit_epochs))
            for batch in batches(train, self.batch_size, rng):
                assert batch.origin
                features, instances = batch.features, batch.origin[1]
                theta = network.predict(features.untransformed()).reshape(-1, *shape)
                parts = self._parts(errors[:, select(train.features.offsets, instances)[0]])
                losses, slopes = self._loss(theta, parts, features)
                misfit = (losses - regrets[:, instances])[:, features.owners, None, None]
                network.step(((misfit * parts)[..., None] * slopes).sum(axis=0).reshape(len(theta), -1))
        return network.network.predict(train.features.untransformed()).reshape(-1, *shape)

    def _parts(self, errors: Floats) -> Floats:
        """Split the errors into their positive and negative parts, (..., outputs, 2), if the loss is directed.

        Otherwise they stay whole, as (..., outputs, 1).
        """
        if self.family.startswith("directed"):
            return np.stack([np.maximum(errors, 0), np.minimum(errors, 0)], axis=-1)
        return errors[..., None]

    def _loss(self, theta: Floats, parts: Floats, features: Features) -> tuple[Floats, Floats]:
        """Return the learned losses, (..., instances), for the parameters `theta` and the errors from `_parts`.

        Also return their derivative in each product of a parameter and an error, (..., rows, outputs, sides, rank).
        """
        products = theta * parts[..., None]
        if self.family.endswith("mse"):
            return sums(np.square(products).sum(axis=(-3, -2, -1)), features.offsets, axis=-1), 2 * products
        totals = sums(products.sum(axis=(-3, -2)), features.offsets, axis=-2)
        return np.square(totals).sum(axis=-1), 2 * totals[..., features.owners, None, None, :]
