"""Estimating demand from sales that sold out, and so are only a lower bound on it (a censored observation).

The model is a Tobit: the square root of demand is normal around what some regression expects. It is fitted by
EM. A sold-out value then gets a draw from its conditional distribution, and not that distribution's mean,
because orders are quantiles and means would shrink the spread.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints, Texts
from core.problems.binding import is_number
from core.problems.template import Template
from core.rows.keys import folded
from core.rows.options import Data
from core.rows.rows import Rows
from core.tables import Files

ROUNDS = 30  # which also bounds the estimate of an item that always sells out
POOLED = 5  # the spread of all the items counts as this many values of each one's own
FAR = 30  # in standard deviations
GOLDEN = (5**0.5 - 1) / 2  # its multiples cover the unit interval evenly, so the draws need no luck or seed


def estimated_demand(
    sales: Floats, sold_out: Bools, items: Ints, fitted: Callable[[Floats], Floats]
) -> Floats:
    """Return the sales, (rows,), with an estimate of demand in place of each that is `sold_out`.

    `items` numbers each row's item. `fitted` fits a regression to one number per row, and returns its fitted
    values.
    """
    from scipy.special import log_ndtr, ndtri_exp  # imported late, since few decisions need it

    are_whole, least = not (sales % 1).any(), sales[sold_out]
    floors = np.where(least > 0, np.sqrt((least - 0.5 * are_whole).clip(0)), -np.inf)
    roots, counts = np.sqrt(sales.clip(0)), np.bincount(items)
    unseen = np.zeros(len(sales))  # the variance of each root, given what was seen of it
    for _ in range(ROUNDS):
        expected = fitted(roots)
        squares = (roots - expected) ** 2 + unseen
        variances = (np.bincount(items, squares) + POOLED * squares.mean()) / (counts + POOLED)
        mean, spread = expected[sold_out], np.sqrt(variances[items[sold_out]]).clip(1e-6)
        # The moments of a standard normal that is cut off below `cuts`.
        cuts = ((floors - mean) / spread).clip(-FAR, FAR)
        shifts = np.exp(-(cuts**2) / 2 - log_ndtr(-cuts)) / np.sqrt(2 * np.pi)
        roots[sold_out] = np.maximum(mean + spread * shifts, floors)
        unseen[sold_out] = spread**2 * (1 + cuts * shifts - shifts**2)
    chances = np.arange(1, len(least) + 1) * GOLDEN % 1
    drawn = (mean - spread * ndtri_exp(np.log(chances) + log_ndtr(-cuts))).clip(0) ** 2
    demand = sales.copy()
    demand[sold_out] = np.maximum(drawn.round() if are_whole else drawn, least)
    return demand


def are_marked(
    template: Template, rows: Rows, sales: Floats, values_of: Callable[[tuple[str, ...]], Floats]
) -> Bools:
    """Mark the sales that sold out, going by the template's in-stock flag (0) or its stock (no more than the sales).

    `values_of` reads some columns of the `rows`, in the shape of the sales. Columns that a new file lacks are
    skipped.
    """
    sold_out = np.zeros(sales.shape, bool)
    for name, mark in template.parameters().items():
        bound, columns = getattr(template, name), template.bound_columns(name)
        if mark.sold_out and (is_number(bound) or (columns and all(map(rows.find, columns)))):
            values = values_of(columns) if columns else bound
            sold_out |= values == 0 if mark.sold_out == "at zero" else sales >= values
    return sold_out


def read_sell_outs(files: Files, data: Data) -> pd.DataFrame | None:
    """Read the file of sold-out sales that `data.sold_out` names, or return None if it names none.

    The columns are key (of the row), column (the target's position) and sales.
    """
    if data.sold_out is None:
        return None
    rows = Rows.of(files.table(data.sold_out))
    numbers = {name: rows.filled(name, "the number") for name in ("column", "sales")}
    return pd.DataFrame({"key": folded(rows.text("key")), **numbers})


def are_listed(sell_outs: pd.DataFrame, keys: Texts, sales: Floats, column: int = 0) -> Bools:
    """Mark the rows, (rows,), whose key and sales are listed in `sell_outs` for the target at position `column`.

    So a row whose sales have been corrected since is not marked.
    """
    listed = pd.MultiIndex.from_frame(sell_outs.loc[sell_outs["column"] == column, ["key", "sales"]].round(6))
    return pd.MultiIndex.from_arrays([folded(keys), sales.round(6)]).isin(listed)
