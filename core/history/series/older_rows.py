"""Continuing a short file backwards with the study's own history, so that deciding has the past that it needs."""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.history.dates.clock import Clock
from core.history.entries.entries import Entries
from core.history.series.defaults import periods_per_year
from core.rows.options import History

# The share of their common values on which two files of one history agree, despite corrections.
AGREEING = 0.9
YEARS = 3


def periods_needed(history: History) -> int:
    """Return how many periods before a decision the lags and windows reach back."""
    return max(
        (*(history.lags or ()), *(history.lead - 1 + window for window in history.windows or ())), default=0
    )


def long_run(clock: Clock) -> int:
    """How many periods of the past an inventory's inputs need, since they compare with earlier years."""
    return YEARS * (periods_per_year(clock) or 100)


def with_older(past: Entries, study: Entries, places: Ints, cycle: int) -> Entries:
    """Return a new file's entries (`past`) with the `study`'s earlier ones added, if both are the same history.

    They are not if the study ends over a `cycle` of periods before `past` begins, or if they disagree where
    they overlap. `places` has the position of each of the study's items among those of `past`, or -1.
    """
    first = past.periods.min()
    study = replace(study, items=places[study.items].astype(past.items.dtype))
    study = study.take(np.isin(study.items, past.items[past.lasts]))
    if not len(study) or study.periods.max() < first - cycle:
        return past
    overlap = study.take(study.periods >= first)
    size = np.int64(len(places) + past.items.max() + 1)
    new_keys, old_keys = (one.periods * size + one.items for one in (past, overlap))
    _, ours, theirs = np.intersect1d(new_keys, old_keys, return_indices=True)
    if len(ours) and np.isclose(past.targets[ours], overlap.targets[theirs]).mean() < AGREEING:
        return past
    older = study.take(study.periods < first)
    rows = past.rows[np.searchsorted(past.items, older.items)]
    return past.joined(replace(older, rows=rows, written=np.zeros(len(older), bool)))
