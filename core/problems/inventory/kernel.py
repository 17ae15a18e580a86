"""The replay of an inventory in date order, and the gradient of its cost (Alvo, Russo and Kanoria, 2023).

A row is an item in a period. In it an order is placed, then the order of `lead` rows ago arrives, and then demand is
served. The rows of several items may be interleaved, as long as each item's are in date order.

An item's state is its *pipeline*: the stock on hand, and then what arrives at the start of each coming period.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit


class Terms(NamedTuple):
    """The inputs of the stock simulation. The arrays are (rows,), where a row is one item in one period."""

    item: Ints  # which of the pipelines is the row's
    afresh: Bools  # whether the item starts again here, from its opening stock
    opening: Floats  # the stock on hand if the item starts here
    lead: Ints
    step: Floats  # the pack size, or 0
    least: Floats
    extra: Floats  # what is added to an order, so as to order less often
    sharpness: Floats  # of `_expected_sales`. It is infinite if demand is certain
    by_chance: Floats  # what an even flow of arrivals is projected to leave, in periods of demand
    quantile: Floats  # of the scenarios' needs, which is ordered
    demand: Floats
    every: int
    lost: bool


class Trace(NamedTuple):
    """The results of the stock simulation. The arrays are (rows,), where a row is one item in one period."""

    orders: Floats
    arrivals: Floats
    balance: Floats  # the stock at the end of the period, or if it is negative, the units short
    age: Ints  # how many of the item's periods came before
    # (rows, places), or one row to overwrite if no gradient is wanted: the projected stock's derivative in the demand,
    # and then for each period of the lead time, that of its closing stock in its opening stock.
    slopes: Floats


@njit(cache=True, allocates=False, inline="always", error_model="numpy")
def _expected_sales(stock: float, demand: float, sharpness: float) -> tuple[float, float, float]:
    """Return the expected sales, and their derivatives in the stock and in the demand.

    Sales are the smooth minimum (stock^-k + demand^-k)^(-1/k), where k is `sharpness`.
    """
    low, high = min(stock, demand), max(stock, demand)
    sales, in_low, in_high = low, 1.0, 0.0
    if low > 0 and sharpness < np.inf:
        ratio = (low / high) ** sharpness
        sales = low * (1 + ratio) ** (-1 / sharpness)
        in_low, in_high = sales / low / (1 + ratio), sales / high * ratio / (1 + ratio)
    return (sales, in_low, in_high) if stock <= demand else (sales, in_high, in_low)


@njit(cache=True, allocates=False, inline="always")
def _projected(
    pipeline: Floats, lead: int, demand: float, sharpness: float, lost: bool, slopes: Floats
) -> float:
    """Return the stock expected when an order placed now arrives, after `lead` periods of `demand` each.

    `pipeline` is the stock on hand, and then each coming period's arrivals. All of them count, even later
    ones. The derivatives that `backpropagate` needs are written to `slopes`.
    """
    stock, in_demand = pipeline[0], 0.0
    for place in range(1, lead + 1):
        stock += pipeline[place]
        sales, sold_per_stock, sold_per_demand = demand, 0.0, 1.0
        if lost:
            sales, sold_per_stock, sold_per_demand = _expected_sales(stock, demand, sharpness)
        stock -= sales
        slopes[place] = 1 - sold_per_stock
        in_demand = in_demand * slopes[place] - sold_per_demand
    slopes[0] = in_demand
    for place in range(lead + 1, len(pipeline)):  # earlier orders with a longer lead time
        stock += pipeline[place]
    return stock


@njit(cache=True, allocates=False, inline="always")
def _in_packs(need: float, extra: float, least: float, step: float) -> float:
    """Return the order for a `need`: `need + extra`, and at least `least`, rounded up to packs of `step`.

    With no need it is 0, and a `step` of 0 means no rounding. With packs, up to half a unit may stay unmet.
    """
    slack = min(step, 1.0) / 2
    if need <= slack:
        return 0.0
    if step == 0:
        return max(need + extra, least)
    return step * max(np.ceil((need + extra - slack) / step), np.ceil(least / step - 1e-9))


@njit(cache=True, error_model="numpy")
def replay(terms: Terms, outlook: Floats, pipelines: Floats, ages: Ints, trace: Trace) -> None:
    """Simulate orders, arrivals and sales in date order, and write each row's results to `trace`.

    `outlook` (scenarios, rows, 2) is the predicted demand per period before and after an order's arrival.
    With no scenarios, the orders already in `trace` are placed. The stock on hand and on order, `pipelines`
    (items, longest lead + 2), and the periods so far, `ages` (items,), are updated in place. An age of -1
    means not yet started.
    """
    count = len(outlook)
    needs = np.empty(count)
    for row in range(len(terms.item)):
        item, lead = terms.item[row], terms.lead[row]
        pipeline = pipelines[item]
        if terms.afresh[row] or ages[item] < 0:
            pipeline[:] = 0.0
            pipeline[0], ages[item] = terms.opening[row], 0

        slopes = trace.slopes[min(row, len(trace.slopes) - 1)]
        if count and ages[item] % terms.every:
            trace.orders[row] = 0.0
        elif count:
            for scenario in range(count):
                demand = max(outlook[scenario, row, 0], 0.0)
                stock = _projected(pipeline, lead, demand, terms.sharpness[row], terms.lost, slopes)
                needs[scenario] = (
                    terms.every * outlook[scenario, row, 1] - stock + terms.by_chance[row] * demand
                )
            if count > 1:
                needs.sort()
            need = needs[min(int(terms.quantile[row] * count), count - 1)]
            trace.orders[row] = _in_packs(need, terms.extra[row], terms.least[row], terms.step[row])
        pipeline[lead + 1] += trace.orders[row]

        balance = pipeline[0] + pipeline[1] - terms.demand[row]
        trace.arrivals[row], trace.balance[row], trace.age[row] = pipeline[1], balance, ages[item]
        pipeline[0] = max(balance, 0.0) if terms.lost else balance
        for place in range(1, len(pipeline) - 1):
            pipeline[place] = pipeline[place + 1]
        pipeline[-1] = 0.0
        ages[item] += 1


@njit(cache=True, allocates=False)
def backpropagate(terms: Terms, trace: Trace, own: Floats, worth: Floats, gradient: Floats) -> None:
    """Write the gradient of the simulated cost in the predicted demands to `gradient` (rows, 2).

    It must start as zeros. Its columns are the demand before and after an order's arrival. `own` (rows,) is
    the derivative of each row's own cost in its closing stock. `worth` starts as zeros shaped like the
    pipelines, and holds the derivative of all later costs in them. The rounding of orders is ignored.
    """
    for row in range(len(terms.item) - 1, -1, -1):
        later, lead = worth[terms.item[row]], terms.lead[row]
        carried = later[0] if trace.balance[row] > 0 or not terms.lost else 0.0
        for place in range(len(later) - 1, 1, -1):
            later[place] = later[place - 1]
        later[0] = later[1] = own[row] + carried

        if trace.orders[row] > 0:
            of_order = later[lead + 1]
            gradient[row, 0] = of_order * (terms.by_chance[row] - trace.slopes[row, 0])
            gradient[row, 1] = of_order * terms.every
            for place in range(len(later) - 1, -1, -1):
                of_order *= trace.slopes[row, place] if 1 <= place <= lead else 1.0
                later[place] -= of_order
        if trace.age[row] == 0:
            later[:] = 0.0
