"""The dual simplex method on a dense tableau, with steepest-edge pricing and a ratio test that flips bounds.

The model is: minimise costs.x, where x and the row activities Ax lie between bounds. Each of those is an entry.
A `Node` holds them by their place: first the tableau's columns, then its rows, and last the objective.
    tableau (rows + 1, variables)       the basic entries as sums of the others, then the reduced costs
    state   (4, variables + rows + 1)   each place's lower bound, upper bound, value, and its row's squared length
    order   (variables + rows + 1,)     the entry in each place
    width                               how many of the columns are still in use
"""

from functools import partial

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

FAR = 1e7  # stands in for an infinite bound until the first LP is solved
TOLERANCE = 1e-9
LOWER, UPPER, VALUE, WEIGHT = range(4)
OPTIMAL, PRUNED, GAVE_UP = range(3)

Node = tuple[Floats, Floats, Ints, int]

# Calls and the reference counts of arrays would cost more than the pivots of a tiny model. Only kernels call these
# functions, and wrappers for Python would double the time to compile them.
_inner = partial(
    njit, cache=False, allocates=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)
called, inlined = _inner(), _inner(forceinline=True)
_summing = _inner(forceinline=True, fastmath={"reassoc"})  # a sum in any order can be vectorised


@inlined
def solve_root(
    node: Node, scratch: Floats, matrix: Floats, costs: Floats, lower: Floats, upper: Floats, work: int
) -> int:
    """Solve an LP into `node`. Returns the work that is left, or 0 if no optimum was found.

    It starts with each variable at the bound that its cost prefers, which is dual feasible.
    """
    tableau, state, order, variables = node
    for entry in range(len(lower)):
        order[entry], state[LOWER, entry], state[UPPER, entry] = entry, lower[entry], upper[entry]
    for variable in range(variables):
        tableau[-1, variable] = cost = costs[variable]
        value = min(max(0.0, lower[variable]), upper[variable])
        if cost > 0.0:
            value = state[LOWER, variable] = lower[variable] if lower[variable] > -np.inf else value - FAR
        elif cost < 0.0:
            value = state[UPPER, variable] = upper[variable] if upper[variable] < np.inf else value + FAR
        state[VALUE, variable] = value
    for row in range(len(matrix)):
        tableau[row] = 0.0
        state[WEIGHT, variables + row] = _add_multiple(tableau[row], 1.0, matrix[row], variables)
    _refresh(node)
    status, work = reoptimise(node, scratch, np.inf, work - 2 * tableau.size)
    if status != OPTIMAL:
        return 0
    for place in range(len(lower)):
        least, most, value = lower[order[place]], upper[order[place]], state[VALUE, place]
        if value == state[LOWER, place] != least or value == state[UPPER, place] != most:
            return 0  # the solution lies on one of the artificial bounds, so the LP may be unbounded
        state[LOWER, place], state[UPPER, place] = least, most
    _refresh(node)
    return work


@called
def reoptimise(node: Node, scratch: Floats, cutoff: float, work: int) -> tuple[int, int]:
    """Pivot until the node is solved or cannot beat `cutoff`. Returns a status and the work that is left.

    `scratch` is (3, variables), or more.
    """
    tableau, state, order, width = node
    while work > 0:
        if state[VALUE, -1] >= cutoff:
            return PRUNED, work
        row, target = _leaving(node)
        if row < 0:
            return OPTIMAL, work
        place = tableau.shape[1] + row
        column = _entering(node, scratch, row, target)
        if column < 0:
            return PRUNED, work
        if abs(tableau[row, column]) < 1e-7:
            break
        _move(node, column, state[VALUE, column] + (target - state[VALUE, place]) / tableau[row, column])
        if state[VALUE, -1] >= cutoff:
            return PRUNED, work
        state[VALUE, place] = target
        work -= (_pivot(node, row, column) + 8) * (width + 8) + 16 * len(tableau)
        order[column], order[place] = order[place], order[column]
        for field in range(WEIGHT):
            state[field, column], state[field, place] = state[field, place], state[field, column]
    return GAVE_UP, 0


@inlined
def slack(value: float) -> float:
    """Return by how much a number of this size may pass a bound."""
    return TOLERANCE + 1e-13 * abs(value)


