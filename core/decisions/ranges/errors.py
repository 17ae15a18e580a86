"""From a forecast's errors on rows that it did not learn from, to a range that holds 80% of new values.

An error is measured in its row's expected spread. The rows are put into bands by the size of their forecast, since
the errors of small counts are skewed and those of large ones are not. A range runs between two quantiles of its
band's errors. They would be the 10% and 90% ones, but a range that starts at 0 leaves nothing out below, and one of
whole numbers holds both its ends. So each band takes the pair whose finished ranges held nearest to 80% of its rows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.problems.binding import Parameter

COVERAGE = 0.8
MOST_BANDS, FEWEST_PER_BAND = 8, 150
# The shares of errors to try leaving out on each side. Of two that do equally well, the usual one comes first.
TAILS = np.array(sorted(np.arange(0.02, 0.45, 0.005), key=lambda tail: abs(1 - 2 * tail - COVERAGE)))


@dataclass(frozen=True)
class Domain:
    """The values that a forecast quantity can take: its bounds, and whether it is a whole number."""

    least: float
    most: float
    whole: bool

    @classmethod
    def of(cls, parameter: Parameter, seen: Floats) -> Self:
        """Return a parameter's domain: its own bounds, narrowed by the `seen` values.

        If those are never negative, all 0 or 1, or all whole, later values are as a rule taken to be so too.
        """
        least = max(parameter.least, 0.0 if seen.min() >= 0 and not parameter.per_unit else -np.inf)
        most = min(parameter.most, 1.0 if np.isin(seen, (0, 1)).all() and not parameter.counts else np.inf)
        return cls(least, most, bool((seen == seen.round()).all()))

    def clip(self, values: Floats) -> Floats:
        return values.clip(self.least, self.most)

    def nearest(self, values: Floats) -> Floats:
        return self.clip(values.round() if self.whole else values) + 0  # -0 + 0 is 0


@dataclass(frozen=True)
class Errors:
    """A forecast's past errors, from which ranges and random draws for new forecasts are made.

    Each error is divided by its row's expected `spread`, and kept in a band of forecasts of similar size. All the
    arrays passed in have one shape.
    """

    domain: Domain
    edges: Floats  # (bands - 1,) the forecasts at which one band ends and the next begins
    by_band: list[Floats]
    ends: Floats  # (bands, 2) the errors at the low and the high end of a range

    @classmethod
    def of(cls, domain: Domain, forecast: Floats, spread: Floats, truth: Floats) -> Self:
        edges = _edges(forecast.ravel())
        bands, errors = np.searchsorted(edges, forecast, side="right"), (truth - forecast) / spread
        by_band, ends = [], []
        for band in range(len(edges) + 1):
            own = bands == band
            pairs = np.quantile(errors[own], [TAILS, 1 - TAILS])  # (2, tails)
            low, high = _range(domain, forecast[own], spread[own], *pairs[..., None])
            held = ((low <= truth[own]) & (truth[own] <= high)).mean(axis=1)
            by_band.append(errors[own])
            ends.append(pairs[:, np.abs(held - COVERAGE).argmin()])
        return cls(domain, edges, by_band, np.array(ends))

    def range(self, forecast: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """Return the low and the high end of the 80% range around each new forecast."""
        ends = self.ends[self._bands(forecast)]
        return _range(self.domain, forecast, spread, ends[..., 0], ends[..., 1])

    def draws(self, forecast: Floats, spread: Floats, count: int) -> Floats:
        """Return `count` equally likely values around each forecast, (count, *forecast.shape), in rising order."""
        quantiles = np.array([np.quantile(own, (np.arange(count) + 0.5) / count) for own in self.by_band])
        errors = (quantiles - quantiles.mean(axis=1, keepdims=True)).T[:, self._bands(forecast)]
        return self.domain.clip(forecast + spread * errors)

    def _bands(self, forecast: Floats) -> Ints:
        return np.searchsorted(self.edges, forecast, side="right")


def _edges(forecasts: Floats) -> Floats:
    """Return the cut points, (bands - 1,), that split the forecasts by value into bands of about equally many.

    Equal forecasts stay together, and no band is empty.
    """
    bands = int(np.clip(len(forecasts) // FEWEST_PER_BAND, 1, MOST_BANDS))
    edges = np.unique(np.quantile(forecasts, np.arange(1, bands) / bands, method="lower"))
    return edges[edges > forecasts.min()]


def _range(
    domain: Domain, forecast: Floats, spread: Floats, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """Return the range from forecast + `low` * spread to forecast + `high` * spread, within the domain.

    It is widened where it would exclude the forecast itself.
    """
    lowest, highest = (domain.nearest(forecast + spread * error) for error in (low, high))
    return np.minimum(lowest, forecast), np.maximum(highest, forecast)
