"""A confidence interval for a paired difference in regret, and what it would take to make it exclude 0.

It allows for skew, autocorrelation, groups, rare penalties and few seeds. docs/reference/verdict.md says how.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.evaluation.penalties import Penalty

ERROR_RATE = 0.05
POWER_QUANTILE = 0.8416  # the standard normal quantile at 0.8, for a power of 80%
# No more than these are ever suggested.
MOST_SEEDS = 20
MOST_GROWTH = 100  # times the test instances


@dataclass(frozen=True)
class Size:
    """A study's numbers of seeds and of test instances or groups. More of either narrows its intervals."""

    seeds: int
    instances: int  # in the test part
    groups: int | None = None  # in the test part, where only whole groups are independent


@dataclass(frozen=True)
class Groups:
    """A difference in regret, split by groups of rows such as schools, for a standard error that counts groups.

    It is used where groups are independent of each other, and instances may not be.
    """

    parts: Floats  # (groups,) of the difference's total, with either sign
    sizes: Floats  # (groups,) in instances

    def error(self) -> tuple[float, float]:
        """Return the jackknife standard error of the mean difference, and the effective number of groups."""
        parts, instances, count = self.parts, self.sizes.sum(), len(self.sizes)
        shifts = (parts - parts.sum() * self.sizes / instances) / (instances - self.sizes)
        return math.sqrt(shifts @ shifts * (count - 1) / count), instances**2 / (self.sizes @ self.sizes)


@dataclass(frozen=True)
class Noise:
    """How a difference in regret varies, as measured in a study of `size`. It gives the margins at any size."""

    size: Size
    tail: float
    deviation: float  # between instances
    seed_deviation: float
    skew: float = 0.0
    drift: tuple[float, float] | None = None  # the lag-1 autocorrelation, and the blocks' standard error
    groups: tuple[float, float] | None = None  # as `Groups.error` gives it
    hidden: tuple[float, float] = (0.0, 0.0)  # what rare penalties could hide, below and above
    follows_groups: bool = False  # whether the instances are periods in which the same groups come back

    def margins(self, size: Size) -> tuple[float, float]:
        """Return how far the confidence interval would reach below and above the mean, in a study of this size."""
        n, growth = size.instances, size.instances / self.size.instances
        t = critical_t(max(n - 1, 1), self.tail)
        plain, skewed = (
            t * self.deviation / math.sqrt(n),
            self.skew * (2 * t**2 + 1) * self.deviation / (6 * n),
        )
        least = max(self._drift_margin(n), self._group_margin(growth))
        seeds = (
            critical_t(size.seeds - 1, self.tail) * self.seed_deviation / size.seeds**0.5
            if size.seeds > 1
            else 0
        )
        below, above = (
            math.hypot(max(plain + max(side * skewed, 0), least, hidden / growth), seeds)
            for side, hidden in zip((-1, 1), self.hidden, strict=True)
        )
        return below, above

    def detectable(self, size: Size, gain: bool = True) -> float:
        """Return the smallest true gain that a study of this size would prove four times in five (80% power).

        With `gain=False`, return the smallest such loss.
        """
        below, above = self.margins(size)
        units = self.groups[1] if self.groups and self.follows_groups else size.instances
        return (above if gain else below) * (1 + POWER_QUANTILE / critical_t(max(units - 1, 1), self.tail))

    def _group_margin(self, growth: float) -> float:
        if self.groups is None:
            return 0.0
        error, count = self.groups
        return critical_t(max(count * growth - 1, 1), self.tail) * error / math.sqrt(growth)

    def _drift_margin(self, n: int) -> float:
        if self.drift is None:
            return 0.0
        r, block_error = self.drift
        blocks = critical_t(math.isqrt(n) - 1, self.tail) * block_error * math.sqrt(self.size.instances / n)
        # The mean uses up one independent value. That r is only estimated halves the degrees of freedom.
        independent = max(n * (1 - r) / (1 + r) - 1, 1)
        return max(
            blocks, critical_t(max(independent / 2, 2), self.tail) * self.deviation / math.sqrt(independent)
        )


