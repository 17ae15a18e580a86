"""Small LPs and MILPs, by depth-first branch and bound on a dense dual simplex tableau.

HiGHS spends milliseconds setting up a MILP that this solves in microseconds. An instance is left to HiGHS if it takes
too much work, needs a pivot that is too small to trust, or seems infeasible or unbounded.

The model is: minimise costs.x, where x and the row activities Ax lie between bounds. A node is three arrays:
    tableau (rows + 1, variables)   the basic entries as sums of the others, then the reduced costs
    state   (3, variables + rows)   each entry's lower bound, upper bound and value
    order   (variables + rows,)     the entries that are not basic, then the basic ones
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit

WORK_LIMIT = 20_000_000  # tableau entries touched for one instance: about what HiGHS takes to start
DEPTHS = 200
LARGEST_TABLEAU = 250_000  # entries, for `minimise`
MOST_STEPS = 20_000  # pivots and nodes, for `minimise`
FAR = 1e7  # stands in for an infinite bound until the first LP is solved
TOLERANCE = 1e-9
LOWER, UPPER, VALUE = range(3)
OPTIMAL, PRUNED, GAVE_UP = range(3)

# Calls and the reference counts of arrays would cost more than the pivots of a tiny model.
_compiled = njit(cache=True, allocates=False, error_model="numpy", forceinline=True)


@njit(cache=True)
def optima(
    matrix: Floats, whole: Bools, costs: Floats, lower: Floats, upper: Floats, work_limit: int
) -> tuple[Floats, Bools]:
    """Minimise a batch of LPs or MILPs that share a constraint matrix. `whole` marks the integer variables.

    Returns the solutions, and which are proven optimal. They and `costs` are (instances, variables). `lower`
    and `upper` are (instances, variables + rows): the bounds on x, and then on matrix @ x.
    """
    rows, variables = matrix.shape
    nodes = _empty_nodes(rows, variables, whole)
    best, proven = np.zeros(costs.shape), np.zeros(len(costs), dtype=np.bool_)
    steps = work_limit // ((rows + 8) * (variables + 8))
    for instance in range(len(costs)):
        own, least, most = costs[instance], lower[instance], upper[instance]
        proven[instance] = _solve(nodes, matrix, whole, own, least, most, best[instance], steps)
    return best, proven


@njit(cache=True, error_model="numpy")
def minimise(
    costs: Floats, rows: Floats, needs: Floats, upper: Floats, whole: Bools, solution: Floats
) -> bool:
    """Solve one covering problem into `solution`, and say whether it is proven optimal.

    It minimises costs.x where rows @ x >= needs and 0 <= x <= upper. Each row's entries should be near 1, and
    columns of `rows` past the last variable are ignored.
    """
    height, width = len(needs), len(costs)
    if height * (width + height) > LARGEST_TABLEAU:
        return False
    bounds = np.empty((2, width + height))
    for variable in range(width):
        bounds[LOWER, variable], bounds[UPPER, variable] = 0.0, upper[variable]
    for row in range(height):
        bounds[LOWER, width + row], bounds[UPPER, width + row] = needs[row], np.inf
    nodes = _empty_nodes(height, width, whole)
    return _solve(nodes, rows, whole, costs, bounds[LOWER], bounds[UPPER], solution[:width], MOST_STEPS)


@njit(cache=True, forceinline=True)
def _empty_nodes(rows: int, variables: int, whole: Bools) -> tuple[Floats, Floats, Ints]:
    """Allocate the search's stack of tableaus, states and orders."""
    depths, entries = DEPTHS if whole.any() else 1, variables + rows
    orders = np.empty((depths, entries), dtype=np.int64)
    return np.empty((depths, rows + 1, variables)), np.empty((depths, 3, entries)), orders


@_compiled
def _solve(
    nodes: tuple[Floats, Floats, Ints],
    matrix: Floats,
    whole: Bools,
    costs: Floats,
    lower: Floats,
    upper: Floats,
    best: Floats,
    steps: int,
) -> bool:
    """Write one instance's optimum into `best`, and say whether it was proven within so many steps."""
    tableaus, states, orders = nodes
    _copy(matrix, tableaus[0, :-1])
    return (
        _solve_root(tableaus[0], states[0], orders[0], costs, lower, upper, steps)
        and _branch(tableaus, states, orders, costs, whole, best, steps)
        and _feasible(matrix, best, lower, upper)
    )


