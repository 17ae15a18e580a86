from itertools import product

import numpy as np
import pytest

from core.problems.batch import Decisions
from core.problems.newsvendor import Newsvendor
from core.problems.template import Setup
from tests.core.problems.brute_force import allowed, each
from tests.core.problems.cases import LABELS, batch
from tests.core.problems.cases.newsvendor import cases
from tests.refusals import refused

COSTS = {"underage": 9, "overage": 1}


def newsvendor(**keys):
    return Newsvendor(**COSTS, **keys).build(Setup())


def test_the_order_for_scenarios_is_the_critical_quantile():
    demands = np.random.default_rng(0).gamma(2, 5, (25, 3))
    decision = newsvendor().solve_scenarios(batch([3] * 25, demands=demands.ravel(), **COSTS))
    assert decision.values == pytest.approx(np.quantile(demands, 0.9, axis=0, method="inverted_cdf"))


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("seed", range(15))
def test_orders_in_packs_equal_brute_force(seed, count):
    rng, limits = np.random.default_rng(seed), {"north": 7} if seed % 3 else {}
    known = {
        "underage": 1.0 * rng.integers(1, 5, 4),
        "overage": 1.0 * rng.integers(0, 3, 4),
        "step": rng.choice([1.5, 2, 3], 4),
        "sizes": rng.choice([0, 1, 1.3, 2], 4),
        "least": np.array([1.0, 0, 0, 0]),
        "most": rng.choice([5.0, 99], 4),
        "groups": np.array([0, 0, 0, 1]),
    }
    demands, capacity = rng.uniform(0, 9, (count, 4)), rng.uniform(6, 20)
    per_item = {name: np.tile(values, count) for name, values in known.items()}
    scenarios = batch([4] * count, LABELS, {"capacity": capacity}, demands=demands.ravel(), **per_item)
    orders = np.array(list(product(range(7), repeat=4))) * known["step"]
    orders = orders[allowed(orders, scenarios.take([0]), limits) & (orders @ known["sizes"] <= capacity)]
    excess = orders - demands[:, None]
    means = (np.maximum(excess, 0) @ known["overage"] + np.maximum(-excess, 0) @ known["underage"]).mean(
        axis=0
    )
    decision = newsvendor(groups="g", group_limits=limits).solve_scenarios(scenarios)
    assert dict(zip(map(tuple, orders), means, strict=True))[tuple(decision.values)] == pytest.approx(
        means.min()
    )


def test_every_order_keeps_its_constraints():
    for case in cases(np.random.default_rng(1)):
        for instance in each(case.parameters):
            orders = case.build().solve(instance).values
            assert allowed(orders[None], instance, case.template.group_limits)[0]
            assert "capacity" not in instance or (
                orders * instance.per_item.get("sizes", 1)
            ).sum() <= instance["capacity"] * (1 + 1e-9)


def test_items_that_tie_share_a_capacity_in_proportion():
    decisions = newsvendor().solve(batch([3], per_instance={"capacity": 30}, demands=[10, 20, 30], **COSTS))
    assert decisions.values == pytest.approx([5, 10, 15])


def test_decimal_packs_give_round_orders():
    assert newsvendor().solve(batch([2], demands=[0.3, 0.65], step=0.1, **COSTS)).values.tolist() == [
        0.3,
        0.7,
    ]


def test_cost_waste_shortage_and_service_level_by_hand():
    truth = batch([4], demands=[5, 5, 5, 0], **COSTS)
    decisions = Decisions.optimal(np.array([8.0, 5, 3, 1]), truth.offsets)
    assert newsvendor().outcome(decisions, truth).objective.tolist() == [3 + 18 + 1]
    details = {name: figures[0] for name, figures in newsvendor().details(decisions, truth).items()}
    assert details == {"waste": 4, "shortage": 2, "service_level": 0.75}


def test_sold_out_days_and_an_idle_capacity_get_warnings():
    history = batch([1, 1], per_instance={"capacity": 9}, demands=[4, 5], stock=5, **COSTS)
    notices = newsvendor().check(history, ["a", "b"])
    assert [notice.code for notice in notices] == ["limit_never_binds", "sold_out"]
    assert "is 9, but all the demand of a decision together never takes more than 5." in notices[0].message
    assert "1 of 2" in notices[1].message


@pytest.mark.parametrize(
    ("most", "refusal"),
    [
        (5, refused("no_optimum", "number 1")),
        (9, refused("no_optimum", "takes 6", "is 5", keys=["capacity"])),
    ],
)
def test_a_least_amount_counts_in_whole_packs(most, refusal):
    instance = batch([1], per_instance={"capacity": 5}, demands=1, step=6, least=1, most=most, **COSTS)
    with refusal:
        newsvendor().check(instance, ["a"])
