"""Poisson and Tweedie regression, for counts and amounts that their inputs multiply.

prediction = exp(weighted sum of the inputs, and of the logarithms of the skewed ones)
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, prefixed, unprefixed
from core.data.instances import Features
from core.data.task import Task
from core.methods.auto.tails import capped
from core.predictors.network import Network
from core.predictors.policy import Model

PENALTIES = (3_000, 1_000, 300, 100, 30, 10)  # in rows, as a ridge's are
TWEEDIE = 1.5  # the power for amounts that are not whole. That of a Poisson count is 1
HEADROOM = 3.0  # no prediction is more than this many times the largest target


@dataclass(frozen=True)
class Logarithms:
    """The standardised logarithms of the numeric inputs that have a long upper tail."""

    columns: Ints
    least: Floats  # (columns,) in training
    cushion: Floats  # a small step above the least value. It is added so that the least has a logarithm
    mean: Floats
    deviation: Floats

    @classmethod
    def of(cls, numbers: Floats) -> Self:
        centred = numbers - numbers.mean(axis=0)
        columns = np.flatnonzero((centred**3).mean(axis=0) > centred.std(axis=0) ** 3)
        columns = np.array([one for one in columns if len(np.unique(numbers[:, one])) > 2], np.int64)
        least = numbers[:, columns].min(axis=0)
        above = numbers[:, columns] - least
        cushion = np.array([np.quantile(own[own > 0], 0.25) for own in above.T])
        logarithms = np.log(above + cushion)
        return cls(columns, least, cushion, logarithms.mean(axis=0), logarithms.std(axis=0))

    def added_to(self, numbers: Floats) -> Floats:
        logarithms = np.log((numbers[:, self.columns] - self.least).clip(0) + self.cushion)
        return np.hstack([numbers, (logarithms - self.mean) / self.deviation])


@dataclass(frozen=True)
class LogLinear(Model):
    """A model whose prediction is the exponential of a weighted sum."""

    logarithms: Logarithms
    exponent: Network
    most: float  # the largest exponent

    def standardised(self, features: Features) -> Floats:
        inputs = replace(features, numbers=self.logarithms.added_to(features.numbers))
        return np.exp(self.exponent.standardised(inputs).clip(max=self.most))

    def arrays(self) -> Arrays:
        own = {"centre": self.centre, "scale": self.scale, "most": np.array(self.most)}
        return own | prefixed("log_", vars(self.logarithms)) | prefixed("exponent_", self.exponent.arrays())

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        logarithms = Logarithms(**unprefixed("log_", arrays))
        exponent = Network.restore(unprefixed("exponent_", arrays))
        return cls(arrays["centre"], arrays["scale"], logarithms, exponent, float(arrays["most"]))


def has_amounts(task: Task) -> bool:
    """Tell whether each row has one target, never below 0, that is learned in its own units and has a long tail."""
    targets = task.features.transform.apply(task.targets)
    return bool(targets.shape[1] == 1 and targets.min() >= 0 and targets.std() > 0.5 * targets.mean() > 0)


def regressions(train: Task) -> Iterator[LogLinear]:
    """Yield the regression on the capped targets for each of `PENALTIES`. Each starts from the one before."""
    from scipy import sparse
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import TweedieRegressor

    features, amounts = train.features, train.features.transform.apply(train.targets)
    # A rare count may be 0 throughout a fold, and a mean of 0 has no logarithm.
    targets = capped(amounts)[:, 0] if amounts.any() else np.full(len(amounts), 1e-9)
    logarithms, mean = Logarithms.of(features.numbers), np.array([targets.mean()])
    numbers, codes = logarithms.added_to(features.numbers), features.codes
    entries = np.ones(codes.size), codes.ravel(), np.arange(len(codes) + 1) * codes.shape[1]
    one_hot = sparse.csr_array(entries, shape=(len(codes), features.levels + 1))[:, :-1]
    design = sparse.hstack([numbers, one_hot], format="csr") if features.levels else numbers
    power = TWEEDIE if (amounts % 1).any() else 1
    regression = TweedieRegressor(power=power, link="log", warm_start=True, tol=1e-3)
    most = float(np.log(HEADROOM * max(amounts.max() / mean[0], 1.0)))
    for penalty in PENALTIES:
        with warnings.catch_warnings(
            category=ConvergenceWarning, action="ignore"
        ):  # validation judges the fit
            regression.set_params(alpha=penalty / len(targets)).fit(design, targets / mean)
        slopes, table = np.split(np.append(regression.coef_, 0.0)[:, None], [numbers.shape[1]])
        exponent = Network(np.zeros(1), np.ones(1), table, (slopes,), (np.array([regression.intercept_]),))
        yield LogLinear(np.zeros(1), mean, logarithms, exponent, most)


def deviance(predictions: Floats, targets: Floats) -> float:
    """The mean Poisson deviance of predictions of the capped targets, but for a constant."""
    return float(np.mean(predictions - capped(targets) * np.log(predictions.clip(1e-300))))
