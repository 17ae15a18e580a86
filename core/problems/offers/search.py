"""Dynamic programming on changes to a first list, in the manner of Pisinger (1995), with more rules than the budget.

A list falls short of the relaxation's bound by the net benefit that its changes lose, plus the price of the room
that it leaves unused. People are taken in order of their least loss, so few are ever looked at. A state is a set of
changes. It is kept while no other dominates it, and while more changes could make it beat the best list so far.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit
from core.problems.offers.relaxation import People, net_benefits, use
from core.problems.sorting import sort_descending

# A state's row: its shortfall, its last change, an offer that is not yet recorded as one, and each rule's spare room.
SHORTFALL, NODE, OFFER, SPARE = range(4)
MOST_NODES = 3_000_000
SAME = 1e-12  # rooms that are closer than this count as equal
NUDGE = 1e-9  # of states with equal bounds, keep those that are nearest to filling the rules


class Changes(NamedTuple):
    """What it loses to move each person from their `first` offer to another, with bounds for the search.

    The last three fields are by place in `order`, and have one more place at the end.
    """

    people: People
    prices: Floats  # (rules,)
    first: Ints  # (people,)
    losses: Floats  # (people, 1 + offers) the net benefit that is lost by taking that offer. Infinite for the first
    order: Ints  # (people,) by their least loss
    least_loss: Floats  # (people + 1,)
    freeing: Floats  # (people + 1, rules) from this place on: the least loss per unit of room that is freed
    filling: Floats  # (people + 1, rules) and the least that a unit of spare room costs, filled or not


@njit(cache=True)
def changes_from(people: People, prices: Floats, first: Ints) -> Changes:
    (size, offers), rules = people.benefits.shape, len(prices)
    losses, keys, order = np.empty((size, offers)), np.full(size, -np.inf), np.arange(size)
    net_benefits(people, prices, losses, np.empty(size, np.int64))
    for person in range(size):
        top = losses[person, first[person]]
        for offer in range(offers):
            losses[person, offer] = (
                np.inf if offer == first[person] else max(top - losses[person, offer], 0.0)
            )
            keys[person] = max(keys[person], -losses[person, offer])
    sort_descending(keys, order, size, np.empty(size, np.int64))
    least_loss, freeing, filling = (
        np.full(size + 1, np.inf),
        np.empty((size + 1, rules)),
        np.empty((size + 1, rules)),
    )
    for rule in range(rules):
        frees, fills = np.inf, prices[rule]
        freeing[size, rule], filling[size, rule] = frees, fills
        for place in range(size - 1, -1, -1):
            person = order[place]
            for offer in range(offers):
                more = use(people, person, offer, rule) - use(people, person, first[person], rule)
                if more < 0:
                    frees = min(frees, losses[person, offer] / -more)
                elif more > 0:
                    fills = min(fills, losses[person, offer] / more)
            least_loss[place], freeing[place, rule], filling[place, rule] = -keys[person], frees, fills
    return Changes(people, prices, first, losses, order, least_loss, freeing, filling)


@njit(cache=True)
def search(
    changes: Changes, spare: Floats, watched: Bools, best: float, margin: float, width: int, most_work: int
) -> tuple[Ints, float, float, int]:
    """Search for better offers by changing `changes.first`, with a dynamic program of at most `width` states.

    A solution must meet the `watched` constraints, and its shortfall from the LP bound must be below `best`.
    Returns the offers, (people,), their shortfall, the lowest bound of any dropped state, and the states
    visited. If it finds none, the first two are the first offers and `best`.
    """
    people, first, rules = changes.people, changes.first, np.flatnonzero(watched)
    room = width * people.benefits.shape[1]
    shape = room, SPARE + len(rules)
    states, merged, merging, step = np.empty(shape), np.empty(shape), np.empty(shape), np.zeros(shape[1])
    bounds, ranks, order, spare_order = np.empty(room), np.empty(room), np.arange(room), np.arange(room)
    # A node is a person, an offer and the node before.
    nodes = np.empty((min(room * len(first), MOST_NODES) + room, 3), np.int32)
    merged[0, SHORTFALL], merged[0, NODE], merged[0, OFFER] = 0.0, -1, -1
    for column, rule in enumerate(rules):
        merged[0, SPARE + column] = spare[rule]
        merged[0, SHORTFALL] += changes.prices[rule] * spare[rule]  # the other rules have no price
    count, person, recorded, work, dropped, best_node = np.int64(1), 0, 0, 0, np.inf, -2

    for place in range(len(first) + 1):
        kept = np.int64(0)
        for state in range(count):
            fits, bound, distance = _judge(changes, place, rules, merged, state)
            improves = fits and merged[state, SHORTFALL] < best
            if merged[state, OFFER] >= 0 and (improves or bound < best - margin):
                nodes[recorded, 0], nodes[recorded, 1] = person, merged[state, OFFER]
                nodes[recorded, 2] = merged[state, NODE]
                merged[state, NODE], merged[state, OFFER], recorded = recorded, -1, recorded + 1
            if improves:
                best, best_node = merged[state, SHORTFALL], int(merged[state, NODE])
            bounds[state], ranks[state] = bound, -bound - NUDGE * distance
            if bound < best - margin:
                order[kept], kept = state, kept + 1
        work += int(count)
        allowed = width if work < most_work and recorded < MOST_NODES else 0
        if kept > allowed:
            sort_descending(ranks, order, kept, spare_order)
            for state in order[allowed // 2 : kept]:
                dropped, bounds[state] = min(dropped, bounds[state]), np.inf
        kept = np.int64(0)
        for state in range(count):
            if bounds[state] < best - margin:
                for column in range(shape[1]):
                    states[kept, column] = merged[kept, column] = merged[state, column]
                kept += 1
        if kept == 0:
            work = most_work if recorded >= MOST_NODES else work
            break

        person, count = changes.order[place], kept
        for offer in range(people.benefits.shape[1]):
            if changes.losses[person, offer] < best - margin:
                step[SHORTFALL] = people.benefits[person, first[person]] - people.benefits[person, offer]
                step[OFFER] = offer + 1
                for column, rule in enumerate(rules):
                    step[SPARE + column] = use(people, person, first[person], rule) - use(
                        people, person, offer, rule
                    )
                count = _merge(merged, count, states, kept, step, merging)
                merged, merging = merging, merged

    chosen = first.copy()
    while best_node >= 0:
        chosen[nodes[best_node, 0]], best_node = nodes[best_node, 1], nodes[best_node, 2]
    return chosen, best, dropped, work


@njit(cache=True, allocates=False)
def _judge(
    changes: Changes, place: int, rules: Ints, states: Floats, state: int
) -> tuple[bool, float, float]:
    """Tell whether a state of the search is feasible, and how good it can still become.

    Returns whether it keeps the `rules`, a lower bound on its shortfall after any further changes, and the total by
    which it is under or over their limits.
    """
    fits, lost, to_lose, distance = True, states[state, SHORTFALL], changes.least_loss[place], 0.0
    for column in range(len(rules)):
        rule, spare = rules[column], states[state, SPARE + column]
        lost -= changes.prices[rule] * spare
        to_lose = max(
            to_lose, spare * (changes.filling[place, rule] if spare >= 0 else -changes.freeing[place, rule])
        )
        fits, distance = fits and spare >= 0, distance + abs(spare)
    return fits, lost + to_lose, distance


@njit(cache=True, allocates=False)
def _merge(
    same: Floats, same_count: int, moved: Floats, moved_count: int, step: Floats, merged: Floats
) -> int:
    """Merge the states `same` with the states `moved` plus `step` into `merged`, and return how many there are.

    All are sorted by falling slack in the constraints. A state is dropped as dominated if another differs
    only in having at least as much budget left, and is no further from the bound.
    """
    left, right, count, columns = 0, 0, 0, len(step)
    while left < same_count or right < moved_count:
        moves = left == same_count
        if not moves and right < moved_count:
            moves = moved[right, SHORTFALL] + step[SHORTFALL] < same[left, SHORTFALL]
            for column in range(SPARE, columns):
                more = moved[right, column] + step[column] - same[left, column]
                if abs(more) > SAME:
                    moves = more > 0
                    break
        for column in range(columns):
            merged[count, column] = moved[right, column] + step[column] if moves else same[left, column]
        left, right = left + (not moves), right + moves
        dominated = count > 0 and merged[count - 1, SHORTFALL] <= merged[count, SHORTFALL]
        for column in range(SPARE, columns - 1):
            dominated = dominated and abs(merged[count - 1, column] - merged[count, column]) <= SAME
        count += not dominated
    return count