@_compiled
def _solve_root(
    tableau: Floats, state: Floats, order: Ints, costs: Floats, lower: Floats, upper: Floats, steps: int
) -> bool:
    """Solve the root LP of the branch and bound in place, and return whether an optimum was found.

    It starts with each variable at the bound that its cost prefers, which is dual feasible.
    """
    for entry in range(len(order)):
        order[entry], state[LOWER, entry], state[UPPER, entry] = entry, lower[entry], upper[entry]
    for variable in range(len(costs)):
        tableau[-1, variable] = cost = costs[variable]
        value = min(max(0.0, lower[variable]), upper[variable])
        if cost > 0.0:
            value = state[LOWER, variable] = lower[variable] if lower[variable] > -np.inf else value - FAR
        elif cost < 0.0:
            value = state[UPPER, variable] = upper[variable] if upper[variable] < np.inf else value + FAR
        state[VALUE, variable] = value
    _refresh(tableau, state, order)
    if _dual_simplex(tableau, state, order, costs, np.inf, steps)[0] != OPTIMAL:
        return False
    stood_in = False
    for entry in range(len(costs)):
        least, value, most = state[LOWER, entry], state[VALUE, entry], state[UPPER, entry]
        if value == least != lower[entry] or value == most != upper[entry]:
            return False  # the solution lies on one of the artificial bounds, so the LP may be unbounded
        stood_in |= least != lower[entry] or most != upper[entry]
        state[LOWER, entry], state[UPPER, entry] = lower[entry], upper[entry]
    if stood_in:
        _refresh(tableau, state, order)
    return True


@_compiled
def _branch(
    tableaus: Floats, states: Floats, orders: Ints, costs: Floats, whole: Bools, best: Floats, steps: int
) -> bool:
    """Branch until the best whole solution is in `best`, and say whether it is proven.

    The nodes are a stack. Branching leaves the farther child in place, and puts the nearer one on top.
    """
    depth, cutoff = 0, np.inf
    while depth >= 0:
        tableau, state, order = tableaus[depth], states[depth], orders[depth]
        status, steps, objective = _dual_simplex(tableau, state, order, costs, cutoff, steps)
        if status == GAVE_UP:
            return False
        if status == PRUNED:
            depth -= 1
            continue
        variable = _most_fractional(state, order, whole)
        if variable < 0:
            for variable in range(len(best)):
                value = min(max(state[VALUE, variable], state[LOWER, variable]), state[UPPER, variable])
                best[variable] = np.rint(value) if whole[variable] else value
            depth, cutoff = depth - 1, objective - 1e-11 * abs(objective)
            continue
        if depth + 1 == len(tableaus):
            return False
        for column in range(len(costs)):  # reduced-cost fixing: moving these by 1 would pass the cutoff
            entry = order[column]
            if entry < len(costs) and whole[entry] and abs(tableau[-1, column]) > cutoff - objective:
                state[LOWER, entry] = state[UPPER, entry] = state[VALUE, entry]
        _copy(tableau, tableaus[depth + 1])
        _copy(state, states[depth + 1])
        for position in range(len(order)):
            orders[depth + 1, position] = order[position]
        below = np.floor(state[VALUE, variable])
        down = depth + (state[VALUE, variable] - below < 0.5)
        states[down, UPPER, variable], states[2 * depth + 1 - down, LOWER, variable] = below, below + 1.0
        depth += 1
    return cutoff < np.inf


@_compiled
def _dual_simplex(
    tableau: Floats, state: Floats, order: Ints, costs: Floats, cutoff: float, steps: int
) -> tuple[int, int, float]:
    """Pivot until the node is solved or cannot beat `cutoff`. Returns a status, the steps left and the objective."""
    variables = len(costs)
    status, objective = GAVE_UP, 0.0
    while steps > 0:
        steps, objective = steps - 1, 0.0
        for variable in range(variables):
            objective += costs[variable] * state[VALUE, variable]
        row, target = _most_violated(state, order, variables)
        if objective >= cutoff or row < 0:
            status = PRUNED if objective >= cutoff else OPTIMAL
            break
        needed = target - state[VALUE, order[variables + row]]
        column = _entering(tableau, state, order, row, needed)
        if column < 0 or abs(tableau[row, column]) < 1e-7:
            status = PRUNED if column < 0 else GAVE_UP
            break
        move = needed / tableau[row, column]
        state[VALUE, order[column]] += move
        for other in range(len(tableau) - 1):
            state[VALUE, order[variables + other]] += move * tableau[other, column]
        state[VALUE, order[variables + row]] = target
        _pivot(tableau, row, column)
        order[column], order[variables + row] = order[variables + row], order[column]
    return status, steps, objective


