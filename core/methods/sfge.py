"""Score function gradient estimation (Silvestri et al. 2023).

The predictor gives a Gaussian p over the unknowns. Its expected task loss is smooth even where decisions
jump, and its gradient is the paper's equation 7, with a baseline b:

    ∇ E[L(ŷ)] ≈ 1/S Σ (L(ŷₛ) - b) ∇ log p(ŷₛ),    ŷₛ = μ + σ εₛ

where ∇ log p is ε/σ in μ, and ε² - 1 in log σ. The policy decides on μ, with one solve.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from core.arrays import Floats, sums
from core.data.task import Task
from core.errors import Key, OptionError
from core.methods.gaussian import Deviation, deviation_inputs, pooled, residual_deviation
from core.methods.loop import Gradient, GradientMethod, Start, Training
from core.options import Range, limits
from core.predictors.descent import Schedule, batch_count
from core.predictors.learner import Learner
from core.predictors.network import Network
from core.predictors.policy import Model

# A batch and its sampled predictions (samples, rows, outputs) -> the losses (samples, instances)
Loss: TypeAlias = Callable[[Task, Floats], Floats]

CHUNK = 2**20  # about the most sampled numbers held at once
NARROWEST, WIDEST = np.log(0.01), np.log(10.0)  # the deviation's range, relative to where it starts
FULL_RATE_UNKNOWNS = 512  # the most unknowns in an instance that the whole learning rate suits

PAPER = {
    "loss": "regret",
    "samples": 1,
    "batch_size": 32,
    "learning_rate": 0.005,
    "patience": 10,
    "epochs": 500,
    "deviation": "constant",
    "deviation_rate": 0.005,
    "noise": 1.0,
    "start": "random",
    "averaging": False,
}


class Sfge(GradientMethod):
    name = "sfge"
    title = "Learn by trial and error"
    summary = (
        "Tries out predictions near its own, and moves towards those that led to better decisions: "
        "score function gradient estimation (SFGE). It fits every problem, unknown constraints too."
    )

    preset: Literal["default", "paper"] = Field(
        "default",
        title="Recipe",
        description="paper: the authors' values for the options that you leave alone.",
    )
    loss: Literal["relative_regret", "regret", "hamming"] = Field(
        "relative_regret",
        title="Loss",
        description="Regret as a share of the optimum, plain regret, or the distance to the best decision.",
    )
    samples: Annotated[int, AfterValidator(limits.SAMPLES.validate)] = Field(
        16,
        ge=1,
        title="Samples",
        description="Trial predictions per past decision and training step. Each takes one solve.",
    )
    deviation: Deviation = "constant"
    noise: Annotated[float, Range(0.1, 2.0)] = Field(
        0.5,
        gt=0,
        le=100,
        title="First deviation",
        description="In deviations of the starting point's errors.",
    )
    deviation_rate: float = Field(
        0.005, ge=0, title="Learning rate of the deviation", description="0 keeps the first deviation."
    )
    steps: Literal["scaled", "fixed"] = Field(
        "scaled",
        title="Step size",
        description=f"scaled: the learning rate is lowered where a decision has over {FULL_RATE_UNKNOWNS} "
        "unknowns. fixed: it is not, which is the default if you give a learning rate.",
    )
    start: Start = "checked"

    @property
    def batchwise(self) -> bool:
        return self.deviation == "constant"

    def descent(self, training: Training) -> Iterator[Model]:
        train, gradient = training.train, self.gradient(training)
        schedule = replace(self.schedule, learning_rate=self.learning_rate_on(train))
        return self.predictor.descend(training.start, train, gradient, schedule, training.rng)

    def learning_rate_on(self, train: Task) -> float:
        """Return the learning rate, scaled down where an instance has over `FULL_RATE_UNKNOWNS` unknowns.

        One loss judges them all, so each one's gradient holds the noise of the others. The factor is at least 1
        over an epoch's number of batches. With `steps="fixed"` the rate is not scaled.
        """
        if self.steps == "fixed":
            return self.learning_rate
        share = FULL_RATE_UNKNOWNS * len(train) / train.targets.size
        return self.learning_rate * min(max(share, 1 / batch_count(train, self.batch_size)), 1.0)

    def gradient(self, training: Training) -> Gradient:
        train, contextual = training.train, self.deviation == "contextual"
        loss = task_loss(self.loss, train)
        # An exact fit has no errors to go by, and needs some room all the same.
        first = self.noise * np.maximum(residual_deviation(training.start, train), 0.1 * training.start.scale)
        unchanged = Network.constant(deviation_inputs(train.features, contextual), np.zeros(len(first)))
        log_ratio = Learner(unchanged, Schedule(self.deviation_rate, averaging=False))

        def of(batch: Task, mean: Floats) -> Floats:
            ratio = pooled(log_ratio.predict(deviation_inputs(batch.features, contextual)), batch.instances)
            deviation = first * batch.features.transform.size * np.exp(np.clip(ratio, NARROWEST, WIDEST))
            in_mean, in_log = estimate(batch, mean, deviation, loss, self.samples, training.rng)
            outwards = np.where(in_log > 0, ratio < NARROWEST, ratio > WIDEST)
            log_ratio.step(np.where(outwards, 0.0, in_log))
            return in_mean

        return of

    @model_validator(mode="before")
    @classmethod
    def _fill_implied_options(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = PAPER | given if given.get("preset") == "paper" else given
        return {"steps": "fixed"} | given if "learning_rate" in given else given

    @model_validator(mode="after")
    def _check_samples(self) -> Self:
        if self.samples == self.batch_size == 1:
            raise OptionError(
                "one sample in a batch of one has nothing to be compared with. Raise ",
                Key("samples"),
                " or ",
                Key("batch_size"),
                code="conflicting_options",
            )
        return self


def estimate(
    batch: Task, mean: Floats, deviation: Floats, loss: Loss, samples: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Estimate by sampling the gradients of the batch's expected loss in the `mean` and in the log of the `deviation`.

    Those two arguments and both gradients are (rows, outputs).
    """
    in_mean, in_log = np.zeros_like(mean), np.zeros_like(mean)
    step = 2 * max(2, CHUNK // (2 * mean.size))
    for done in range(0, samples, step):
        count = min(step, samples - done)
        # In mirrored pairs, whatever is even in the noise cancels from the gradient in μ.
        noise = batch.instances.noise(rng, (count + 1) // 2)
        noise = np.concatenate([noise, -noise])[:count]
        weights = _advantages(loss(batch, mean + deviation * noise), samples)[:, batch.features.owners]
        in_mean += np.einsum("sr,sro->ro", weights, noise)
        in_log += np.einsum("sr,sro->ro", weights, noise * noise - 1)
    shares = batch.instances.shares() / samples
    return shares * in_mean / np.where(deviation > 0, deviation, np.inf), shares * in_log


def _advantages(losses: Floats, samples: int) -> Floats:
    """(samples, instances) Each sample's loss less a baseline b, which lowers the gradient's variance.

    b must not depend on the sample's own noise, or on its mirror image. It is the mean of the instance's other pairs
    or, with a single pair, that of the other instances. With one sample the batch is standardised, as in the paper.
    """
    count, instances = losses.shape
    if samples == 1:
        return (losses - losses.mean()) / losses.std() if np.ptp(losses) else np.zeros_like(losses)
    if count <= 2:
        own = losses.mean(axis=0)
        return losses - (own.sum() - own) / max(instances - 1, 1)
    pairs = np.arange(count) % ((count + 1) // 2)
    totals = np.zeros((pairs.max() + 1, instances))
    np.add.at(totals, pairs, losses)
    return losses - (losses.sum(axis=0) - totals[pairs]) / (count - np.bincount(pairs)[pairs, None])


def task_loss(name: str, train: Task) -> Loss:
    """Return the loss function that `name` stands for: "regret", "relative_regret" or "hamming".

    It maps a batch and sampled predictions to (samples, instances). If every optimum is 0, relative regret is plain
    regret.
    """
    if name == "hamming":
        return _hamming
    floor = 0.1 * np.abs(train.best).mean()  # so that an optimum near 0 does not outweigh the others
    if name == "regret" or floor == 0:
        return Task.regret
    return lambda batch, sampled: batch.regret(sampled) / np.maximum(np.abs(batch.best), floor)


def _hamming(batch: Task, sampled: Floats) -> Floats:
    """Return how far the decision on each sampled prediction is from the best one, (samples, instances).

    That is the number of yes-or-no choices that differ or, for amounts, the sum of the differences.
    """
    decisions = batch.decide(sampled).values.reshape(len(sampled), -1)
    differences = batch.problem.differences(decisions, batch.optimum.values)
    return sums(differences, batch.optimum.offsets, axis=1)