@inlined
def _leaving(node: Node) -> tuple[int, float]:
    """Return the row that is farthest outside its bounds for its length, and the bound that it breaks.

    The row is -1 if all are within their bounds.
    """
    tableau, state, _, _ = node
    worst, chosen, target = 0.0, -1, 0.0
    for row in range(len(tableau) - 1):
        place = tableau.shape[1] + row
        inside = min(max(state[VALUE, place], state[LOWER, place]), state[UPPER, place])
        excess = abs(state[VALUE, place] - inside)
        if excess > slack(inside) and excess**2 > worst * state[WEIGHT, place]:
            worst, chosen, target = excess**2 / state[WEIGHT, place], row, inside
    return chosen, target


@inlined
def _entering(node: Node, scratch: Floats, row: int, target: float) -> int:
    """Return the column to enter the basis so that `row` can reach `target`, or -1 if none can.

    Columns help in the order of their price. Those that fall short even at their other bound are moved there, and the
    first that does not is found as a weighted median is, without sorting. A tie goes to the largest pivot.
    """
    tableau, state, _, width = node
    columns, prices, reaches = scratch[0], scratch[1], scratch[2]
    needed = target - state[VALUE, tableau.shape[1] + row]
    sign, count = np.sign(needed), 0
    for column in range(width):
        effect = sign * tableau[row, column]
        bound = state[UPPER, column] if effect > 0.0 else state[LOWER, column]
        columns[count], reaches[count] = column, effect * (bound - state[VALUE, column])
        prices[count] = max(tableau[-1, column] / effect, 0.0)
        count += (abs(effect) > 1e-11) & (bound != state[VALUE, column])
    needed, stride = abs(needed) - slack(target), 1 + count // 48
    while count:
        price = np.inf  # few columns are moved as a rule, so the least of a sample splits them best
        for one in range(0, count, stride):
            price = min(price, prices[one])
        cheaper, tied, chosen, size = 0.0, 0.0, -1, 0.0
        for one in range(count):
            cheaper += reaches[one] if prices[one] < price else 0.0
            if prices[one] == price:
                tied += reaches[one]
                if abs(tableau[row, int(columns[one])]) > size:
                    chosen, size = int(columns[one]), abs(tableau[row, int(columns[one])])
        too_dear, too_cheap, kept = cheaper >= needed, cheaper + tied < needed, 0
        for one in range(count):
            if not too_dear and (prices[one] < price or (too_cheap and prices[one] == price)):
                column = int(columns[one])
                _move(node, column, state[UPPER if sign * tableau[row, column] > 0.0 else LOWER, column])
                needed -= reaches[one]
            else:
                columns[kept], prices[kept], reaches[kept] = columns[one], prices[one], reaches[one]
                kept += prices[one] < price if too_dear else prices[one] > price
        if not too_dear and not too_cheap:
            return chosen
        count, stride = kept, min(4 * stride, 1 + kept // 2)
    return -1


@inlined
def _move(node: Node, column: int, value: float) -> None:
    """Give a column's entry a new value, and update the basic entries and the objective."""
    tableau, state, _, _ = node
    step, state[VALUE, column] = value - state[VALUE, column], value
    for row in range(len(tableau)):
        state[VALUE, tableau.shape[1] + row] += step * tableau[row, column]


@inlined
def _pivot(node: Node, row: int, column: int) -> int:
    """Exchange a row and a column of the tableau. Returns how many other rows changed."""
    tableau, state, _, width = node
    weights, pivot_row, changed = state[WEIGHT, tableau.shape[1] :], tableau[row], 0
    inverse = 1.0 / pivot_row[column]
    for entry in range(width):
        pivot_row[entry] *= -inverse
    pivot_row[column] = inverse
    weights[row] *= inverse**2
    for other in range(len(tableau)):
        multiple = tableau[other, column]
        if other != row and multiple != 0.0:
            tableau[other, column] = 0.0
            weights[other] = _add_multiple(tableau[other], multiple, pivot_row, width)
            changed += 1
    return changed


@_summing
def _add_multiple(row: Floats, multiple: float, other: Floats, width: int) -> float:
    """Add a multiple of `other` to `row`, and return 1 plus its squared length."""
    length = 1.0
    for entry in range(width):
        row[entry] += multiple * other[entry]
        length += row[entry] * row[entry]
    return length


@_summing
def _refresh(node: Node) -> None:
    """Recompute the basic entries and the objective from the other entries, to clear rounding errors."""
    tableau, state, _, variables = node
    for row in range(len(tableau)):
        total = 0.0
        for column in range(variables):
            total += tableau[row, column] * state[VALUE, column]
        state[VALUE, variables + row] = total
