"""Finding the columns that differ between a trial's arms by more than randomising would make them.

Randomising gives each unit's surprise, 1[A = a] - pₐ, a mean of 0 whatever was known before. So each test sums the
surprises with some weights, such as a column's ranks, and asks how rarely chance would give so large a sum.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.errors import InputError, MessagePart
from core.rows.encoding import Input

FALSE_ALARMS = 0.002  # the share of honest trials that may be found uneven, over all their columns and arms
JOINT_SHARE = 0.2  # of those, the part left to numbers that differ only with the others held fixed
MOST_UNITS = 100_000  # a larger trial is tested on a sample
MOST_JOINT = 100  # columns
UNITS_PER_VALUE = 10  # numbers that repeat this often may be codes, so each value is tested as a name is
COMMON_NAMES = 10  # of a text that varies within groups, the shares of this many names are tested


class UnevenArmsError(InputError):
    """The refusal of a trial in which `columns` differ between the arms. The clearest comes first."""

    code = "not_randomised"

    def __init__(self, *parts: MessagePart, columns: Sequence[str] = ()) -> None:
        super().__init__(*parts)
        self.columns = tuple(columns)


@dataclass(frozen=True)
class Draws:
    """Which units of a trial were assigned to one arm, and each one's chance of that.

    Its tests ask whether the assignment looks random, and return a two-sided p-value.
    """

    drawn: np.ndarray  # (units,) of bool
    chance: Floats  # (units,)

    @cached_property
    def surprise(self) -> Floats:
        return self.drawn - self.chance

    @cached_property
    def variance(self) -> Floats:
        return self.chance * (1 - self.chance)

    @cached_property
    def largest(self) -> float:
        """The largest possible difference between a unit's being in the arm (1 or 0) and its chance of that."""
        return float(np.maximum(self.chance, 1 - self.chance).max())

    def test_size(self) -> float:
        """Return the p-value of the arm's size, given the chances."""
        return float(_tail(self.surprise.sum(), self.variance.sum(), self.largest))

    def test_trend(self, weights: Floats) -> float:
        """Return the p-value of the arm's units having higher or lower `weights` than the others."""
        centred = weights - np.average(weights, weights=self.variance)
        step = self.largest * np.abs(centred).max()
        return float(_tail(self.surprise @ centred, self.variance @ centred**2, step))

    def test_levels(self, codes: Ints) -> float:
        """Return the p-value of the arm's mix of a category's levels.

        It may have far too many or too few of one level, or be a little off in many.
        """
        from scipy.special import chdtrc

        sums, variances = np.bincount(codes, self.surprise).astype(float), np.bincount(codes, self.variance)
        shares = variances / variances.sum()
        sums -= shares * sums.sum()
        tails = _tail(sums, variances * (1 - shares), self.largest * np.maximum(shares, 1 - shares))
        one = tails.min() * np.count_nonzero(variances)
        if (full := variances >= 0.5).sum() < 3:
            return float(one)
        # Pearson's statistic, scaled to the larger variance that it has where levels are small.
        kurtosis = np.bincount(codes, self.variance * (1 - 6 * self.variance))[full] / variances[full] ** 2
        scale = max(1 + kurtosis.mean(), 1)
        many = chdtrc(full.sum() / scale, (sums[full] ** 2 / variances[full]).sum() / scale)
        return 2 * float(min(one, many))


def uneven_columns(
    columns: Sequence[Input], arm: Ints, chances: Floats, outcome: Floats, units: Ints
) -> list[str]:
    """The names of the columns that differ between the arms, the clearest first.

    `chances` is (arms, rows). `units` (rows,) numbers what was randomised: each row, or its group.
    """
    kept, unit_of, firsts = _sample(units)
    arms = _draws(arm[kept][firsts], chances[:, kept][:, firsts])
    measures = [one for column in columns for one in _per_unit(column.take(kept), unit_of, firsts)]
    if not measures:
        return []
    within_arm = outcome - (np.bincount(arm, outcome) / np.bincount(arm))[arm]
    result = _unit_means(within_arm[kept], unit_of)
    # A later outcome misleads as far as it goes with the trial's own, so such columns get half of the allowance.
    bearing = np.array([_explained(one, result) for one in measures]) + 1e-12
    allowed = FALSE_ALARMS * (1 - JOINT_SHARE) * (1 / len(measures) + bearing / bearing.sum()) / 2
    tails = np.array([_test_column(one, arms) for one in measures])
    if (tails >= allowed).all():
        measures = [one for one in measures if one.levels is None][:MOST_JOINT]
        tails = np.array([min(draws.test_trend(own) for draws in arms) for own in _own_parts(measures)])
        allowed = np.full(len(tails), FALSE_ALARMS * JOINT_SHARE / len(arms) / max(len(tails), 1))
    return list(dict.fromkeys(measures[at].name for at in np.argsort(tails) if tails[at] < allowed[at]))


