"""The compiled replay, held to a plain loop over a list of open orders, and its gradient to finite differences."""

import math

import numpy as np
import pytest

from core.problems.batch import Decisions, Parameters
from core.problems.inventory.problem import InventoryProblem
from core.problems.inventory.replay import true_outlook

PERIODS, ITEMS = 14, 3


def drawn(seed, *, smooth=False):
    """A problem, and a batch with an outlook. Each array is (periods, items)."""
    rng = np.random.default_rng(seed)

    def each(*choices):
        return np.tile(rng.choice(np.array(choices, float), ITEMS), (PERIODS, 1))

    table = {
        "lead_time": each(0, 1, 2, 4),
        "holding_cost": each(0.2, 1),
        "shortage_cost": each(1, 9),
        "usual": each(0, 1.3, 4.1),
        "variation": each(0, 0.3, 2),
        "step": each(0) if smooth else each(0, 1, 6),
        "least": each(0) if smooth else each(0, 0, 7),
        "sales": rng.uniform(0, 8, (PERIODS, ITEMS)) if smooth else 1.0 * rng.poisson(3, (PERIODS, ITEMS)),
        "until_arrival": rng.uniform(-1, 6, (PERIODS, ITEMS)),
        "on_arrival": rng.uniform(-1, 9, (PERIODS, ITEMS)),
    }
    if not smooth and seed % 2:
        table["order_cost"] = each(0, 30)
    return InventoryProblem(lost=bool(seed % 3), every=int(rng.choice([1, 1, 3]))), table


def batch(table):
    return Parameters(
        ITEMS * np.arange(PERIODS + 1), {name: values.ravel() for name, values in table.items()}
    )


def expected_sales(stock, mean, unsold):
    if not (unsold and stock and mean):
        return min(stock, mean)
    power = math.log(2) / math.log(1 - unsold)
    return (stock**power + mean**power) ** (1 / power)


def plain_loop(problem, table, item):
    """Yield each period's order, arrivals, stock, unmet demand and cost."""
    own = {name: values[:, item] for name, values in table.items()}
    lead, step, usual, holding = (own[name][0] for name in ("lead_time", "step", "usual", "holding_cost"))
    lead, fee, arriving = int(lead), own.get("order_cost", [0])[0], {}
    stock = round((lead + 1) * usual) if step else (lead + 1) * usual
    unsold = min(own["variation"][0] / math.sqrt(2 * math.pi), 0.5)
    for now, demand in enumerate(own["sales"]):
        projected, mean = stock, max(own["until_arrival"][now], 0)
        for period in range(now, now + lead):
            projected += arriving.get(period, 0)
            projected -= expected_sales(projected, mean, unsold) if problem.lost else mean
        projected -= problem.lost * unsold * math.sqrt(lead) * mean
        need, order = problem.every * own["on_arrival"][now] - projected - (0.5 if step else 0), 0
        if now % problem.every == 0 and need > 0:
            lot = math.sqrt(2 * fee * usual / holding)
            order = max(need + max(lot - problem.every * usual, 0), own["least"][0])
            order = step * math.ceil(order / step) if step else order
        arriving[now + lead] = order
        stock += arriving.get(now, 0)
        unmet = demand - min(max(stock, 0), demand)
        stock -= demand
        cost = holding * max(stock, 0) + own["shortage_cost"][0] * max(-stock, 0) + fee * (order > 0)
        stock = max(stock, 0) if problem.lost else stock
        yield order, arriving.get(now, 0), max(stock, 0), unmet, cost * (now >= lead)


@pytest.mark.parametrize("seed", range(60))
def test_the_replay_equals_a_plain_loop(seed):
    problem, table = drawn(seed)
    expected = np.array([list(plain_loop(problem, table, item)) for item in range(ITEMS)]).T
    decisions = problem.solve(batch(table))
    replay = problem.replay(decisions, batch(table))

    found = [replay.orders, replay.arrivals, replay.stock, replay.unmet]
    np.testing.assert_allclose(np.reshape(found, (4, PERIODS, ITEMS)), expected[:4], atol=1e-9)
    np.testing.assert_allclose(problem.outcome(decisions, batch(table)).objective, expected[4].sum(axis=1))


@pytest.mark.parametrize("seed", range(12))
def test_the_gradient_equals_finite_differences(seed):
    problem, table = drawn(seed, smooth=True)

    def cost(name, row, change):
        moved = batch(table)[name] + change * (np.arange(PERIODS * ITEMS) == row)
        return problem.relax(batch(table).changed(**{name: moved}), batch(table), 1.0)[0].sum()

    differences = [
        [(cost(name, row, 1e-6) - cost(name, row, -1e-6)) / 2e-6 for name in ("until_arrival", "on_arrival")]
        for row in range(PERIODS * ITEMS)
    ]
    gradient = problem.relax(batch(table), batch(table), 1.0)[1]
    assert gradient.any()
    np.testing.assert_allclose(gradient, differences, atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_no_order_depends_on_the_sales_of_its_own_period_or_later(seed):
    problem, table = drawn(seed)
    changed = table | {"sales": table["sales"] + 50 * (np.arange(PERIODS) >= 6)[:, None]}
    before, after = (problem.solve(batch(one)).values.reshape(PERIODS, -1) for one in (table, changed))
    assert np.array_equal(before[:7], after[:7])
    assert not np.array_equal(before, after)


@pytest.mark.parametrize("seed", range(6))
def test_scenarios_that_agree_give_the_orders_of_a_single_outlook(seed):
    problem, table = drawn(seed)
    del table["variation"]
    periods = (batch(table).take([period] * 3) for period in range(PERIODS))
    np.testing.assert_allclose(problem.solve_in_turn(periods).values, problem.solve(batch(table)).values)


def one_item(**columns):
    rows = len(next(iter(columns.values())))
    columns = {"lead_time": [2] * rows, "holding_cost": [1] * rows, "shortage_cost": [4] * rows} | columns
    return Parameters(
        np.arange(rows + 1), {name: np.array(values, float) for name, values in columns.items()}
    )


@pytest.mark.parametrize(("lost", "order"), [(True, 3), (False, 6)])
def test_an_order_from_a_count_allows_for_the_sales_that_will_be_lost(lost, order):
    """With 1 on hand and 4 wanted, 3 are lost or owed. Then 7 arrive and 4 go, and 6 are wanted on arrival."""
    counted = one_item(on_hand=[1], due=[[0, 7]], until_arrival=[4], on_arrival=[6])
    assert InventoryProblem(lost=lost, every=1).solve(counted).values.tolist() == [order]


def test_the_details_of_a_replay_worked_by_hand():
    truth, problem = one_item(demands=[9, 9, 2, 6, 2]), InventoryProblem(lost=True, every=1)
    details = problem.details(Decisions.optimal(np.array([5.0, 0, 3, 0, 0]), truth.offsets), truth)
    assert details["holding"].tolist() == [0, 0, 3, 0, 1]
    assert details["shortage"].tolist() == [0, 0, 0, 12, 0]
    assert details["fill_rate"][2:].mean() == pytest.approx(7 / 10)


def test_the_true_outlook_is_the_mean_demand_before_and_after_the_arrival():
    truth = one_item(demands=[1, 3, 5, 9, 20])
    assert true_outlook(truth, truth["demands"], every=2)[:3].tolist() == [[2, 7], [4, 14.5], [7, 20]]