@dataclass(frozen=True)
class Interval:
    """A mean difference in regret with its confidence interval. Below 0, the method is better than the baseline."""

    difference: float
    low: float
    high: float
    noise: Noise

    @property
    def outcome(self) -> str:
        return "better" if self.high < 0 else "worse" if self.low > 0 else "unclear"

    @property
    def detectable(self) -> float:
        return self.noise.detectable(self.noise.size)

    def size_needed(self) -> Size | None:
        """Estimate the seeds and test data that would prove this difference with 80% power. None if out of reach."""
        now = self.noise.size
        seed_counts = range(now.seeds, max(MOST_SEEDS, now.seeds) + 1)

        def suffices(seeds: int, instances: int) -> bool:
            return self.noise.detectable(Size(seeds, instances), self.difference < 0) < abs(self.difference)

        # Seeds are cheaper than data, so the data grows only until some number of seeds will do.
        larger = [_rounded_up(now.instances * growth) for growth in np.geomspace(1.1, MOST_GROWTH, 50)]
        for instances in (now.instances, *larger):
            if suffices(seed_counts[-1], instances):
                return Size(next(seeds for seeds in seed_counts if suffices(seeds, instances)), instances)
        return None


def paired_interval(
    differences: Floats,
    comparisons: int,
    sequential: bool,
    negligible: float = 0.0,
    penalties: tuple[Penalty, Penalty] | None = None,
    groups: Groups | None = None,
) -> Interval:
    """Return the 95% interval of a method's mean difference in regret from the baseline's.

    `differences` is (seeds, instances): a method's regret minus the baseline's, with instances in order. Those up
    to `negligible` count as 0. The interval is widened for the number of `comparisons` (Bonferroni), and for
    autocorrelation if `sequential`. `penalties` are the method's and the baseline's.
    """
    size = Size(*differences.shape)
    tail = ERROR_RATE / 2 / comparisons  # the chance of error that each side of each interval is allowed
    differences = np.where(np.abs(differences) <= negligible, 0.0, differences)
    means = differences.mean(axis=0)
    difference = float(means.mean()) if abs(means.mean()) > negligible else 0.0
    noise = Noise(size, tail, _deviation(means), _deviation(differences.mean(axis=1)))
    if groups and sequential and len(groups.sizes) > size.instances:
        # A few periods say little about their own spread, and all the chance in them comes from the groups.
        noise = replace(noise, deviation=0.0, follows_groups=True)
    if noise.deviation > negligible:
        noise = replace(noise, skew=_skew(means), drift=_drift(means) if sequential else None)
    if groups and differences.any():
        noise = replace(noise, groups=groups.error())
    if penalties and differences.any():
        ours, theirs = penalties
        hidden = (
            theirs.hidden_cost(ours, size.instances, tail),
            ours.hidden_cost(theirs, size.instances, tail),
        )
        noise = replace(noise, hidden=hidden)
    below, above = noise.margins(size)
    return Interval(difference, difference - below, difference + above, noise)


def _deviation(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


def _skew(values: Floats) -> float:
    """Return the sample's skewness, moved away from 0 by up to 1.5, since a sample tends to understate it."""
    centred = values - values.mean()
    skew = float((centred**3).mean() / (centred**2).mean() ** 1.5)
    # The samples that mislead are those that missed a long tail, and they also understate the skewness.
    return skew + min(max(2 * skew, -1.5), 1.5)


def _drift(values: Floats) -> tuple[float, float]:
    """Return the lag-1 autocorrelation, and the standard error of the mean from blocks of neighbouring values.

    The autocorrelation is corrected for its bias, and kept between 0 and 0.99.
    """
    n, centred = len(values), values - values.mean()
    lag_one = float(centred[1:] @ centred[:-1] / (centred @ centred))
    blocks = np.array([block.mean() for block in np.array_split(values, math.isqrt(n))])
    return min(max((n * lag_one + 1) / (n - 4), 0.0), 0.99), _deviation(blocks) / math.sqrt(len(blocks))


def critical_t(freedom: float, tail: float) -> float:
    """The value that Student's t exceeds with a chance of `tail`."""
    from scipy.special import stdtrit  # imported late, since it takes a tenth of a small decision's time

    return float(stdtrit(freedom, 1 - tail))


def _rounded_up(count: float) -> int:
    """Round a count up to two significant digits."""
    step = 10 ** max(math.floor(math.log10(count)) - 1, 0)
    return math.ceil(count / step) * step
