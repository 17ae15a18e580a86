"""Studies of stock, from their files to their results."""

import numpy as np
import pytest

from core.data.episodes import Episodes, with_stock
from core.methods.registry import METHODS
from core.runs.score import PolicyDecider, decisions_of
from core.runs.train import execute, refit
from core.study.file import parse_study
from tests.core.stock.shop import PROBLEM, replayed, sales, studied
from tests.refusals import refused

QUICK = {"auto": {"losses": ["dfl"], "work": 0.001}, "sfge": {"epochs": 10}}


@pytest.mark.parametrize("name", ["cover", "pfl", "margin", "saa", "dfl", "sfge", "auto"])
def test_a_method_costs_little_more_than_knowing_each_items_mean_and_is_stored_whole(name):
    prepared = studied(sales(), [{"name": name} | QUICK.get(name, {})])
    result, replay = replayed(prepared)
    means = np.tile([3.0, 8, 20, 40], len(replay.test))
    informed = type(
        "Informed", (), {"predict": lambda _, features: np.column_stack([means, means + np.sqrt(means)])}
    )
    informed_cost = mean_cost(replay, informed())

    assert result.metrics["regret"] < (2.0 if name == "pfl" else 1.5) * informed_cost
    assert len(result.outcomes) == len(replay.test) - 2
    np.testing.assert_allclose(result.outcomes.regret, -replay.achieved[2:])
    assert result.details["holding"] + result.details["shortage"] == pytest.approx(result.metrics["regret"])
    assert result.details["holding"] == pytest.approx(0.2 * result.details["stock"])


def mean_cost(replay, policy):
    return replay.scoring.judge(replay.test, PolicyDecider(policy, None)).outcome.objective[2:].mean()


def test_an_order_from_a_count_is_the_one_that_the_replay_placed_with_that_stock():
    _, replay = replayed(studied(sales(), ["margin"]))
    test = replay.test
    trace = test.problem.replay(replay.decisions, test.truth)
    stock, orders = trace.stock.reshape(len(test), -1), trace.orders.reshape(len(test), -1)
    counted = with_stock(test.instances.take(np.array([7])), stock[6], orders[5:7].T)
    assert decisions_of(test.problem, replay.policy, counted, None).values.tolist() == orders[7].tolist()


def test_an_episode_costs_what_its_items_periods_do():
    prepared = studied(sales())
    test = prepared.tasks()[2]
    episodes, policy = Episodes.of(test, every=1), METHODS["cover"]().restore({"multiple": 3.5})
    by_item = episodes.task.regret(policy.predict(episodes.task.features))
    by_period = prepared.scoring.judge(test, PolicyDecider(policy, None)).outcome.objective
    assert len(by_item) == 4
    assert by_item.sum() == pytest.approx(by_period.sum())


@pytest.mark.parametrize("keys", [{}, {"lead_time": 0}, {"every": 3}, {"lead_time": 15, "every": 20}])
def test_no_input_sees_the_sales_of_its_own_period_or_later(keys):
    rows = sales(170)
    changed = rows.assign(sold=rows["sold"] + 100 * (rows.index >= 4 * 150))
    before, after = (studied(one, **keys).dataset.inputs for one in (rows, changed))
    for one, other in zip(before, after, strict=True):
        np.testing.assert_allclose(
            one.values[: 4 * 151], other.values[: 4 * 151], atol=1e-9, err_msg=one.name
        )


def test_a_yearly_peak_is_ordered_for_in_time():
    rows = sales(208, means=[10] * 12)
    peak = rows.index // 12 % 52 == 45
    _, replay = replayed(studied(rows.assign(sold=rows["sold"] * (1 + 3 * peak)), ["margin"]))
    orders = replay.decisions.values.reshape(len(replay.test), -1).mean(axis=1)
    assert orders.argmax() == replay.test.targets.reshape(len(orders), -1).mean(axis=1).argmax() - 2
    assert orders.max() > 30