def misstated_arm(arm: Ints, chances: Floats, units: Ints) -> int | None:
    """Return the number of an arm that is far larger or smaller than its stated `chances` allow, or None.

    `chances` is (arms, rows). `arm` and `units` are (rows,), and the latter numbers what was randomised.
    """
    kept, _, firsts = _sample(units)
    rows = kept[firsts]
    tails = [Draws(arm[rows] == number, own[rows]).test_size() for number, own in enumerate(chances)]
    return int(np.argmin(tails)) if min(tails) < FALSE_ALARMS**2 else None


def _sample(units: Ints) -> tuple[Ints, Ints, Ints]:
    """Sample about MOST_UNITS of a trial's randomised units, or all if there are fewer, to keep the tests quick.

    Returns their rows, each of those rows' unit, and each unit's first position among those rows.
    """
    count = int(units.max()) + 1
    kept = np.flatnonzero((np.random.default_rng(0).random(count) < MOST_UNITS / count)[units])
    _, firsts, unit_of = np.unique(units[kept], return_index=True, return_inverse=True)
    return kept, unit_of, firsts


def _draws(arm: Ints, chances: Floats) -> list[Draws]:
    """Make the `Draws` that compare each arm with all the others. With two arms, one comparison is enough."""
    every = [Draws(arm == number, own) for number, own in enumerate(chances)]
    return every if len(every) > 2 else every[1:]


def _per_unit(column: Input, unit_of: Ints, firsts: Ints) -> Iterator[Input]:
    """Reduce a column to inputs with one value per randomised unit, which is a row or a group of rows.

    If it varies within groups, yield their means and shares of blanks, or for a category, the share of each
    common level.
    """
    values = column.values
    if np.array_equal(values[firsts][unit_of], values, equal_nan=True):
        yield column.take(firsts)
    elif column.levels is not None:
        for code in pd.Series(values).value_counts().index[:COMMON_NAMES]:
            yield Input(column.name, _unit_means(values == code, unit_of))
    else:
        yield Input(column.name, _unit_means(values, unit_of))
        if (blank := np.isnan(values)).any():
            yield Input(column.name, _unit_means(blank, unit_of))


def _unit_means(values: np.ndarray, unit_of: Ints) -> Floats:
    return pd.Series(values, dtype=float).groupby(unit_of).mean().to_numpy()


def _test_column(column: Input, arms: Sequence[Draws]) -> float:
    """Return a p-value for a column's being balanced between the arms.

    It is the least p-value of the tests that suit the column, times their number (Bonferroni).
    """
    codes, distinct = pd.factorize(column.values, use_na_sentinel=False)
    if column.levels is not None or len(distinct) <= 2:
        tails = [draws.test_levels(codes) for draws in arms]
    else:
        ranks = pd.Series(column.values).rank(pct=True)
        partitions = [np.ceil(10 * ranks).fillna(0).to_numpy(np.int64)]  # tenths, and the blanks
        if 10 < len(distinct) <= len(codes) / UNITS_PER_VALUE:
            partitions.append(codes)
        tails = [draws.test_trend(ranks.fillna(0.5).to_numpy()) for draws in arms]
        tails += [draws.test_levels(partition) for draws in arms for partition in partitions]
    return min(tails) * len(tails)


def _explained(column: Input, result: Floats) -> float:
    """Return the sum of squares of `result` that a column explains.

    Numbers are fitted by a line. A category is fitted by its levels' means, less what chance would explain.
    """
    if column.levels is None:
        return float(_unit_length(column.values) @ result) ** 2
    sizes = np.bincount(column.values)
    between = (np.bincount(column.values, result - result.mean()) ** 2 / np.maximum(sizes, 1)).sum()
    return max(float(between - np.count_nonzero(sizes) * result.var()), 0.0)


def _own_parts(numbers: Sequence[Input]) -> Floats:
    """Return each numeric column's residual from a regression on the others, up to a factor, (columns, units).

    For a score taken before and after, that is its rise.
    """
    if len(numbers) < 2:
        return np.empty((0, 0))
    design = np.array([_unit_length(one.values) for one in numbers])
    return np.linalg.solve(design @ design.T + 1e-6 * np.eye(len(numbers)), design)


def _unit_length(values: Floats) -> Floats:
    """Centre the values and scale them to a vector of length 1. A blank becomes 0."""
    centred = np.nan_to_num(values - pd.Series(values).mean())
    return centred / (np.linalg.norm(centred) or 1.0)


def _tail(total: Floats | float, variance: Floats | float, step: Floats | float) -> Floats:
    """Approximate the two-sided p-value of `total`, a sum of independent terms of mean 0 and size at most `step`.

    `variance` is that of the sum. Bennett's exponent takes the place of z²/2 in the normal tail, which would
    be too thin for a rare level.
    """
    from scipy.special import erfc

    variance, step = np.maximum(variance, 1e-9), np.maximum(step, 1e-9)
    ratio = step * np.abs(total) / variance
    exponent = variance / step**2 * ((1 + ratio) * np.log1p(ratio) - ratio)
    return erfc(np.sqrt(np.maximum(exponent, 0)))
