from itertools import product

import numpy as np
import pandas as pd
import pytest

from core.decisions.hindsight import Hindsight
from core.problems.batch import Decisions
from core.runs.replay import Replay
from dflboard.testing.templates import the_kernel_equals_the_model, the_scenario_kernel_equals_the_model
from tests.core.problems.cases.shifts import AUTUMN, DAY, SPRING, shifts
from tests.core.studies import decided, prepared, run
from tests.refusals import refused

SHIFTS = {"template": "shifts", "demands": "calls", "starts": [0, 8, 16], "length": 8, "wage": 10}


def hourly(days=60, hours=24):
    rng, clock = np.random.default_rng(0), np.tile(np.arange(hours), days)
    busy = 6 + 4 * np.sin(clock / 4)
    return pd.DataFrame(
        {"day": np.arange(days).repeat(hours), "hour": clock, "busy": busy, "calls": rng.poisson(busy)}
    )


def study(methods=("pfl",), hours=24, **keys):
    problem, data = SHIFTS | {"shortage_cost": 50} | keys, {"instance": "day", "item": "hour"}
    return prepared(problem, data=data, methods=methods, features=hourly(hours=hours))


@pytest.mark.parametrize("seed", range(20))
def test_workers_equal_brute_force_for_one_scenario_and_for_many(seed):
    rng = np.random.default_rng(seed)
    starts, lengths = rng.choice(48, 4, replace=False) / 2, rng.integers(8, 36, 4) / 2
    demands, serves, prices = rng.uniform(0, 5, (5, 24)), rng.uniform(1, 2), rng.integers(0, 40, 24)
    case = shifts(
        demands.ravel(), [DAY] * 5, starts, lengths, serves=serves, shortage_cost=np.tile(prices, 5)
    )
    half_hours = (np.arange(48)[:, None] / 2 - starts) % 24 < lengths
    staffings = np.array(list(product(range(11), repeat=4)))
    cover = serves * staffings @ half_hours.reshape(24, 2, 4).mean(axis=1).T
    totals = 10 * staffings @ lengths + np.maximum(demands[:, None] - cover, 0) @ prices

    problem, truth = case.build(), case.parameters
    assert problem.outcome(problem.solve(truth), truth).objective == pytest.approx(totals.min(axis=1))
    shared = problem.solve_scenarios(truth).take([0] * 5)
    assert problem.outcome(shared, truth).objective.mean() == pytest.approx(totals.mean(axis=0).min())


@pytest.mark.parametrize("seed", range(6))
def test_the_kernel_equals_the_model_on_random_rosters(seed):
    rng = np.random.default_rng(seed)
    hours, count = rng.choice([0.5, 1, 3]), rng.integers(3, 12)
    clock = np.arange(0, 24, hours)
    starts, lengths = rng.choice(24, count, replace=False), rng.integers(3, 13, count)
    case = shifts(rng.gamma(3, 5, 3 * len(clock)), [clock] * 3, starts, lengths, hours, rng.uniform(0.5, 4))
    the_kernel_equals_the_model(case)
    the_scenario_kernel_equals_the_model(case)


def test_a_night_shift_covers_the_first_hours_and_is_paid_for_a_change_of_the_clock():
    case = shifts(np.zeros(72), [DAY, SPRING, AUTUMN], [22], 8, serves=1.5)
    problem, two = case.build(), Decisions.optimal(np.full(3, 2.0), np.arange(4))
    assert problem.by_period(two, case.parameters)["cover"][:24].tolist() == [3] * 6 + [0] * 16 + [3] * 2
    assert problem.outcome(two, case.parameters).objective.tolist() == [160, 140, 180]


def test_a_shift_is_paid_in_full_where_the_data_has_only_some_of_its_hours():
    case = shifts(np.ones(4), [DAY[9:13]], [6], 8, wage=1)
    assert case.build().outcome(case.build().solve(case.parameters), case.parameters).objective.tolist() == [
        8
    ]


def test_a_week_has_each_shift_on_each_day_and_sunday_night_covers_monday_morning():
    demands = np.zeros(168)
    demands[[3, 24 + 3]] = 2, 5
    case = shifts(demands, [np.arange(168.0)], (6, 22), 8, shortage_cost=100)
    staffed = dict(zip(case.build().variables(), case.build().solve(case.parameters).values, strict=True))
    assert len(staffed) == 14
    assert {name: count for name, count in staffed.items() if count} == {"Mon 22:00": 5, "Sun 22:00": 2}


def test_shifts_that_start_together_are_named_by_their_ends_too():
    names = shifts(np.zeros(24), [DAY], (8, 8, 20.5), (4, 8, 8)).build().variables()
    assert names == ("08:00-12:00", "08:00-16:00", "20:30")


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ({"hours": 12}, refused("mismatch", "16:00", "00:00", "12:00", at=("problem", "starts"))),
        ({"starts": [8, 24]}, refused("bad_option", "than 24", "not 24", at=("problem", "starts", 1))),
        ({"starts": [8, 8]}, refused("bad_option", "08:00", at=("problem", "starts"))),
        ({"starts": []}, refused("bad_option", "at least 1", at=("problem", "starts"))),
        (
            {"length": [8, 8]},
            refused("mismatch", "2 lengths", "has 3", at=("problem", "length"), keys=["starts"]),
        ),
        ({"length": 0}, refused("bad_option", at=("problem", "length", 0))),
        ({"length": 480}, refused("bad_option", "at most 24", "480", at=("problem", "length", 0))),
        ({"serves": 0}, refused("bad_option", "with 0", at=("problem", "serves"))),
    ],
)
def test_bad_shifts_are_refused_with_their_key(keys, refusal):
    with refusal:
        study(**keys)


def test_a_wage_that_never_pays_is_warned_of():
    assert "nothing_to_gain" in [notice.code for notice in study(wage=50).warnings]
    assert "nothing_to_gain" not in [notice.code for notice in study(wage=49).warnings]


def test_methods_that_weigh_the_costs_beat_a_point_forecast():
    methods = ["pfl", {"name": "saa", "scenarios": [25]}, {"name": "sfge", "epochs": 15}]
    ready = study(methods, starts=list(range(0, 24, 2)), length=4, shortage_cost=150)
    accurate, *others = (run(ready, number).results[0].details["cost"] for number in range(3))
    assert max(others) < accurate


def test_decide_gives_whole_workers_by_shift_and_the_cover_by_period():
    ready = study(serves=1.5)
    output = run(ready)
    new = decided(ready, output, hourly().tail(24).drop(columns="calls"))
    assert new.table["item"].tolist() == ["00:00", "08:00", "16:00"]
    assert new.table["decision"].dtype.kind == "i"
    assert list(new.periods) == ["instance", "period", "predicted_demands", "cover"]
    assert new.periods["cover"].tolist() == (1.5 * new.table["decision"].repeat(8)).tolist()
    replay = Replay(ready, output.policy)
    assert list(Hindsight.of(replay, replay.names[0]).periods)[2:] == ["cover", "true_demands", "best_cover"]

    with refused("mismatch", "'0'", "48 hours", "for 24"):
        decided(ready, output, hourly(days=1, hours=48))
