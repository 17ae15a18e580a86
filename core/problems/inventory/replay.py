"""Replaying an inventory from a batch's parameters: the way into `kernel.py`.

Besides the template's parameters, a batch may hold these, each (items,):

    series    which of the history's items the row is. Without it, that is its place in its instance
    usual     the item's recent mean demand, which sets its opening stock and its lot size
    variation the standard deviation of its recent demand, as a share of that mean. Without it, demand is certain
    afresh    whether the item starts again in this row
    sales     the true demand, which is served only once the row's order is placed
    on_hand   a count of the stock, with `due` (items, periods). Each row then starts from its own count
    until_arrival, on_arrival   the outlook
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, owners
from core.problems.batch import Parameters
from core.problems.inventory import kernel, shortage_costs
from core.problems.inventory.kernel import Terms, Trace

NO_OUTLOOK = np.empty((0, 0, 2))
LONGEST_LOT = 100  # periods of demand, which limits an order where holding is free


@dataclass
class Stock:
    """Every item's stock on hand and on order between two periods. The simulation updates it in place."""

    pipelines: (
        Floats  # (items, places) the stock on hand, then what arrives at the start of each coming period
    )
    ages: (
        Ints  # (items,) the periods that each has been through, or -1 if it has yet to get its opening stock
    )

    @classmethod
    def before(cls, known: Parameters) -> Self:
        """Return the stock at a batch's start: what is on hand and due if the batch says, or else an empty state."""
        stock = cls(np.zeros((0, 0)), np.zeros(0, np.int64))
        if "on_hand" in known:
            stock = cls(np.column_stack([known["on_hand"], known["due"]]), np.zeros_like(_series(known)))
        return stock

    def make_room(self, terms: Terms) -> None:
        """Enlarge the arrays, in place, to hold every item in `terms` and the longest of their lead times."""
        items, places = np.maximum(self.pipelines.shape, (terms.item.max() + 1, terms.lead.max() + 2))
        if (items, places) != self.pipelines.shape:
            pipelines, ages = np.zeros((items, places)), np.full(items, -1)
            pipelines[: len(self.ages), : self.pipelines.shape[1]] = self.pipelines
            ages[: len(self.ages)] = self.ages
            self.pipelines, self.ages = pipelines, ages


@dataclass(frozen=True)
class StockReplay:
    """The result of simulating the stock over a batch. Its arrays have an entry for each item in each period."""

    known: Parameters
    terms: Terms
    trace: Trace
    closing: Stock

    @classmethod
    def of(
        cls,
        known: Parameters,
        terms: Terms,
        *,
        outlook: Floats = NO_OUTLOOK,
        orders: Floats | None = None,
        stock: Stock | None = None,
        with_gradient: bool = False,
    ) -> Self:
        """Simulate the stock over a batch, either placing the given `orders` or ordering by `outlook`.

        `outlook` (scenarios, items, 2) is the predicted demand per period before and after an order's
        arrival. It starts from `stock`, which it updates, or else from the batch's own opening stock.
        """
        stock, rows = stock or Stock.before(known), len(terms.item)
        stock.make_room(terms)
        trace = Trace(
            orders=np.empty(rows) if orders is None else np.array(orders, dtype=float),
            arrivals=np.empty(rows),
            balance=np.empty(rows),
            age=np.empty(rows, np.int64),
            slopes=np.empty((rows if with_gradient else 1, stock.pipelines.shape[1])),
        )
        kernel.replay(terms, outlook, stock.pipelines, stock.ages, trace)
        return cls(known, terms, trace, stock)

    @property
    def orders(self) -> Floats:
        return self.trace.orders

    @property
    def arrivals(self) -> Floats:
        return self.trace.arrivals

    @property
    def stock(self) -> Floats:
        """The units left at the end of the period."""
        return np.maximum(self.trace.balance, 0.0)

    @property
    def unmet(self) -> Floats:
        """The units of the period's own demand that were lost or backordered."""
        return np.clip(-self.trace.balance, 0.0, self.terms.demand)

    @cached_property
    def counted(self) -> Bools:
        """Mark the items and periods whose costs count: those at least one lead time after the item's start.

        Until then, every method has the same stock. If the batch has counts of the stock (`on_hand`), all are
        marked.
        """
        return (self.trace.age >= self.terms.lead) | ("on_hand" in self.known)

    def costs(self) -> dict[str, Floats]:
        """Return the "holding" and "shortage" costs, and "ordering" if orders have a cost, each (items,).

        They are 0 before an item's first order could have arrived: see `counted`.
        """
        costs = {
            "holding": self.known["holding_cost"] * self.stock,
            "shortage": shortage_costs(self.known) * np.maximum(-self.trace.balance, 0.0),
        }
        if "order_cost" in self.known:
            costs["ordering"] = self.known["order_cost"] * (self.orders > 0)
        return {name: cost * self.counted for name, cost in costs.items()}

    def gradient(self) -> Floats:
        """Return the gradient of the holding and shortage costs in the predicted demands, (items, 2).

        The columns are the demand before and after an order's arrival. The simulation needs `with_gradient`.
        """
        holding, shortage = self.known["holding_cost"], shortage_costs(self.known)
        # Where whole packs just meet the demand, this is the mean of the slopes on either side.
        slopes = (holding - shortage + (holding + shortage) * np.sign(self.trace.balance)) / 2
        gradient, worth = np.zeros((len(slopes), 2)), np.zeros_like(self.closing.pipelines)
        kernel.backpropagate(self.terms, self.trace, slopes * self.counted, worth, gradient)
        return gradient


