"""Refusing several rows for one item and period, with the advice that fits what they are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.errors import Key
from core.history.dates.clock import Clock
from core.history.request import HistoryRequest
from core.rows.keys import paired, refuse_repeats

RARE = 0.5  # if a smaller share of the keys is repeated, equal rows are copies and not sales of one unit each


def refuse_repeated_periods(request: HistoryRequest, clock: Clock, periods: Ints, items: Ints) -> None:
    """Refuse two rows with the same item and period. `periods` and `items` are (rows,)."""
    keys, data = paired(periods, items), request.data
    rule = f"An item has one {'price' if request.predicts_prices else 'row'} for each {clock.noun}. "
    refuse_repeats(request.rows, (*data.instance, *data.item), keys, rule, *_advice(request, keys))


def _advice(request: HistoryRequest, keys: Ints) -> Iterator[str | Key]:
    """Yield the parts of a message on what to do about several rows for one item and period.

    Adding them up is suggested first only where that cannot double a copied row or a price.
    """
    if _are_copies(request, keys):
        yield "The repeats are exact copies, as when two exports overlap. Remove them, or count each once with "
        yield from (Key("repeats", "mean"), ".")
        if not request.predicts_prices:
            yield from (" If they are separate sales, add them up with ", Key("repeats", "sum"), ".")
    elif request.predicts_prices:
        yield from ("If the rows are of several markets, add the column that names them to ", Key("item"))
        yield from (". If they are parts of one period, average them with ", Key("repeats", "mean"), ".")
    else:
        yield from ("If the rows are transactions to be added up, say so with ", Key("repeats", "sum"))
        yield from (", or if they are readings to be averaged, with ", Key("repeats", "mean"))
        yield from (". Otherwise remove one, or add a column to ", Key("item"), ".")


def _are_copies(request: HistoryRequest, keys: Ints) -> bool:
    """Tell whether the rows with repeated `keys` are exact copies of each other, and not separate sales."""
    sizes = np.unique(keys, return_counts=True)[1]
    if sizes.max() > 2 and np.mean(sizes > 1) >= RARE:
        return False
    rows = request.rows.take(np.flatnonzero(pd.Index(keys).duplicated(keep=False)))
    cells = pd.DataFrame({column: rows.coded(column).codes for column in rows.views})
    # Where every row has the same quantity, equal rows are no sign of copying.
    varies = len(np.unique(request.rows.numbers(request.quantity.columns[0]))) > 1
    return bool(varies and cells.duplicated().sum() >= len(keys) - len(sizes))