@_compiled
def _most_violated(state: Floats, order: Ints, variables: int) -> tuple[int, float]:
    """Return the row whose basic variable is farthest outside its bounds, and the bound that it breaks.

    The row is -1 if all are within their bounds.
    """
    worst, row, target = 0.0, -1, 0.0
    for position in range(variables, len(order)):
        entry = order[position]
        inside = min(max(state[VALUE, entry], state[LOWER, entry]), state[UPPER, entry])
        excess = abs(state[VALUE, entry] - inside)
        if excess > worst and excess > _slack(inside):
            worst, row, target = excess, position - variables, inside
    return row, target


@_compiled
def _entering(tableau: Floats, state: Floats, order: Ints, row: int, needed: float) -> int:
    """Do the dual ratio test: return the column to enter the basis, so that `row` can change by `needed`.

    A tie goes to the largest pivot. Returns -1 if no column can do it.
    """
    column, price, size = -1, np.inf, 0.0
    for candidate in range(tableau.shape[1]):
        entry, effect = order[candidate], tableau[row, candidate]
        rises = effect * needed > 0.0
        if abs(effect) > 1e-11 and state[VALUE, entry] != state[UPPER if rises else LOWER, entry]:
            ratio = max(tableau[-1, candidate] * (1.0 if rises else -1.0), 0.0) / abs(effect)
            if ratio < price or (ratio == price and abs(effect) > size):
                column, price, size = candidate, ratio, abs(effect)
    return column


@_compiled
def _pivot(tableau: Floats, row: int, column: int) -> None:
    inverse = 1.0 / tableau[row, column]
    pivot_row = tableau[row]
    for entry in range(len(pivot_row)):
        pivot_row[entry] *= -inverse
    pivot_row[column] = inverse
    for other in range(len(tableau)):
        multiple = tableau[other, column]
        if other != row and multiple != 0.0:
            tableau[other, column] = 0.0
            for entry in range(len(pivot_row)):
                tableau[other, entry] += multiple * pivot_row[entry]


@_compiled
def _most_fractional(state: Floats, order: Ints, whole: Bools) -> int:
    variable, worst = -1, 0.0
    for position in range(len(whole), len(order)):
        entry = order[position]
        if entry < len(whole) and whole[entry]:
            fraction = abs(state[VALUE, entry] - np.rint(state[VALUE, entry]))
            if fraction > worst and fraction > _slack(state[VALUE, entry]):
                variable, worst = entry, fraction
    return variable


@_compiled
def _refresh(tableau: Floats, state: Floats, order: Ints) -> None:
    """Recompute the basic variables' values in `state` from the non-basic ones, to clear rounding errors."""
    variables = tableau.shape[1]
    for row in range(len(tableau) - 1):
        state[VALUE, order[variables + row]] = 0.0
    for column in range(variables):
        value = state[VALUE, order[column]]
        if value != 0.0:  # most variables start at 0
            for row in range(len(tableau) - 1):
                state[VALUE, order[variables + row]] += tableau[row, column] * value


@_compiled
def _feasible(matrix: Floats, values: Floats, lower: Floats, upper: Floats) -> bool:
    """Tell whether a solution meets the original constraints, since pivoting gathers rounding errors."""
    for row in range(len(matrix)):
        activity = 0.0
        for variable in range(len(values)):
            activity += matrix[row, variable] * values[variable]
        entry = len(values) + row
        if not lower[entry] - _slack(activity) <= activity <= upper[entry] + _slack(activity):
            return False
    return True


@_compiled
def _slack(value: float) -> float:
    return TOLERANCE + 1e-13 * abs(value)


@_compiled
def _copy(source: Floats, target: Floats) -> None:
    """Fill `target` from the top left of `source`. Assigning a slice is slower to run, and far slower to compile."""
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column]
