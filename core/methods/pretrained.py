"""A pretrained forecaster's quantiles of each item's future, as predictions or as scenarios."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, Field, PositiveInt, field_validator

from core.arrays import Arrays, Floats
from core.data.instances import Features, Instances
from core.data.task import Task
from core.errors import Key, OptionError
from core.methods import chronos
from core.methods.last import HistoryMethod, cold_start_value
from core.methods.method import Situation
from core.options import limits
from core.predictors.policy import Fit
from core.predictors.progress import Progress
from core.problems.solvers.optimality import TIME_LIMIT

# From the middle outwards, so that a tie goes to the least extreme level.
LEVELS = sorted(chronos.LEVELS.tolist(), key=lambda level: round(abs(level - 0.5), 2))


@dataclass(frozen=True)
class PretrainedPolicy:
    """A policy that predicts one quantile of a pretrained model's forecast."""

    model: str
    revision: str  # the model's commit on the hub, if it is known
    level: float
    fallback: float  # for a row with no past

    def predict(self, features: Features) -> Floats:
        return self.at(self.forecasts(features), self.level)

    def forecasts(self, features: Features, progress: Progress = lambda step: None) -> Floats:
        return chronos.quantiles(features, self.model, progress, self.revision)

    def at(self, forecasts: Floats, levels: Floats | float) -> Floats:
        return np.nan_to_num(chronos.at_levels(forecasts, levels), nan=self.fallback)[..., None]

    def arrays(self) -> Arrays:
        commit = np.frombuffer(self.revision.encode(), np.uint8)
        return {"level": np.array(self.level), "fallback": np.array(self.fallback), "revision": commit}


@dataclass(frozen=True)
class PretrainedScenarios(PretrainedPolicy):
    """A policy that draws scenarios from a pretrained model's quantiles."""

    seed: int
    time_limit: float = TIME_LIMIT

    def sample(self, instance: Instances, count: int) -> Floats:
        """Return `count` scenarios of one instance, (count, rows, 1), as a Latin hypercube of the forecast.

        Each row takes evenly spaced quantiles, in a random order of its own.
        """
        features = instance.features
        name = int.from_bytes(sha256(str(features.names[0]).encode()).digest())
        levels = np.tile((np.arange(count)[:, None] + 0.5) / count, len(features.rows))
        shuffled = np.random.default_rng([self.seed, name]).permuted(levels, axis=0)
        return self.at(self.forecasts(features), shuffled)

    def arrays(self) -> Arrays:
        return super().arrays() | {"seed": np.array(self.seed)}


class Pretrained(HistoryMethod):
    name = "pretrained"
    title = "A ready-made forecaster"
    does = "decides on the forecasts of a model that has learned from many other histories"
    summary = (
        "No training: Chronos-2, a model that has learned from many other series, forecasts each item from its "
        "own past. It is downloaded on first use."
    )
    keeps_margin: ClassVar[bool] = True

    model: str = Field(
        chronos.MODEL,
        title="Model",
        description="A Chronos model's name on Hugging Face, or a folder that the host allows.",
    )
    level: float | None = Field(
        None,
        ge=0.01,
        le=0.99,
        title="Level",
        description="The point of the forecast's range to decide on: 0.5 is its middle. By default, the best.",
    )
    scenarios: tuple[Annotated[PositiveInt, AfterValidator(limits.SCENARIOS.validate)], ...] | None = Field(
        None,
        min_length=1,
        max_length=30,
        title="Scenarios",
        description="Decide on this many scenarios, and not on one level. Each number gives a result.",
    )

    def resolved(self, situation: Situation) -> "Pretrained":
        if self.scenarios and not situation.template.two_stage:
            raise OptionError(
                Key("scenarios"),
                " help only where a wrong forecast is paid for afterwards, as with demands. Leave them out.",
                code="not_applicable",
            )
        return self

    @property
    def counts(self) -> tuple[int, ...]:
        return self.scenarios or ()

    def check(self, instances: Instances) -> None:
        super().check(instances)
        chronos.require(self.model)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        revision = chronos.current_revision(self.model)
        chronos.load(self.model, revision)
        median = PretrainedPolicy(self.model, revision, 0.5, cold_start_value(train))
        if self.scenarios:
            return Fit(PretrainedScenarios(self.model, revision, self.level or 0.5, median.fallback, seed))
        if self.level is not None:
            return Fit(replace(median, level=self.level))
        forecasts = median.forecasts(validation.features, progress)
        best = min(LEVELS, key=lambda level: validation.regret(median.at(forecasts, level)).mean())
        return Fit(replace(median, level=best), chosen={"level": best})

    def restore(self, arrays: Arrays) -> PretrainedPolicy:
        revision = bytes(arrays.get("revision", b"")).decode()
        stored = self.model, revision, float(arrays["level"]), float(arrays["fallback"])
        return (
            PretrainedScenarios(*stored, int(arrays["seed"])) if self.scenarios else PretrainedPolicy(*stored)
        )

    @field_validator("scenarios", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return (given,) if isinstance(given, int) else given

    @field_validator("scenarios")
    @classmethod
    def _in_order(cls, counts: tuple[int, ...] | None) -> tuple[int, ...] | None:
        return counts and tuple(sorted(set(counts)))