def terms_of(known: Parameters, demand: Floats, *, lost: bool, every: int, certain: bool) -> Terms:
    """Gather the stock simulation's inputs from a batch, with `demand` (items,) as the demand to serve.

    `lost` says that unmet demand is not backordered, and orders are placed every `every` periods. `certain`
    says to take predictions as exact, as for a scenario. Otherwise they are means, around which demand
    varies.
    """
    zeros = np.zeros(len(demand))

    def given(name: str) -> Floats:
        return np.require(known[name], float, ["C", "W"]) if name in known else zeros

    lead, step, usual, holding = map(given, ("lead_time", "step", "usual", "holding_cost"))
    opening, extra, shortage = (lead + 1) * usual, zeros, shortage_costs(known)
    if "order_cost" in known:  # the economic order quantity (Harris, 1913)
        lot = np.sqrt(2 * known["order_cost"] * usual / np.maximum(holding, 1e-100))
        extra = np.maximum(np.minimum(lot, LONGEST_LOT * usual) - every * usual, 0.0)
    # The share of a stock of the mean demand that stays unsold: that of a normal demand, up to that of a geometric one.
    unsold = np.minimum(given("variation") / np.sqrt(2 * np.pi), 0.5) if lost and not certain else zeros
    with np.errstate(divide="ignore"):
        sharpness = np.log(2) / np.abs(np.log1p(-unsold))
    return Terms(
        item=_series(known),
        afresh=np.array(known["afresh"]) if "afresh" in known else zeros > 0,
        opening=np.where(step >= 1, np.round(opening), opening),
        lead=lead.astype(np.int64),
        step=step,
        least=given("least"),
        extra=extra,
        sharpness=sharpness,
        by_chance=unsold * np.sqrt(lead),
        quantile=shortage / np.maximum(shortage + (every if lost else 1) * holding, 1e-100),
        demand=np.require(demand, float, ["C", "W"]),
        every=every,
        lost=lost,
    )


def true_outlook(known: Parameters, demand: Floats, every: int) -> Floats:
    """Return each row's true mean demand until an order placed now arrives, and from then until the next one does.

    The result is (items, 2). Past the end of the batch, an item's last demand stands in.
    """
    series = _series(known)
    order = np.argsort(series, kind="stable")
    lead, at = known["lead_time"][order].astype(np.int64), np.arange(len(order))
    last = np.searchsorted(series[order], series[order], side="right") - 1
    totals = np.append(0.0, np.cumsum(demand[order]))

    def mean(first: Ints, count: Ints | int) -> Floats:
        first, end = np.minimum(first, last), np.minimum(first + count, last + 1)
        return (totals[end] - totals[first]) / (end - first)

    outlook = np.empty((len(order), 2))
    outlook[order] = np.column_stack([mean(at, np.maximum(lead, 1)), mean(at + lead, every)])
    return outlook


def _series(known: Parameters) -> Ints:
    """Number the item whose stock each row belongs to, (items,). A row with its own count of the stock stands alone."""
    rows = np.arange(known.offsets[-1])
    if "on_hand" in known:
        return rows
    return (
        known["series"].astype(np.int64) if "series" in known else rows - known.offsets[owners(known.offsets)]
    )
