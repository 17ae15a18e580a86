"""Finding the items that are sums of other items, as the last row or column of a pivot table is."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints, Texts
from core.rows.keys import JOINT, folded

_WORD = r"(grand |overall |sub-? ?)?(totals?|sum|summe|gesamt|gesamtergebnis):?"
_IS_TOTAL, _SAYS_TOTAL = re.compile(_WORD), re.compile(rf"\b{_WORD}(?!\w)")
ROUNDING = 0.005  # a sum may be off by this share
MOST_INSTANCES = 0.95  # and it may be out of date in a few instances
FEWEST_INSTANCES = 8  # with fewer, chance may make one item the sum of the others


def total_items(names: Texts, items: Ints, instances: Ints, values: Floats) -> Bools:
    """Mark the items that are totals or subtotals of the others, (items,).

    `names` is (items,). The other arrays give each observation's item number, instance number and value,
    which is NaN if blank.
    """
    totals = np.zeros(len(names), bool)
    if len(names) < 2:
        return totals
    keys = pd.DataFrame([name.split(JOINT) for name in folded(names)]).fillna("")
    # In the type that counting and indexing take, which would otherwise convert them each time.
    items, instances = items.astype(np.intp), np.subtract(instances, instances.min(), dtype=np.intp)
    if (blank := np.isnan(values)).any():
        values = np.where(blank, 0.0, values)
    while (found := _some_totals(keys, items, instances, values) & ~totals).any():
        totals |= found
        values = np.where(totals[items], 0.0, values)
    return totals


def _some_totals(keys: pd.DataFrame, items: Ints, instances: Ints, values: Floats) -> Bools:
    """Mark the first set of items found to be totals of the rest, (items,). All False if there is none.

    `keys` has a row for each item, with the parts of its name, such as store and product.
    """
    whole = np.bincount(instances, values)

    def sums(chosen: Bools) -> tuple[Floats, Floats]:
        """Return the sum of the chosen items and the sum of the rest, for each instance in which the first is not 0."""
        among = np.flatnonzero(chosen[items])
        own = np.bincount(instances[among], values[among], len(whole))
        return own[own != 0], (whole - own)[own != 0]

    # What is called a total may also count things that the file does not list.
    if (called := keys.map(_IS_TOTAL.fullmatch).notna().any(axis=1).to_numpy()).any():
        own, rest = sums(called)
        if rest.any() and np.mean(own >= (1 - ROUNDING) * rest) >= MOST_INSTANCES:
            return called
    if (saying := keys.map(_SAYS_TOTAL.search).notna().any(axis=1).to_numpy()).any() and _add_up(
        *sums(saying), 3
    ):
        return saying
    for chosen in _largest(
        keys, np.abs(np.bincount(items, values, len(keys))), np.bincount(items, None, len(keys))
    ):
        own, rest = sums(chosen)
        is_telling = len(own) >= FEWEST_INSTANCES and own.std() > 4 * ROUNDING * np.abs(own).mean()
        if is_telling and _add_up(own, rest, min(chosen.sum(), 3)):
            return chosen
    return np.zeros(len(keys), bool)


def _add_up(own: Floats, rest: Floats, levels: int) -> bool:
    """Whether `own` is 1 to `levels` times `rest` in most instances, as subtotals with their grand total are."""
    return bool(len(own)) and any(
        np.isclose(own, times * rest, rtol=ROUNDING, atol=0).mean() >= MOST_INSTANCES
        for times in range(1, levels + 1)
    )


def _largest(keys: pd.DataFrame, sums: Floats, counts: Ints) -> Iterator[Bools]:
    """Yield masks of the items that might be totals, because they are the largest.

    Each marks a single item, or the items that share one value of a key, such as the store `All`.
    """
    by_key = [pd.factorize(keys[key])[0] for key in keys] if keys.shape[1] > 1 else []
    for groups in (*by_key, np.arange(len(keys))):
        sizes = np.bincount(groups, sums)
        if np.count_nonzero(sizes) > 2:  # of two equal items, neither is a sum
            per_entry = sizes / np.bincount(groups, counts).clip(1)  # a total may be in the newer rows only
            yield from (groups == group for group in sorted({sizes.argmax(), per_entry.argmax()}))
