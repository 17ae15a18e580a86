"""Putting estimates of demand in place of a history's sold-out sales, so that its targets and lags both get them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints, Texts, offsets_of, sorted_distinct
from core.errors import Notice, listing
from core.history.series.series import Series
from core.rows.censoring import estimated_demand

# An item's level is its mean over this many entries, or over two seasons if that is more. They are those up to the
# entry itself, since an estimate becomes an input, and must not give a later level away. An item's earliest entries
# have too few before them, so they share its first full window. Its seasonal pattern and its spread need more
# entries, and come from its whole history.
REACH = 28
FEWEST_SEASONS = 6  # with fewer, a seasonal pattern would mostly fit noise


def with_demand_estimated(series: Series, sold_out: Bools) -> Series:
    """Return the series with estimated demand in place of each `sold_out` entry, from its item's level and season.

    An item's entries before it was first in stock are dropped, since it was not yet on sale.
    """
    if not sold_out.any():
        return series
    entries = series.entries
    on_sale = ~np.isnan(entries.targets) & ~(sold_out & (entries.targets == 0))
    so_far = pd.Series(on_sale).groupby(entries.items).cumsum().to_numpy()
    is_ever = np.bincount(entries.items, on_sale)[entries.items] > 0
    if len(never := series.names[sorted_distinct(entries.items[sold_out & ~is_ever])]):
        series = replace(series, notices=(*series.notices, _never_in_stock(never)))
    kept = (so_far > 0) | ~is_ever
    entries, sold_out = entries.take(kept), (sold_out & is_ever)[kept]
    if not sold_out.any():
        return replace(series, entries=entries)
    used = np.isin(entries.items, entries.items[sold_out]) & ~np.isnan(entries.targets)
    own, targets = entries.take(used), entries.targets.copy()
    items = pd.factorize(own.items)[0]
    fitted = _level_and_season(items, own.periods, series.history.season or 1)
    targets[used] = estimated_demand(own.targets, sold_out[used], items, fitted)
    return replace(series, entries=replace(entries, targets=targets))


def _never_in_stock(names: Texts) -> Notice:
    return Notice(
        "never_in_stock",
        f"{listing(names)} {'was' if len(names) == 1 else 'were'} never in stock, so nothing is known of the demand, "
        "which counts as 0. Place a first order yourself, or correct the flags.",
    )


def _level_and_season(items: Ints, periods: Ints, season: int) -> Callable[[Floats], Floats]:
    """Return a function that fits values (entries,) by each item's seasonal means plus a moving average.

    It returns the fitted values. The entries are sorted by item, and `season` is a number of periods.
    """
    counts = np.bincount(items)
    is_seasonal = counts[items] >= FEWEST_SEASONS * season
    places = pd.factorize(items * season + periods % season * is_seasonal)[0]
    at, offsets, reach = (
        np.arange(len(items)),
        offsets_of(counts),
        np.where(is_seasonal, max(REACH, 2 * season), REACH),
    )
    first = np.maximum(at - reach, offsets[items])
    end = np.minimum(first + reach + 1, offsets[items + 1])

    def fitted(values: Floats) -> Floats:
        usual = (np.bincount(places, values) / np.bincount(places))[places]
        totals = np.append(0, np.cumsum(values - usual))
        return usual + (totals[end] - totals[first]) / (end - first)

    return fitted
