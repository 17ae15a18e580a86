"""Keeping one bulk sale or mistyped number from upsetting an item's inputs for weeks.

A single huge value inflates the item's size, which multiplies every effect that a model has learned.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.history.entries.entries import Entries

HIGHEST = 3  # a value counts as at most this many times the largest of those before it


def without_spikes(known: Entries, window: int) -> Entries:
    """Cap each value at HIGHEST times the largest of its item's `window` values before it.

    Those are taken uncapped, so a second high value counts in full. A value with fewer before it, or with only zeros,
    is left as it is.
    """
    largest = pd.Series(np.abs(known.targets), copy=False).rolling(window).max().to_numpy()
    later = np.arange(window, len(known))
    limits = HIGHEST * largest[window - 1 : -1]
    spikes = later[(np.abs(known.targets[window:]) > limits) & (limits > 0)]
    spikes = spikes[known.items[spikes] == known.items[spikes - window]]
    if not len(spikes):
        return known
    targets = known.targets.copy()
    targets[spikes] = np.sign(targets[spikes]) * limits[spikes - window]
    return replace(known, targets=targets)


def lone_spikes(known: Entries, window: int) -> Ints:
    """Return the indices of the entries that `without_spikes` caps, the greatest excess first.

    One whose next value is above its cap too is left out, since it starts a new level.
    """
    capped = without_spikes(known, window).targets
    spikes = np.flatnonzero(capped != known.targets)
    after = np.abs(known.targets.take(spikes + 1, mode="clip"))
    spikes = spikes[np.isin(spikes, known.lasts) | (after <= np.abs(capped[spikes]))]
    return spikes[np.argsort(-np.abs(known.targets - capped)[spikes], kind="stable")]
