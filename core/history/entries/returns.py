"""Taking a till's returns and cancellations off the sales that they undo."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.history.entries.entries import Entries

REACH = 10_000  # how many of its item's rows a return looks back on


def without_returns(sales: Entries) -> Entries:
    """Set each negative transaction to 0, and take its amount off the item's earlier ones."""
    # A period's sales come before its returns, and the order of the file changes nothing.
    sales = sales.take(np.lexsort((-sales.targets, sales.periods, sales.items)))
    amounts, returns = sales.targets.copy(), np.flatnonzero(sales.targets < 0)
    firsts = np.searchsorted(sales.items, sales.items[returns])
    for first, entry in zip(np.maximum(firsts, returns - REACH).tolist(), returns.tolist(), strict=True):
        _take_off(amounts[first:entry][::-1], -amounts[entry])
        amounts[entry] = 0.0
    return replace(sales, targets=amounts)


def _take_off(earlier: Floats, amount: float) -> None:
    """Subtract a return from the latest sale of that amount, or the latest larger one, or else the latest few.

    `earlier` is newest first, and is changed in place. What is left over was sold before the file begins.
    """
    for fits in (np.equal, np.greater):
        if (found := fits(earlier, amount)).any():
            earlier[found.argmax()] -= amount
            return
    np.minimum(earlier, (np.nancumsum(earlier) - amount).clip(0), out=earlier)
