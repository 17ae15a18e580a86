"""Calibrated scenarios, which vary as the forecast's errors did on instances that it was not fitted to.

    scenario = prediction + spread × a quantile of the past errors, measured in their spreads

The quantiles are evenly spaced (Latin hypercube sampling), and come from the rows that lay about as many spreads above
0, because small counts are skewed and large ones are not. Each scenario takes its ranks from the errors of one past
instance, so numbers that erred together still do: the Schaake shuffle (Clark et al. 2004).
"""

from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Self

import numpy as np

from core.arrays import Arrays, Bools, Floats, Ints, prefixed, unprefixed
from core.data.instances import Features, Instances
from core.methods.error_spread import Spread
from core.methods.gaussian import pooled

LOG_ODDS = np.linspace(-8, 8, 81)  # of the quantiles that are kept, which lie closest in the tails
BAND_ROWS, MOST_BANDS = 200, 10  # a band of similar rows has quantiles of its own
FEWEST_DONORS = 30  # past instances to take ranks from, even if some have too few rows


@dataclass(frozen=True)
class Calibration:
    """The distribution of a forecast's held-out errors, from which scenarios are drawn."""

    spread: Spread
    heights: Floats  # (bands, outputs) each band's median prediction, in spreads
    quantiles: Floats  # (LOG_ODDS, bands, outputs) of the errors, in spreads
    errors: Floats  # (rows, outputs) in spreads
    offsets: Ints  # (past instances + 1,) into `errors`

    @classmethod
    def fitted(cls, instances: Instances, predictions: Floats, targets: Floats) -> Self:
        """Learn the errors of `predictions` (rows, outputs) made by models that were not fitted to these `targets`."""
        predictions, features = pooled(predictions, instances), instances.features
        errors = targets - predictions
        usable = _has_size(features) | ~_has_size(features).any()
        spread = Spread.fitted(_rows(features, usable), predictions[usable], errors[usable])
        spreads = pooled(spread.of(features, predictions), instances)
        past = errors / spreads
        errors, heights = past[usable], (predictions / spreads)[usable]
        bands = np.array_split(
            heights.argsort(axis=0, kind="stable"), np.clip(len(errors) // BAND_ROWS, 1, MOST_BANDS)
        )
        shares = 1 / (1 + np.exp(-LOG_ODDS))
        # Weibull's positions are those that a new error falls below as often as they say.
        quantiles = [
            np.quantile(np.take_along_axis(errors, rows, 0), shares, axis=0, method="weibull")
            for rows in bands
        ]
        medians = np.stack([np.median(np.take_along_axis(heights, rows, 0), axis=0) for rows in bands])
        return cls(spread, medians, np.stack(quantiles, axis=1), past.astype(np.float32), features.offsets)

    def sample(
        self, instance: Instances, predictions: Floats, count: int, rng: np.random.Generator
    ) -> Floats:
        """(count, rows, outputs) Scenarios around one instance's `predictions`."""
        predictions = pooled(predictions, instance)
        spreads = pooled(self.spread.of(instance.features, predictions), instance)
        ascending = self._quantiles(predictions / spreads, count)
        past = self._past_errors(len(predictions), count, rng)
        ranks = np.lexsort((rng.random(past.shape), past), axis=0).argsort(axis=0)
        ranks = np.where(instance.shares() < 1, ranks[:, :1], ranks)  # one draw for a pooled number
        spreads = pooled(spreads * _has_size(instance.features)[:, None], instance)
        return predictions + spreads * np.take_along_axis(ascending, ranks, axis=0)

    def _quantiles(self, heights: Floats, count: int) -> Floats:
        """Return `count` evenly spaced quantiles of the scaled past errors for each prediction, (count, rows, outputs).

        `heights` (rows, outputs) are the predictions divided by their expected absolute errors. Past errors are
        grouped by that ratio, and the quantiles are interpolated between the two nearest groups.
        """
        shares = (np.arange(count) + 0.5) / count
        across = _nearness(np.log(shares / (1 - shares)), LOG_ODDS)
        between = np.stack([_nearness(*pair) for pair in zip(heights.T, self.heights.T, strict=True)])
        return (between @ np.tensordot(across, self.quantiles, 1).T).T

    def _past_errors(self, rows: int, count: int, rng: np.random.Generator) -> Floats:
        """Return the scaled errors of `count` random past instances, (count, rows, outputs).

        Instances with fewer than `rows` rows are drawn only if under `FEWEST_DONORS` are long enough, and are
        filled up with the rows of the next.
        """
        sizes = np.diff(self.offsets)
        donors = np.flatnonzero(sizes >= min(rows, np.sort(sizes)[-FEWEST_DONORS:][0]))
        starts = self.offsets[np.resize(rng.permutation(donors), count)]
        return self.errors.take(starts[:, None] + np.arange(rows), axis=0, mode="wrap")

    def arrays(self) -> Arrays:
        own = {name: value for name, value in vars(self).items() if name != "spread"}
        return own | prefixed("spread_", self.spread.arrays())

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        own = (arrays[name] for name in ("heights", "quantiles", "errors", "offsets"))
        return cls(Spread(**unprefixed("spread_", arrays)), *own)


def _has_size(features: Features) -> Bools:
    """Mark the rows whose target has a scale above 0, (rows,).

    The others have no past to go by, so their scenarios do not vary.
    """
    return np.broadcast_to(features.transform.size, (len(features.numbers), 1))[:, 0] > 0


def _rows(features: Features, kept: Bools) -> Features:
    """Return the features with their inputs and target transform cut down to the `kept` rows, for `Spread.fitted`.

    The other fields still describe all the rows.
    """
    transform = features.transform.take(itemgetter(kept))
    return replace(features, numbers=features.numbers[kept], codes=features.codes[kept], transform=transform)


def _nearness(values: Floats, knots: Floats) -> Floats:
    """Return each knot's weight in the linear interpolation at each value, (values, knots).

    A value beyond the ends gives all its weight to the nearest knot.
    """
    numbers = np.arange(len(knots))
    return np.maximum(1 - np.abs(np.interp(values, knots, numbers)[:, None] - numbers), 0.0)
