"""LPs and MILPs of moderate size, by depth-first branch and bound on a dense dual simplex tableau.

HiGHS spends milliseconds setting up a MILP that this solves in microseconds. An instance is left to HiGHS if it takes
too much work, needs a pivot that is too small to trust, or seems infeasible or unbounded.

The search is quick because it guesses that the optimum is close to the root LP's bound, and widens the guess until a
solution lies within it. A close guess fixes most variables by their reduced costs, and their columns leave the tableau.
"""

import math

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.solvers.dual_simplex import (
    GAVE_UP,
    LOWER,
    OPTIMAL,
    UPPER,
    VALUE,
    WEIGHT,
    Node,
    called,
    inlined,
    reoptimise,
    slack,
    solve_root,
)

DEPTHS, LARGEST_STACK = 200, 20_000_000  # nodes that may wait, and the entries of all their tableaus
LARGEST_TABLEAU = 250_000  # entries, for `minimise`
MOST_PASSES = 20_000  # passes over the whole tableau, for `minimise`
FIRST_PASSES = 100  # the same, for the search that comes before any guess

Stack = tuple[Floats, Floats, Ints, Ints, Floats]
"""The tableaus, states, orders and widths of the nodes, and room for the ratio test. The root comes first."""


@njit(cache=True, error_model="numpy")
def optima(
    matrix: Floats, whole: Bools, costs: Floats, lower: Floats, upper: Floats, work_limit: int
) -> tuple[Floats, Ints]:
    """Minimise a batch of LPs or MILPs that share a constraint matrix. `whole` marks the integer variables.

    Returns the solutions, and the work that proved each optimal, or -1. Work is counted in tableau entries.
    The solutions and `costs` are (instances, variables). `lower` and `upper` are (instances, variables + rows):
    the bounds on x, and then on matrix @ x.
    """
    stack = _empty_stack(len(matrix), len(whole), whole)
    best, work = np.zeros(costs.shape), np.zeros(len(costs), dtype=np.int64)
    for one in range(len(costs)):
        left = _solve(stack, matrix, whole, costs[one], lower[one], upper[one], best[one], work_limit)
        work[one] = work_limit - left if left > 0 else -1
    return best, work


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
    stack, work = _empty_stack(height, width, whole), MOST_PASSES * _pass(height, width)
    return _solve(stack, rows, whole, costs, bounds[LOWER], bounds[UPPER], solution[:width], work) > 0


