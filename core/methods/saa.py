"""Sample average approximation (Kleywegt et al. 2002): the decision that does best over sampled scenarios."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, field_validator, model_validator

from core.arrays import Arrays, Floats, prefixed, select, unprefixed
from core.data.instances import Features, Instances
from core.data.task import Task
from core.errors import Key, OptionError
from core.methods.calibrated import Calibration
from core.methods.gaussian import pooled, residuals
from core.methods.margin import unit_margin
from core.methods.method import Situation
from core.methods.mle import Gaussian, Mle
from core.options import limits
from core.predictors.policy import Fit, Model, Policy, contributions
from core.predictors.progress import Progress, Step

POOL_ROWS = 20_000  # the most training residuals that a policy keeps
FOLDS = 5
MARGIN_INSTANCES, MARGIN_SCENARIOS = 1_000, 50  # the most that a margin is chosen on
# A calibration goes by the last instances that hold this many targets, or else by this many instances.
CALIBRATION_TARGETS, CALIBRATION_INSTANCES = 250_000, 20


@dataclass(frozen=True)
class CalibratedScenarios:
    """A policy that draws scenarios around a forecast from the distribution of its held-out errors."""

    mean: Policy
    calibration: Calibration
    seed: int
    time_limit: float

    def predict(self, features: Features) -> Floats:
        return self.mean.predict(features)

    def contributions(self, features: Features) -> Floats:
        return contributions(self.mean, features)

    def sample(self, instance: Instances, count: int) -> Floats:
        """(count, rows, outputs) Scenarios of one instance."""
        features = instance.features
        return self.calibration.sample(instance, self.predict(features), count, _rng(self.seed, features))

    def arrays(self) -> Arrays:
        own = prefixed("calibration_", self.calibration.arrays()) | {"seed": np.array([self.seed])}
        return self.mean.arrays() | own


@dataclass(frozen=True)
class Scenarios:
    """A policy that draws each row's scenarios independently, as in the SFGE paper."""

    gaussian: Gaussian
    errors: Floats  # (rows, outputs) training residuals in deviations. With no rows, the noise is Gaussian
    seed: int
    time_limit: float

    def predict(self, features: Features) -> Floats:
        return self.gaussian.mean.predict(features)

    def contributions(self, features: Features) -> Floats:
        return self.gaussian.contributions(features)

    def sample(self, instance: Instances, count: int) -> Floats:
        """(count, rows, outputs) Scenarios of one instance. A larger count starts with those of a smaller one."""
        features = instance.features
        rng = _rng(self.seed, features)
        if len(self.errors):
            drawn = self.errors[rng.integers(len(self.errors), size=(count, len(features.rows)))]
            noise = np.where(instance.shares() < 1, drawn[:, :1], drawn)  # one draw for a pooled number
        else:
            noise = instance.noise(rng, count)
        return self.predict(features) + pooled(self.gaussian.deviation(features), instance) * noise

    def arrays(self) -> Arrays:
        return self.gaussian.arrays() | {"errors": self.errors, "seed": np.array([self.seed])}