def test_a_peak_that_recurs_is_not_taken_for_a_new_level():
    rows = sales(208, means=[10] * 12)
    rows["sold"] *= 1 + 4 * (rows.index // 12 % 52).isin([40, 41])
    test = studied(rows).tasks()[2]
    after = test.features.transform.level.reshape(len(test), -1)[-8:]
    assert after.mean() == pytest.approx(10, rel=0.1)


def test_noise_is_not_taken_for_a_yearly_pattern():
    factors = studied(sales(208, means=[2] * 4)).dataset.built.yearly.factors
    assert factors.std() < 0.1  # a week's mean sales vary by 0.35 of theirs


@pytest.mark.parametrize("seed", range(4))
def test_a_yearly_peak_that_training_never_saw_gives_no_wild_inputs(seed):
    rows = sales(260, means=[10] * 12, seed=seed)
    rows["sold"] += 20 * (rows.index // 12).isin([176, 228])
    train, _, test = studied(rows).tasks()
    assert np.abs(test.features.numbers).max() < 1.5 * np.abs(train.features.numbers).max()


def test_saa_allows_for_what_an_order_leaves_to_later_periods():
    """At long lead times, the order that is best for its own period's scenarios costs 14% more than `margin`."""
    rows, keys = sales(500, means=[5] * 20), {"lead_time": 4, "holding_cost": 1, "shortage_cost": 4}
    saa, margin = (replayed(studied(rows, [name], **keys))[0].metrics["regret"] for name in ("saa", "margin"))
    assert saa < 1.1 * margin


def test_each_item_has_its_own_terms():
    rows = sales().assign(lead=[0, 1, 2, 5] * 120, pack=[1, 6, 1, 12] * 120, moq=[0, 0, 50, 0] * 120)
    _, replay = replayed(studied(rows, ["margin"], lead_time="lead", step="pack", least="moq", every=2))
    trace = replay.test.problem.replay(replay.decisions, replay.test.truth)
    orders, arrivals = (values.reshape(-1, 4) for values in (trace.orders, trace.arrivals))
    assert orders.any(axis=0).all()
    assert not orders[1::2].any()
    assert not (orders % [1, 6, 1, 12]).any()
    assert orders[orders[:, 2] > 0, 2].min() == 50
    assert arrivals[5:, 3].tolist() == orders[:-5, 3].tolist()


@pytest.mark.parametrize("level", [0.7, 0.95])
def test_a_service_level_is_about_the_share_of_periods_with_no_shortage(level):
    keys = {"shortage_cost": None, "service_level": level, "unmet": "backordered"}
    _, replay = replayed(studied(sales(500, means=[50] * 20), ["dfl"], **keys))
    unmet = replay.test.problem.replay(replay.decisions, replay.test.truth).unmet
    assert (unmet == 0).mean() == pytest.approx(level, abs=0.04)


def test_a_cost_per_order_gives_about_the_economic_order_quantity():
    result, replay = replayed(studied(sales(200, means=[20] * 4), ["margin"], order_cost=50, shortage_cost=9))
    orders = replay.decisions.values
    assert orders[orders > 0].mean() == pytest.approx(np.sqrt(2 * 50 * 20 / 0.2), rel=0.15)
    assert sum(map(result.details.get, ("holding", "shortage", "ordering"))) == pytest.approx(
        result.metrics["regret"]
    )


def test_a_run_is_refitted_with_what_validation_chose():
    prepared = studied(sales())
    trained = execute(prepared, next(prepared.study.runs()))
    assert refit(prepared, trained.policy).diagnostics["chosen"] == trained.diagnostics["chosen"]


def test_the_default_methods_start_with_cover():
    study = parse_study(
        {"data": {"features": "a.csv", "instance": "week", "history": {}}, "problem": PROBLEM}
    )
    assert [method.name for method in study.methods] == ["cover", "pfl", "auto"]


@pytest.mark.parametrize(
    "method",
    [
        "simple",
        "last",
        "quantile",
        "pretrained",
        "spo+",
        {"name": "rule", "column": "sold"},
        {"name": "auto", "rules": True},
    ],
)
def test_a_method_that_cannot_carry_stock_says_so_before_the_launch(method):
    with refused("not_applicable"):
        studied(sales(), [method])


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"lead_time": 30}, "too_little_data"),
        ({"lead_time": 1.5}, "bad_value"),
        ({"service_level": 0.9}, "conflicting_options"),
        ({"shortage_cost": None}, "missing_option"),
        ({"shortage_cost": None, "service_level": 95}, "bad_value"),
        (
            {"tables": {"data": {"features": "sales.csv", "instance": "week", "item": "product"}}},
            "missing_option",
        ),
    ],
)
def test_bad_terms_are_refused(keys, code):
    with refused(code):
        studied(sales(), **keys)
