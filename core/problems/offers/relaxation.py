"""The linear relaxation of one list, which gives each rule a price and each person a first offer.

At given prices everyone simply takes the offer of most benefit less its price. The relaxation is the best mixture of
such lists (Dantzig and Wolfe 1960). The simplex method finds it with one row per rule, however many people there are.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

LISTS_PER_RULE, PIVOTS_PER_LIST = 150, 10
OPTIMAL, SMALLEST_PIVOT = 1e-13, 1e-10
TIE = 1e-11  # net benefits that are closer than this count as equal


class People(NamedTuple):
    """One instance's people and constraints (rules), scaled so that the largest benefit and cost are 1.

    Offer 0 is none, and the last constraint is the budget.
    """

    benefits: Floats  # (people, 1 + offers) minus infinity for an offer that is ruled out
    costs: Floats  # (people, 1 + offers)
    group: Ints  # (people,)
    uses: Floats  # (groups, 1 + offers, rules - 1) what an offer takes of each rule but the budget
    room: Floats  # (rules,)


@njit(cache=True, allocates=False)
def use(people: People, person: int, offer: int, rule: int) -> float:
    if rule == len(people.room) - 1:
        return people.costs[person, offer]
    return people.uses[people.group[person], offer, rule]


@njit(cache=True)
def charges(people: People, prices: Floats) -> Floats:
    """Return the Lagrangian penalty of each offer for a person of each group, (groups, 1 + offers).

    It is what the offer uses of each constraint except the budget, times that constraint's dual value in
    `prices`.
    """
    groups, offers, rules = people.uses.shape
    charged = np.zeros((groups, offers))
    for group in range(groups):
        for offer in range(offers):
            for rule in range(rules):
                charged[group, offer] += prices[rule] * people.uses[group, offer, rule]
    return charged


@njit(cache=True)
def net_benefits(people: People, prices: Floats, net: Floats, best: Ints) -> None:
    """Write each offer's benefit minus its use of the constraints, at the dual `prices`, to `net`.

    `net` is (people, 1 + offers). `best` (people,) gets each person's highest offer, and of equal ones the
    cheapest.
    """
    benefits, costs, charged = people.benefits, people.costs, charges(people, prices)
    for person in range(len(best)):
        group, top = people.group[person], 0
        for offer in range(net.shape[1]):
            value = benefits[person, offer] - prices[-1] * costs[person, offer] - charged[group, offer]
            net[person, offer] = value
            if value > net[person, top] or (
                value == net[person, top] and costs[person, offer] < costs[person, top]
            ):
                top = offer
        best[person] = top


@njit(cache=True)
def totals(people: People, chosen: Ints, used: Floats) -> float:
    """Return the total benefit of the `chosen` offers, (people,), and write their use of each constraint to `used`.

    People are counted by group and offer first, which keeps rounding errors from building up.
    """
    groups, offers, rules = people.uses.shape
    counts, benefit, cost = np.zeros((groups, offers)), 0.0, 0.0
    for person in range(len(chosen)):
        counts[people.group[person], chosen[person]] += 1
        benefit += people.benefits[person, chosen[person]]
        cost += people.costs[person, chosen[person]]
    for rule in range(rules):
        used[rule] = 0.0
        for group in range(groups):
            for offer in range(offers):
                used[rule] += counts[group, offer] * people.uses[group, offer, rule]
    used[rules] = cost
    return benefit


@njit(cache=True)
def relax(people: People) -> tuple[Floats, Ints]:
    """Solve one instance's linear relaxation by column generation.

    Returns the constraints' dual prices, (rules,), and an offer for each person, (people,). Those offers are
    best at these prices, and come close to meeting every constraint.
    """
    size, rows = len(people.group), len(people.room) + 1  # the last row makes the lists' weights add up to 1
    most = LISTS_PER_RULE * rows
    # Each column is a list's use of the rules per person. The first are the slacks, the last of them the empty list.
    columns, values, priced_at = np.zeros((most, rows)), np.zeros(most), np.zeros((most, rows - 1))
    basis, room, gains = np.arange(rows), np.ones(rows), np.empty(rows)
    for row in range(rows):
        columns[row, row] = 1.0
    for rule in range(rows - 1):
        room[rule] = people.room[rule] / size
    net, best, count = np.empty(people.benefits.shape), np.empty(size, np.int64), rows
    for _ in range(PIVOTS_PER_LIST * most):
        for row in range(rows):
            gains[row] = values[basis[row]]
        duals = _solve(columns, basis, gains, np.True_)
        entering = _most_promising(columns, values, duals, np.int64(0), count)
        if entering < 0:
            for rule in range(rows - 1):
                priced_at[count, rule] = max(duals[rule], 0.0)
            net_benefits(people, priced_at[count], net, best)
            values[count] = totals(people, best, columns[count]) / size
            for row in range(rows):
                columns[count, row] = columns[count, row] / size if row < rows - 1 else 1.0
            entering, count = _most_promising(columns, values, duals, count, count + 1), count + 1
            if entering < 0 or count == most:
                break
        weights, rates = (
            _solve(columns, basis, room, np.False_),
            _solve(columns, basis, columns[entering], np.False_),
        )
        leaving, step = -1, np.inf
        for row in range(rows):
            if rates[row] > SMALLEST_PIVOT and max(weights[row], 0.0) / rates[row] < step:
                leaving, step = row, max(weights[row], 0.0) / rates[row]
        if leaving < 0:
            break
        basis[leaving] = entering

    weights, mixed = _solve(columns, basis, room, np.False_), np.zeros((rows, size), np.int64)
    for row in range(rows):
        if basis[row] >= rows:
            net_benefits(people, priced_at[basis[row]], net, mixed[row])
        elif basis[row] < rows - 1:
            weights[row] = 0.0
    prices = priced_at[count - 1].copy()
    net_benefits(people, prices, net, best)
    _follow_mixture(people, net, mixed, weights, best)
    return prices, best


@njit(cache=True, allocates=False)
def _most_promising(columns: Floats, values: Floats, duals: Floats, start: int, stop: int) -> int:
    """Return the column from `start` to `stop` with the highest reduced cost, or -1 if none is above 0."""
    entering, highest = -1, 0.0
    for column in range(start, stop):
        gain = values[column] - OPTIMAL
        for row in range(len(duals)):
            charge = duals[row] * columns[column, row]
            gain -= charge + OPTIMAL * abs(charge)
        if gain > highest:
            entering, highest = column, gain
    return entering


@njit(cache=True)
def _solve(columns: Floats, basis: Ints, right: Floats, transposed: bool) -> Floats:
    """Return x with B x = `right`, or Bᵀ x = `right` if `transposed`, where B's columns are `columns[basis]`.

    It does Gaussian elimination afresh each time, so that no rounding builds up.
    """
    size = len(basis)
    table, solution = np.empty((size, size + 1)), np.empty(size)
    for row in range(size):
        table[row, size] = right[row]
        for place in range(size):
            table[row, place] = columns[basis[row], place] if transposed else columns[basis[place], row]
    for step in range(size):
        pivot = step
        for row in range(step, size):
            pivot = row if abs(table[row, step]) > abs(table[pivot, step]) else pivot
        for place in range(step, size + 1):
            table[step, place], table[pivot, place] = table[pivot, place], table[step, place]
        table[step, step] = table[step, step] or SMALLEST_PIVOT  # any prices give a valid bound, so carry on
        for row in range(step + 1, size):
            factor = table[row, step] / table[step, step]
            for place in range(step, size + 1):
                table[row, place] -= factor * table[step, place]
    for row in range(size - 1, -1, -1):
        for place in range(row + 1, size):
            table[row, size] -= table[row, place] * solution[place]
        solution[row] = table[row, size] / table[row, row]
    return solution


@njit(cache=True)
def _follow_mixture(people: People, net: Floats, mixed: Ints, weights: Floats, best: Ints) -> None:
    """Break ties between each person's best offers, in `best`, to use the constraints as the LP's solution does.

    That solution is the mix, by `weights`, of the rows of `mixed`, each an offer per person. Ties matter
    because tree models give thousands of people the same prediction.
    """
    behind = np.zeros(len(people.room))
    for person in range(len(best)):
        top, nearest = net[person, best[person]], np.inf
        for row in range(len(weights)):
            for rule in range(len(behind)):
                behind[rule] += weights[row] * use(people, person, mixed[row, person], rule)
        for row in range(len(weights)):
            offer, distance = mixed[row, person], 0.0
            if weights[row] > 0 and net[person, offer] >= top - TIE:
                for rule in range(len(behind)):
                    distance += (behind[rule] - use(people, person, offer, rule)) ** 2
                if distance < nearest:
                    best[person], nearest = offer, distance
        for rule in range(len(behind)):
            behind[rule] -= use(people, person, best[person], rule)
