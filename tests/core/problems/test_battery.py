import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from core.decisions.hindsight import Hindsight
from core.methods.registry import METHODS
from core.runs.replay import Replay
from tests.core.methods.test_objective import SEVEN, gradient_of
from tests.core.problems.cases.battery import battery
from tests.core.studies import decided, prepared, run
from tests.refusals import refused

BATTERY = {"template": "battery", "prices": "price", "power": 1, "energy": 2}


def best_profit(prices, hours=1, power=1, energy=2, efficiency=0.9, wear=0, start=0, net=None):
    """A MILP in the amounts bought and sold and in which of the two is allowed. `net` fixes their difference."""
    count = len(prices)
    each, so_far, none = np.eye(count), np.tri(count), np.zeros((count, count))
    limits, gained = np.ones(count) * power * hours, np.hstack([efficiency * so_far, -so_far, none])
    one_way = np.block([[each, none, -np.diag(limits)], [none, each, np.diag(limits)]])
    rows = np.vstack([one_way, gained, -gained, -gained[-1:]])
    sides = np.r_[0 * limits, limits, np.repeat([energy - start, start], count), 0]
    fixed = {} if net is None else {"A_eq": np.hstack([each, -each, none]), "b_eq": net}
    whole, costs = np.repeat([0, 0, 1], count), np.r_[prices, wear - prices, 0 * limits]
    return -linprog(costs, rows, sides, integrality=whole, options={"mip_rel_gap": 0}, **fixed).fun


def hourly(days=40):
    rng, hours = np.random.default_rng(0), np.tile(np.arange(24), days)
    load = np.sin(hours / 2) + rng.normal(0, 0.3, len(hours))
    price = 30 + 40 * load + rng.normal(0, 8, len(hours))
    return pd.DataFrame(
        {"day": np.arange(days).repeat(24), "hour": hours, "load": load, "price": price}
    ).round(2)


def study(methods=("pfl",), **keys):
    return prepared(
        BATTERY | keys, data={"instance": "day", "item": "hour"}, methods=methods, features=hourly()
    )


@pytest.mark.parametrize("seed", range(60))
def test_profits_equal_an_independent_model(seed):
    rng = np.random.default_rng(seed)
    count, energy = int(rng.integers(1, 30)), rng.choice([0.2, 2, 3.7])
    prices, guess = rng.normal(rng.choice([-20, 10, 60]), 40, (2, count)).round(-(seed % 2))
    known = {
        "hours": rng.choice([0.25, 1], count),
        "power": rng.choice([0.5, 1, 9]),
        "energy": energy,
        "efficiency": rng.choice([0.4, 0.9, 1]),
        "wear": rng.choice([0, 1, 10]),
        "start": energy * rng.choice([0, 0.3, 1]),
    }
    case = battery(prices, **known)
    problem, truth = case.build(), case.parameters
    assert problem.outcome(problem.solve(truth), truth).objective == pytest.approx(
        [best_profit(prices, **known)]
    )
    # A schedule for other prices can be followed too.
    planned = problem.solve(truth.changed(prices=guess))
    expected = best_profit(prices, **known, net=planned.values)
    assert problem.outcome(planned, truth).objective == pytest.approx([expected], abs=1e-6)


def schedule(prices, **known):
    case = battery(prices, **known)
    decisions = case.build().solve(case.parameters)
    return decisions.values.tolist(), case.build().by_period(decisions, case.parameters)["stored"].tolist()


def test_it_buys_low_and_sells_high():
    assert schedule([10, 20, 90, 80], efficiency=0.75) == ([1, 1, -1, -0.5], [0.75, 1.5, 0.5, 0])


def test_a_full_battery_must_sell_before_it_can_buy_at_a_negative_price():
    assert schedule([-10], power=3, start=2, efficiency=0.5) == ([0], [2])
    assert schedule([-10, -10], power=3, start=2, efficiency=0.5) == ([-1.5, 3], [0.5, 2])


@pytest.mark.parametrize("hours", [1, 0.25])
def test_following_the_schedule_gives_the_stated_profit_and_never_overfills(hours):
    prices = np.repeat([50.0, -100, 50], round(8 / hours))
    case = battery(prices, hours=hours)
    decisions = case.build().solve(case.parameters)
    bought = decisions.values
    stored = np.where(bought > 0, 0.9 * bought, bought).cumsum()
    assert stored.min() > -1e-9
    assert stored.max() < 2 + 1e-9
    assert case.build().by_period(decisions, case.parameters)["stored"] == pytest.approx(stored, abs=1e-9)
    assert case.build().outcome(decisions, case.parameters).objective == pytest.approx([-prices @ bought])
    # It buys in `up` cheap periods, and in the others sells all but 2 of what it stored. In hours, that makes 350.
    cheap = round(8 / hours)
    most = max(min(up * hours, (2 + (cheap - up) * hours) / 0.9) for up in range(cheap + 1))
    assert -prices @ bought == pytest.approx(100 * (0.1 * most + 2) + 50 * 2)