class Saa(Mle):
    name = "saa"
    title = "Plan for many scenarios"
    does = "draws many possible futures around a forecast, and takes the decision that does best across them"
    summary = (
        "Fits a forecast with error bars, draws scenarios from it, and takes the decision that does best "
        "over all of them: sample average approximation. More scenarios take longer."
    )

    scenarios: tuple[PositiveInt, ...] | None = Field(
        None,
        min_length=1,
        max_length=30,
        title="Scenarios",
        description="How many to draw. Each number gives a result. By default, a few that suit the problem.",
    )
    source: Literal["calibrated", "gaussian", "residuals"] = Field(
        "calibrated",
        title="Draw errors from",
        description="calibrated: the forecast's errors on data that it was not fitted to, sized for each item and "
        "level. gaussian: a bell curve, as in the SFGE paper. residuals: its errors in training. If you give "
        "`deviation`, the default is gaussian.",
    )
    time_limit: float = Field(
        10.0,
        gt=0,
        title="Seconds per solve",
        description="A solve that stops here gives its best decision so far.",
    )
    time_highs: bool = Field(
        False,
        title="Also time HiGHS",
        description="Time each method of the study with this general-purpose solver too, as the SFGE paper does. "
        "It changes no decision, and can take far longer than the study itself.",
    )

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        if situation.template.two_stage:
            return None
        return (
            "it helps only where a wrong forecast is paid for afterwards, as with unknown weights or demands"
        )

    def resolved(self, situation: Situation) -> Self:
        if self.scenarios:
            return self
        allowed = {min(count, limits.SCENARIOS.value) for count in situation.template.scenario_counts}
        return self.model_copy(update={"scenarios": tuple(sorted(allowed))})

    @property
    def counts(self) -> tuple[int, ...]:
        return self.scenarios or ()

    @property
    def compares_solvers(self) -> bool:
        return self.time_highs

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        rng = np.random.default_rng(seed)
        estimate = self.estimate(train, validation, rng, progress)
        if self.source == "calibrated":
            mean = estimate.policy.mean
            calibration = self._calibrate(mean, train, validation, rng, progress)
            policy = CalibratedScenarios(mean, calibration, seed, self.time_limit)
            if train.problem.ideal is not None:
                policy = _with_margin(policy, mean, unit_margin(mean, train), validation, progress)
            return Fit(policy, estimate.epochs, estimate.chosen)
        gaussian, errors = estimate.policy, np.empty((0, train.instances.outputs))
        if self.source == "residuals":
            spread = pooled(gaussian.deviation(train.features), train.instances)
            errors = residuals(gaussian.mean, train) / np.where(spread > 0, spread, np.inf)
            errors = errors[rng.permutation(len(errors))[:POOL_ROWS]]
        return Fit(Scenarios(gaussian, errors, seed, self.time_limit), estimate.epochs, estimate.chosen)

    def restore(self, arrays: Arrays) -> CalibratedScenarios | Scenarios:
        mean, seed = self.predictor.restore(arrays), int(arrays["seed"][0])
        if calibration := unprefixed("calibration_", arrays):
            return CalibratedScenarios(mean, Calibration.restore(calibration), seed, self.time_limit)
        return Scenarios(Gaussian.restore(mean, arrays), arrays["errors"], seed, self.time_limit)

    def _calibrate(
        self, mean: Model, train: Task, validation: Task, rng: np.random.Generator, progress: Progress
    ) -> Calibration:
        """Learn the forecast's errors on data that it was not fitted to.

        Each fold of the training part is predicted by a fit to the others, and the validation part by `mean`.
        """
        both, instances = train.joined(validation), np.arange(len(train))
        offsets, predictions = both.features.offsets, mean.predict(both.features)
        first = np.searchsorted(offsets, offsets[-1] - CALIBRATION_TARGETS // both.instances.outputs)
        first = max(min(first, len(both) - CALIBRATION_INSTANCES), 0)
        if len(train) == 1 < len(both):  # nothing would be left to fit to
            first = 1
        # Folds are stretches, since a day in a history is too much like its neighbours.
        for number, fold in enumerate(np.array_split(instances, FOLDS)):
            if 0 < len(fold) < len(train) and fold[-1] >= first:
                progress(Step("calibrating the scenarios", number / FOLDS))
                fit = self.regress(train.take(np.delete(instances, fold)), validation, rng, lambda step: None)
                predictions[select(offsets, fold)[0]] = fit.policy.predict(train.features.take(fold))
        recent = both.take(np.arange(first, len(both)))
        return Calibration.fitted(recent.instances, predictions[offsets[first] :], recent.targets)

    @model_validator(mode="before")
    @classmethod
    def _deviation_implies_gaussian(cls, given: Any) -> Any:
        return {"source": "gaussian"} | given if isinstance(given, dict) and "deviation" in given else given

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.source == "calibrated" and self.deviation == "contextual":
            raise OptionError(
                "calibrated scenarios follow the inputs already. Leave ",
                Key("deviation"),
                " constant, or choose another ",
                Key("source"),
                code="conflicting_options",
            )
        return self

    @field_validator("scenarios", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return (given,) if isinstance(given, int) else given

    @field_validator("scenarios")
    @classmethod
    def _in_order(cls, counts: tuple[int, ...] | None) -> tuple[int, ...] | None:
        if counts is None:
            return None
        limits.SCENARIOS.validate(max(counts))
        return tuple(sorted(set(counts)))


def _with_margin(
    policy: CalibratedScenarios, mean: Model, unit: Floats, validation: Task, progress: Progress
) -> CalibratedScenarios:
    """Return the policy with its forecast shifted by the multiple of `unit` (outputs,) of least validation regret.

    Where a decision changes later instances, the one that is best for its own scenarios is short-sighted.
    """
    from scipy.optimize import minimize_scalar

    progress(Step("choosing the margin", 0.0))
    sample = validation.take(np.unique(np.linspace(0, len(validation) - 1, MARGIN_INSTANCES).astype(int)))
    each = [sample.instances.take(slice(number, number + 1)) for number in range(len(sample))]
    drawn = [(one, policy.sample(one, MARGIN_SCENARIOS), unit * one.features.transform.size) for one in each]

    def cost(margin: float) -> float:
        decisions = sample.problem.solve_in_turn(
            one.assume(values + margin * shift) for one, values, shift in drawn
        )
        return float(sample.shortfall(sample.problem.outcome(decisions, sample.truth).objective).mean())

    margin = minimize_scalar(cost, bounds=(-3, 3), method="bounded", options={"xatol": 0.1}).x
    return replace(policy, mean=replace(mean, centre=mean.centre + margin * unit))


def _rng(seed: int, features: Features) -> np.random.Generator:
    """Return a random generator for one instance, which depends only on the seed and the instance's name."""
    return np.random.default_rng([seed, int.from_bytes(sha256(str(features.names[0]).encode()).digest())])
