"""The multiple-choice knapsack with further rules, for real-valued data.

1. The linear relaxation prices the rules, and gives a first list that is best at those prices (`relaxation`).
2. Dynamic programming changes the offers of those who lose least by it, until no change can pay (`search`).
   It watches the budget and the rules that have a price. If its list breaks another rule, it watches that one too.
3. A search keeps only so many states. While those that it dropped might have done better, it is repeated with more.

If the work limit comes before the proof, the best bound of a dropped state gives the gap.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit
from core.problems.knapsack.kernel import usable_capacity
from core.problems.offers.relaxation import People, relax, totals
from core.problems.offers.search import changes_from, search
from core.problems.side_constraints.limits import SLACK

# In states. Numba would compile the search twice if its arguments began as plain constants.
FIRST_WIDTH, WIDENING, MOST_WIDTH, MOST_WORK = np.array([32, 8, 200_000, 20_000_000])
ROUNDING = 1e-12  # a relative gain that is too small to tell from the error of a sum


@njit(cache=True)
def choose_batch(
    benefits: Floats, costs: Floats, budgets: Floats, groups: Ints, uses: Floats, rooms: Floats, offsets: Ints
) -> tuple[Floats, Floats]:
    """Choose at most one offer per person, for the most benefit within the budget and the other constraints.

    Returns each person's offer, (people,), from 1 or 0 for none, and the absolute gaps, (instances,).
    `benefits` and `costs` are (people, offers). `rooms` (instances, rules) are the other constraints' limits,
    and `uses` (groups, 1 + offers, rules) is what an offer takes of them.
    """
    chosen, gaps = np.zeros(len(groups)), np.zeros(len(budgets))
    for instance in range(len(budgets)):
        start, stop = offsets[instance], offsets[instance + 1]
        people, unit = _scaled(
            benefits[start:stop],
            costs[start:stop],
            budgets[instance],
            groups[start:stop],
            uses,
            rooms[instance],
        )
        best, gap = _choose(people)
        gaps[instance] = gap * unit
        for person in range(stop - start):
            chosen[start + person] = best[person]
    return chosen, gaps


@njit(cache=True)
def _scaled(
    benefits: Floats, costs: Floats, budget: float, groups: Ints, uses: Floats, rooms: Floats
) -> tuple[People, float]:
    """Scale one instance so that its largest benefit and its largest cost are 1.

    Returns it as `People`, and the number that the benefits were divided by.
    """
    size, offers = benefits.shape
    possible, count, unit, dearest = np.empty(size * offers, np.int64), 0, 0.0, 0.0
    for person in range(size):
        for offer in range(offers):
            if benefits[person, offer] > -np.inf:
                unit, dearest = max(unit, benefits[person, offer]), max(dearest, costs[person, offer])
                possible[count], count = person * offers + offer, count + 1
    unit, dearest = unit or 1.0, dearest or 1.0
    shape = size, 1 + offers
    people = People(np.zeros(shape), np.zeros(shape), groups, uses, np.empty(len(rooms) + 1))
    for person in range(size):
        for offer in range(offers):
            people.benefits[person, 1 + offer] = benefits[person, offer] / unit
            people.costs[person, 1 + offer] = min(costs[person, offer] / dearest, 1.0)
    for rule in range(len(rooms)):
        people.room[rule] = rooms[rule] + SLACK
    room = min(budget, size * dearest) * (1 + SLACK)
    people.room[-1] = usable_capacity(room, costs.ravel(), possible[:count]) / dearest
    return people, unit


@njit(cache=True)
def _choose(people: People) -> tuple[Ints, float]:
    prices, first = relax(people)
    rules, used = len(prices), np.empty(len(prices))
    bound, margin = totals(people, first, used), prices[-1] * SLACK * people.room[-1]
    spare, watched = np.empty(rules), np.empty(rules, np.bool_)
    for rule in range(rules):
        spare[rule] = people.room[rule] - used[rule]
        watched[rule] = prices[rule] > 0 or spare[rule] < 0 or rule == rules - 1
        bound += prices[rule] * spare[rule]
        margin += prices[rule] * SLACK  # a gain that only uses the rounding slack does not count
    margin += ROUNDING * max(bound, 1.0)

    # A list's shortfall is how far its benefit lies below `bound`. The empty list keeps every rule.
    best, shortfall, least = np.zeros(len(first), np.int64), bound, 0.0
    changes, width, work = changes_from(people, prices, first), FIRST_WIDTH, MOST_WORK
    while True:
        found, found_shortfall, dropped, done = search(
            changes, spare, watched, shortfall, margin, width, work
        )
        totals(people, found, used)
        keeps_rules = True
        for rule in range(rules):
            if found_shortfall < shortfall and used[rule] > people.room[rule] and not watched[rule]:
                watched[rule], keeps_rules = True, False
        least = max(least, min(dropped, found_shortfall))
        if keeps_rules:
            if found_shortfall < shortfall:
                best, shortfall = found, found_shortfall
            width, work = width * WIDENING, work - done
        if shortfall <= least + margin:
            return best, 0.0
        if work <= 0 or width > MOST_WIDTH:
            return best, shortfall - least
