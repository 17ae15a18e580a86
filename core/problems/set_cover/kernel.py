"""Set cover as a small MILP with one row per product. More scenarios only add columns, for the shortage pieces."""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats
from core.jit import njit
from core.problems.shortage_pieces import shortage_pieces
from core.problems.solvers.branch_and_bound import minimise


class UsefulSets(NamedTuple):
    """The sets that are worth buying, over and above their least amounts."""

    costs: Floats  # (sets,)
    rows: Floats  # (products + groups, sets) the coverage, then -1 for each member of a group
    upper: Floats  # (sets,)
    room: Floats  # (groups,)
    whole: Bools  # (products,) whether any purchase covers a whole amount


@njit(cache=True)
def cover_batch(demands: Floats, shortage_costs: Floats, useful: UsefulSets) -> tuple[Floats, Bools]:
    """Choose how many of each set to buy, for the least price plus mean cost of shortage over the scenarios.

    `demands` is (instances, products, scenarios), rising along the last axis. Returns the numbers bought,
    (instances, sets), and which instances are proven optimal.
    """
    instances, products, scenarios = demands.shape
    height, sets = useful.rows.shape
    bought, proven = np.zeros((instances, sets)), np.empty(instances, np.bool_)
    widest = sets + 2 * scenarios * products
    costs, upper, solution = np.empty(widest), np.empty(widest), np.empty(widest)
    rows, needs, whole = np.zeros((height, widest)), np.empty(height), np.zeros(widest, np.bool_)
    ends, used, units = np.empty(2 * scenarios), np.empty(2 * scenarios), np.zeros(height)
    for i in range(height):
        for j in range(sets):
            units[i] = max(units[i], abs(useful.rows[i, j]))
        units[i] = units[i] or 1.0
        for j in range(sets):
            rows[i, j], costs[j], whole[j] = useful.rows[i, j] / units[i], useful.costs[j], True
        needs[i] = -useful.room[i - products] if i >= products else 0.0

    for instance in range(instances):
        width = sets
        for i in range(products):
            top = 0.0
            for piece in range(shortage_pieces(demands[instance, i], useful.whole[i], ends, used)):
                for row in range(products):
                    rows[row, width] = row == i
                costs[width] = shortage_costs[instance, i] * used[piece] * units[i]
                upper[width], top = (ends[piece] - top) / units[i], ends[piece]
                width += 1
            needs[i] = top / units[i]
        for j in range(sets):
            enough = 0.0
            for i in range(products):
                if rows[i, j] > 0:
                    enough = max(enough, np.ceil(needs[i] / rows[i, j]))
            upper[j] = min(enough, useful.upper[j])
        proven[instance] = minimise(costs[:width], rows, needs, upper[:width], whole[:width], solution)
        for j in range(sets):
            bought[instance, j] = solution[j]
    return bought, proven