@njit(cache=True, forceinline=True)
def _empty_stack(rows: int, variables: int, whole: Bools) -> Stack:
    depths = min(DEPTHS, LARGEST_STACK // _pass(rows, variables)) if whole.any() else 1
    entries = variables + rows + 1
    return (
        np.empty((depths, rows + 1, variables)),
        np.empty((depths, WEIGHT + 1, entries)),
        np.empty((depths, entries), dtype=np.int64),
        np.empty(depths, dtype=np.int64),
        np.empty((4, variables)),
    )


@inlined
def _solve(
    stack: Stack,
    matrix: Floats,
    whole: Bools,
    costs: Floats,
    lower: Floats,
    upper: Floats,
    best: Floats,
    work: int,
) -> int:
    """Write one instance's optimum into `best`. Returns the work that is left, or 0 if it is not proven."""
    stack[3][0] = len(costs)
    root, scratch = _node(stack, 0), stack[4]
    work = solve_root(root, scratch, matrix, costs, lower, upper, work)
    if work > 0 and _branching_row(root, whole)[0] < 0:
        _read_solution(root, whole, best)
    elif work > 0:
        work = _search_outwards(stack, whole, best, _objective_step(costs, whole), work)
    return work if work > 0 and _feasible(matrix, best, lower, upper) else 0


@called
def _search_outwards(stack: Stack, whole: Bools, best: Floats, step: float, work: int) -> int:
    """Search under ever wider guesses of the optimum, until one holds. Returns the work that is left.

    A short search without a guess comes first. It settles an easy instance, and gives a solution to beat.
    """
    root = _node(stack, 0)
    bound, rows = root[1][VALUE, -1], len(root[0]) - 1
    _, down, up = _branching_row(root, whole)
    allowed = min(work, FIRST_PASSES * _pass(rows, len(whole)))
    guess, cutoff, margin, spent = np.inf, np.inf, 0.0, 0
    while work > 0:
        left, cutoff = _search(stack, whole, best, step, guess, cutoff, allowed)
        if left > 0 and cutoff <= guess:
            return work - (allowed - left) if cutoff < np.inf else 0
        work -= allowed - max(left, 0)
        if margin == 0.0:
            margin = max(min(down, up), (cutoff - bound) / 64 if cutoff < np.inf else 1e-6 * abs(bound), 1e-9)
        elif left <= 0:
            break
        else:  # aim at four times the work, which grows steeply with the margin
            margin *= 2.0 if allowed - left < 2 * spent else 1.3
            spent = allowed - left
        if step:  # a guess short of the next possible objective would be searched in vain
            margin = step * (np.ceil((bound + margin) / step - 1e-6) + 0.01) - bound
        guess, allowed = bound + margin if bound + 1.15 * margin < cutoff else np.inf, work
    return 0


@inlined
def _search(
    stack: Stack, whole: Bools, best: Floats, step: float, guess: float, cutoff: float, work: int
) -> tuple[int, float]:
    """Search below the root for solutions that beat both `guess` and `cutoff`, and write each into `best`.

    Returns the work that is left, which is 0 if the search is unfinished, and the cutoff that `best` sets.
    Branching leaves the worse child in place, and puts the better one on top of the stack.
    """
    _, states, _, widths, scratch = stack
    values, depth = scratch[-1], 1  # `values` holds those of the variables that have left the tableau
    _copy_node(stack, 0)
    while depth > 0:
        node, limit = _node(stack, depth), min(guess, cutoff)
        status, work = reoptimise(node, scratch, limit, work - _pass(len(node[0]), node[3]))
        if status == GAVE_UP:
            return 0, cutoff
        if status != OPTIMAL:
            depth -= 1
            continue
        objective = states[depth, VALUE, -1]
        widths[depth] = _drop_fixed_columns(node, whole, limit - objective, values)
        node = _node(stack, depth)
        row, down, up = _branching_row(node, whole)
        if row < 0:
            _read_solution(node, whole, values)
            for variable in range(len(best)):
                best[variable] = values[variable]
            depth, cutoff = depth - 1, objective - max(0.99 * step, 1e-11 * abs(objective))
            continue
        if objective + min(down, up) >= limit:
            depth -= 1
            continue
        place = len(whole) + row
        below = np.floor(states[depth, VALUE, place])
        if objective + max(down, up) < limit:
            if depth + 1 == len(states):
                return 0, cutoff
            _copy_node(stack, depth)
            _restrict(states[depth], place, below, down >= up)
            depth += 1
        _restrict(states[depth], place, below, down < up)
    return work, cutoff


@inlined
def _objective_step(costs: Floats, whole: Bools) -> float:
    """Return the number of which every solution's objective is a multiple, such as 5 or 0.01, or 0 if there is none."""
    step, largest = 0, 0.0
    for variable in range(len(costs)):
        size = 1e4 * abs(costs[variable])
        if size and not (whole[variable] and size < 1e15 and abs(size - np.rint(size)) <= 1e-15 * size):
            return 0.0
        step, largest = math.gcd(step, int(np.rint(size))), max(largest, size)
    return step / 1e4 if largest < 1e6 * step else 0.0


@inlined
def _restrict(state: Floats, place: int, below: float, downwards: bool) -> None:
    if downwards:
        state[UPPER, place] = below
    else:
        state[LOWER, place] = below + 1.0


@inlined
def _drop_fixed_columns(node: Node, whole: Bools, room: float, values: Floats) -> int:
    """Remove the columns that cannot move, or whose move by 1 would cost more than `room`. Returns the new width.

    Their variables' values go into `values`.
    """
    tableau, state, order, width = node
    for column in range(width - 1, -1, -1):
        entry = order[column]
        if state[LOWER, column] == state[UPPER, column] or (
            _is_whole(entry, whole) and abs(tableau[-1, column]) > room
        ):
            if entry < len(whole):
                values[entry] = state[VALUE, column]
            width -= 1
            order[column] = order[width]
            for row in range(len(tableau)):
                tableau[row, column] = tableau[row, width]
            for field in range(WEIGHT):
                state[field, column] = state[field, width]
    return width


@inlined
def _branching_row(node: Node, whole: Bools) -> tuple[int, float, float]:
    """Choose the fractional variable whose two branches cost most. Returns its row, or -1, and those costs.

    A branch costs at least its first dual pivot (Driebeek 1966).
    """
    tableau, state, order, _ = node
    chosen, most, costs = -1, -1.0, (0.0, 0.0)
    least = 1e-9 * abs(state[VALUE, -1]) + 1e-100  # so that among free branches the most fractional wins
    for row in range(len(tableau) - 1):
        value = state[VALUE, len(whole) + row]
        if not _is_whole(order[len(whole) + row], whole) or abs(value - np.rint(value)) <= slack(value):
            continue
        fall, rise = _unit_costs(node, row)
        fraction = value - np.floor(value)
        score = (fall + least) * fraction * (rise + least) * (1.0 - fraction)
        if score > most:
            chosen, most, costs = row, score, (fall * fraction, rise * (1.0 - fraction))
    return chosen, costs[0], costs[1]


@inlined
def _unit_costs(node: Node, row: int) -> tuple[float, float]:
    """Return the least that it costs to lower a row's variable by a unit, and to raise it."""
    tableau, state, _, width = node
    fall = rise = np.inf
    for column in range(width):
        effect, value = tableau[row, column], state[VALUE, column]
        price = abs(tableau[-1, column] / effect) if abs(effect) > 1e-11 else np.inf
        upwards = price if value != state[UPPER, column] else np.inf
        downwards = price if value != state[LOWER, column] else np.inf
        rise = min(rise, upwards if effect > 0.0 else downwards)
        fall = min(fall, downwards if effect > 0.0 else upwards)
    return fall, rise


@inlined
def _read_solution(node: Node, whole: Bools, values: Floats) -> None:
    """Write the values of the variables that are in a node's tableau into `values`."""
    _, state, order, width = node
    for place in range(len(order) - 1):
        if not width <= place < len(whole) and order[place] < len(whole):
            value = min(max(state[VALUE, place], state[LOWER, place]), state[UPPER, place])
            values[order[place]] = np.rint(value) if whole[order[place]] else value


@inlined
def _node(stack: Stack, depth: int) -> Node:
    return stack[0][depth], stack[1][depth], stack[2][depth], stack[3][depth]


@inlined
def _copy_node(stack: Stack, depth: int) -> None:
    """Copy a node to the next depth. Assigning slices is slower to run, and far slower to compile."""
    stack[3][depth + 1] = stack[3][depth]
    (tableau, state, order, width), copy = _node(stack, depth), _node(stack, depth + 1)
    for row in range(len(tableau)):
        for column in range(width):
            copy[0][row, column] = tableau[row, column]
    for first, last in ((0, width), (tableau.shape[1], len(order))):
        for place in range(first, last):
            copy[2][place] = order[place]
            for field in range(WEIGHT + 1):
                copy[1][field, place] = state[field, place]


@inlined
def _is_whole(entry: int, whole: Bools) -> bool:
    return entry < len(whole) and whole[entry]


@inlined
def _pass(rows: int, width: int) -> int:
    """The work of one pass over a tableau."""
    return (rows + 8) * (width + 8)


@inlined
def _feasible(matrix: Floats, values: Floats, lower: Floats, upper: Floats) -> bool:
    """Tell whether a solution meets the original constraints, since pivoting gathers rounding errors."""
    for row in range(len(matrix)):
        activity = 0.0
        for variable in range(len(values)):
            activity += matrix[row, variable] * values[variable]
        entry = len(values) + row
        if not lower[entry] - slack(activity) <= activity <= upper[entry] + slack(activity):
            return False
    return True