def test_the_model_agrees_on_a_week_of_quarter_hours():
    case = battery(np.random.default_rng(0).normal(60, 30, 672), hours=0.25)
    problem, week = case.build(), case.parameters
    ours, exact = (problem.outcome(solve(week), week) for solve in (problem.solve, problem.solve_with_highs))
    assert ours.objective == pytest.approx(exact.objective)


@pytest.mark.parametrize("price", [0, 33.3])
@pytest.mark.parametrize("efficiency", [0.9, 1])
def test_flat_prices_leave_it_idle(price, efficiency):
    assert schedule([price] * 9, efficiency=efficiency, start=0.7, power=0.3) == ([0] * 9, [0.7] * 9)


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ({"start": 50}, refused("bad_option", "50", "is 2", at=("problem", "start"), keys=["energy"])),
        ({"efficiency": 90}, refused("bad_value", "90", "at most 1", at=("problem", "efficiency"))),
        ({"efficiency": 0}, refused("bad_value", "0", at=("problem", "efficiency"))),
        ({"wear": -1}, refused("bad_value", "-1", "at least 0", at=("problem", "wear"))),
        ({"power": 0}, refused("bad_option", "with 0", at=("problem", "power"))),
        ({"start": "day", "energy": 30}, refused("bad_option", "holds in '", at=("problem", "start"))),
    ],
)
def test_bad_numbers_are_refused_with_their_key(keys, refusal):
    with refusal:
        study(**keys)


@pytest.mark.parametrize("name", ["spo+", "dbb", "pg", "nce", "ltr"])
def test_with_wear_a_perfect_prediction_has_no_gradient(name):
    train = study(wear=30).tasks()[0]
    batch = train.take(np.arange(len(train)))
    assert gradient_of(name, train)(batch, batch.targets) == pytest.approx(0, abs=1e-9)


def test_spo_plus_has_the_gradient_of_its_loss_with_wear():
    train = study(wear=15).tasks()[0]
    day = train.take(np.array([0]))
    true, best = day.targets[:, 0], day.optimum.values
    predicted, direction = true + np.random.default_rng(0).normal(0, 20, 24), np.cos(np.arange(24))

    def loss(prices):
        return best_profit(2 * prices - true, wear=15) - best_profit(2 * prices - true, wear=15, net=best)

    slope = (loss(predicted + 1e-3 * direction) - loss(predicted - 1e-3 * direction)) / 2e-3
    assert slope != 0
    assert gradient_of("spo+", train)(day, predicted[:, None])[:, 0] @ direction == pytest.approx(
        slope, rel=1e-4
    )


@pytest.mark.parametrize("name", [*SEVEN, "sfge"])
def test_every_method_for_a_linear_objective_earns_most_of_the_best_profit(name):
    ready = study([{"name": name, "epochs": 3}], wear=5)
    assert not METHODS[name].objection(ready.study.situation)
    (result,) = run(ready).results
    assert result.details["profit"] > 0.8 * result.details["best_profit"]
    assert result.details["best_profit"] - result.details["profit"] == pytest.approx(result.metrics["regret"])


def test_decide_and_replay_give_the_store_in_each_period():
    ready = study()
    output = run(ready)
    new = decided(ready, output, hourly().tail(24).drop(columns="price"))
    assert list(new.table) == ["instance", "item", "decision", "predicted_prices", "stored"]
    assert list(new.periods) == ["instance", "period", "predicted_prices", "decision", "stored"]

    replay = Replay(ready, output.policy)
    day = Hindsight.of(replay, replay.names[0]).periods
    assert day["true_prices"].tolist() == hourly().query(f"day == {replay.names[0]}")["price"].tolist()
    assert -day["true_prices"] @ day["best_decision"] == pytest.approx(best_profit(day["true_prices"]))
    assert day["stored"].between(0, 2).all()


@pytest.mark.parametrize("spelling", ["{}", "{}:00", "2024-01-01 {:02}:00"])
def test_shuffled_periods_are_put_in_order_with_a_warning(spelling):
    rows = hourly().assign(hour=hourly()["hour"].map(spelling.format))
    ordered, shuffled = (
        prepared(BATTERY, data={"instance": "day", "item": "hour"}, features=table)
        for table in (rows, rows.sample(frac=1, random_state=0))
    )
    assert (
        shuffled.tasks()[0].best.tolist()
        == ordered.tasks()[0].best.tolist()
        == study().tasks()[0].best.tolist()
    )
    warned = [
        any(notice.code == "stamps_out_of_order" for notice in one.warnings) for one in (ordered, shuffled)
    ]
    assert warned == [False, True]


@pytest.mark.parametrize(
    ("data", "refusal"),
    [
        ({}, refused("missing_option", "single period")),
        ({"cohort_size": 24}, refused("conflicting_options", "periods in order")),
    ],
)
def test_rows_that_make_no_series_are_refused(data, refusal):
    with refusal:
        prepared(BATTERY, data=data, features=hourly())
