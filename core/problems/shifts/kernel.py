"""Shifts as a small MILP, with one row for each run of periods in which the same shifts are on duty.

A row counts its workers in whole steps, so its cost of shortage is cut into pieces that end on whole numbers. Then
the linear relaxation is usually whole already, and more periods or scenarios hardly add to it.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.solvers.branch_and_bound import LARGEST_TABLEAU, minimise
from core.problems.sorting import sort_descending


class Timetable(NamedTuple):
    """When a batch's periods and shifts start, and how long they last, in minutes."""

    offsets: Ints  # (instances + 1,)
    period_starts: Ints  # (periods,)
    period_lengths: Ints
    shift_starts: Ints  # (shifts,)
    shift_lengths: Ints
    cycle: int  # after which the shifts repeat


@njit(cache=True)
def duty(timetable: Timetable, instance: int) -> tuple[Ints, Ints]:
    """Return each shift's minutes on duty in each period, (periods, shifts), and its paid minutes, (shifts,).

    A shift is paid for its length. Where the periods run round the clock it is paid for its time on duty, which is an
    hour more or less in the night when the clocks change.
    """
    offsets, starts, lengths, shift_starts, shift_lengths, cycle = timetable
    first, periods, shifts = offsets[instance], offsets[instance + 1] - offsets[instance], len(shift_starts)
    on_duty, paid, total = np.zeros((periods, shifts), np.int64), np.zeros(shifts, np.int64), 0
    for t in range(periods):
        total += lengths[first + t]
        for j in range(shifts):
            begin = shift_starts[j] - cycle - starts[first + t]  # as seen from the period's start
            while begin < lengths[first + t]:
                on_duty[t, j] += max(min(begin + shift_lengths[j], lengths[first + t]) - max(begin, 0), 0)
                begin += cycle
            paid[j] += on_duty[t, j]
    return on_duty, paid if total >= cycle - 60 else shift_lengths


@njit(cache=True)
def hours_batch(workers: Floats, timetable: Timetable) -> tuple[Floats, Floats]:
    """Add up the hours that a staffing works and is paid for, given the `workers` on each shift, (instances, shifts).

    Returns the worker-hours on duty in each period, (periods,), and the paid worker-hours of each instance,
    (instances,).
    """
    worked, paid = np.zeros(timetable.offsets[-1]), np.zeros(len(workers))
    for instance in range(len(workers)):
        on_duty, paid_minutes = duty(timetable, instance)
        for j in range(len(paid_minutes)):
            paid[instance] += workers[instance, j] * (paid_minutes[j] / 60)
            for t in range(len(on_duty)):
                worked[timetable.offsets[instance] + t] += workers[instance, j] * (on_duty[t, j] / 60)
    return worked, paid


@njit(cache=True)
def staff_batch(
    demands: Floats, shortage_costs: Floats, serves: Floats, wages: Floats, timetable: Timetable
) -> tuple[Floats, Bools]:
    """Choose how many workers to put on each shift, for the least wages plus mean cost of unserved demand.

    `demands` is (periods, scenarios). Returns the workers, (instances, shifts), and which instances are proven optimal.
    """
    workers, proven = np.zeros((len(wages), len(timetable.shift_starts))), np.ones(len(wages), np.bool_)
    for instance in range(len(wages)):
        if serves[instance] > 0:
            own = slice(timetable.offsets[instance], timetable.offsets[instance + 1])
            on_duty, paid = duty(timetable, instance)
            pieces = _shortage_pieces(demands[own], shortage_costs[own], serves[instance], on_duty)
            proven[instance] = _staff(on_duty, paid, wages[instance], pieces, workers[instance])
    return workers, proven


class Pieces(NamedTuple):
    """The cost of unserved demand as linear segments, for the MILP that staffs the shifts.

    A row is a run of periods with the same shifts on duty, and counts work in whole steps of some minutes.
    Each segment has its row, its size in steps, and the cost of each step that is left uncovered.
    """

    periods: Ints  # (rows,) one of each row's periods
    steps: Ints  # (rows,) the minutes of that period which make a step
    rows: Ints  # (pieces,)
    sizes: Floats
    costs: Floats


@njit(cache=True)
def _shortage_pieces(demands: Floats, shortage_costs: Floats, serves: float, on_duty: Ints) -> Pieces:
    periods, scenarios = demands.shape
    most = 2 * periods * scenarios
    firsts, steps = np.empty(periods, np.int64), np.empty(periods, np.int64)
    rows, order, spare = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    sizes, costs, needs, weights = np.empty(most), np.empty(most), np.empty(most), np.empty(most)
    row = piece = t = 0
    while t < periods:
        first, step, count = t, 0, 0
        for minutes in on_duty[first]:
            step = math.gcd(step, minutes)
        while t < periods and _same(on_duty[t], on_duty[first]):
            served = serves * step / 60
            for demand in demands[t, : scenarios if step else 0]:
                # On whole numbers, being short of 2.3 steps costs as much as 0.7 of a need of 2 and 0.3 of one of 3.
                need, weight = demand / served, shortage_costs[t] * served / scenarios
                needs[count], needs[count + 1] = np.floor(need), np.floor(need) + 1
                weights[count + 1] = weight * (need - needs[count])
                weights[count] = weight - weights[count + 1]
                order[count], order[count + 1] = count, count + 1
                count += 2
            t += 1
        sort_descending(needs, order, count, spare)
        cost, before = 0.0, piece
        for place in range(count):
            cost += weights[order[place]]
            size = needs[order[place]] - (needs[order[place + 1]] if place + 1 < count else 0.0)
            if size > 0 and cost > 0:
                rows[piece], sizes[piece], costs[piece] = row, size, cost
                piece += 1
        if piece > before:
            firsts[row], steps[row] = first, step
            row += 1
    return Pieces(firsts[:row], steps[:row], rows[:piece], sizes[:piece], costs[:piece])


@njit(cache=True)
def _same(one: Ints, other: Ints) -> bool:
    j = 0
    while j < len(one) and one[j] == other[j]:
        j += 1
    return j == len(one)


@njit(cache=True)
def _staff(on_duty: Ints, paid: Ints, wage: float, pieces: Pieces, workers: Floats) -> bool:
    """Solve one instance's staffing MILP, write each shift's number to `workers`, and return whether it is proven.

    `on_duty` (periods, shifts) and `paid` (shifts,) are minutes, and `pieces` is the cost of unserved demand.
    A model that is too large is not solved, and gives False.
    """
    shifts, height = len(paid), len(pieces.periods)
    width = shifts + len(pieces.rows)
    if height * width > LARGEST_TABLEAU:
        return False
    rows, needs, whole = np.zeros((height, width)), np.zeros(height), np.zeros(width, np.bool_)
    costs, upper, solution = np.empty(width), np.zeros(width), np.empty(width)
    for piece, row in enumerate(pieces.rows):
        rows[row, shifts + piece] = 1.0
        costs[shifts + piece], upper[shifts + piece] = pieces.costs[piece], pieces.sizes[piece]
        needs[row] += pieces.sizes[piece]
    for j in range(shifts):
        costs[j], whole[j] = wage * paid[j] / 60, True
        for row in range(height):
            rows[row, j] = on_duty[pieces.periods[row], j] / pieces.steps[row]
            if rows[row, j] > 0:
                upper[j] = max(upper[j], np.ceil(needs[row] / rows[row, j]))
    proven = minimise(costs, rows, needs, upper, whole, solution)
    for j in range(shifts):
        workers[j] = solution[j] + 0.0  # adding 0 turns -0 into 0
    return proven
