"""Two methods' regrets on the same test instances, compared with paired 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import t

from core.arrays import Floats


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # the standard error
    freedom: float = np.inf

    @property
    def interval(self) -> Floats:
        return self.value + self.error * np.array(t.interval(0.95, self.freedom))

    def written(self, form: str = ".3f") -> str:
        return "{:{form}} ({:{form}} to {:{form}})".format(self.value, *self.interval, form=form)


def mean(batches: Floats) -> Estimate:
    """The mean of (batches,) values that are taken to be independent."""
    return Estimate(batches.mean(), batches.std(ddof=1) / np.sqrt(len(batches)), len(batches) - 1)


def ratio(ours: Floats, theirs: Floats) -> Estimate:
    """The ratio of the means of paired (batches,) values, with its error by the delta method."""
    value = ours.sum() / theirs.sum()
    return mean(value + (ours - value * theirs) / theirs.mean())


def geometric_mean(ratios: Sequence[Estimate]) -> Estimate:
    """The geometric mean of these very problems' ratios. Its error does not allow for the choice of problems."""
    values, errors = np.array([(one.value, one.error) for one in ratios]).T
    value = np.exp(np.log(values).mean())
    return Estimate(value, value * np.linalg.norm(errors / values) / len(values))


def in_batches(regrets: Sequence[Sequence[float]], per_split: int) -> Floats:
    """Add up each split's regrets in up to `per_split` runs of consecutive instances, since nearby dates are alike.

    The sums are scaled so that their mean is the mean regret.
    """
    sums = np.array([run.sum() for own in regrets for run in np.array_split(own, min(per_split, len(own)))])
    return sums * len(sums) / sum(map(len, regrets))
