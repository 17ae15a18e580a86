"""Putting estimates of demand in place of a history's sold-out sales, so that its targets and lags both get them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, offsets_of, sorted_distinct
from core.history.series.series import Series
from core.history.table.keys import entry_keys
from core.rows.censoring import are_listed, estimated_demand
from core.rows.keys import JOINT, folded

REACH = (
    14  # an item's level is its mean over this many entries to either side, or over a season if that is more
)
FEWEST_SEASONS = 6  # with fewer, a seasonal pattern would mostly fit noise


def with_demand_estimated(series: Series, sell_outs: pd.DataFrame) -> Series:
    """Return the series with an estimate for each of the `sell_outs`, from its item's level and season."""
    entries, periods = series.entries, sorted_distinct(series.entries.periods)
    # Keys take long to spell, so only the entries of listed periods get one.
    starts = pd.Index(folded(series.clock.spell(periods, offsets=False)))
    periods = periods[starts.isin([key.partition(JOINT)[0] for key in sell_outs["key"]])]
    sold_out = np.isin(entries.periods, periods)
    near = entries.take(sold_out.copy())
    sold_out[sold_out] = are_listed(sell_outs, entry_keys(series, near.items, near.periods), near.targets)
    if not sold_out.any():
        return series
    used = np.isin(entries.items, entries.items[sold_out]) & ~np.isnan(entries.targets)
    own, targets = entries.take(used), entries.targets.copy()
    items = pd.factorize(own.items)[0]
    fitted = _level_and_season(items, own.periods, series.history.season or 1)
    targets[used] = estimated_demand(own.targets, sold_out[used], items, fitted)
    return replace(series, entries=replace(entries, targets=targets))


def _level_and_season(items: Ints, periods: Ints, season: int) -> Callable[[Floats], Floats]:
    """A regression on each item's moving level and its place in the season. The entries are sorted by item."""
    counts = np.bincount(items)
    is_seasonal = counts[items] >= FEWEST_SEASONS * season
    places = pd.factorize(items * season + periods % season * is_seasonal)[0]
    at, offsets, reach = (
        np.arange(len(items)),
        offsets_of(counts),
        np.where(is_seasonal, max(REACH, season), REACH),
    )
    first, end = np.maximum(at - reach, offsets[items]), np.minimum(at + reach + 1, offsets[items + 1])

    def fitted(values: Floats) -> Floats:
        usual = (np.bincount(places, values) / np.bincount(places))[places]
        totals = np.append(0, np.cumsum(values - usual))
        return usual + (totals[end] - totals[first]) / (end - first)

    return fitted
