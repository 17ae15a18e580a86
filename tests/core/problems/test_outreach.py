import numpy as np
import pytest
from scipy.optimize import linprog

from core.problems.outreach import Outreach
from core.problems.template import Setup
from tests.core.problems.brute_force import allowed, each, subsets
from tests.core.problems.cases import LABELS, batch, numbers, side_constraints
from tests.refusals import refused

QUOTAS = {"north": 0.4, "south": 0.3}


def outreach(quotas=QUOTAS, **keys):
    return Outreach(**{"budget": "b", "groups": "g", "quotas": quotas} | keys).build(Setup())


@pytest.mark.parametrize("quotas", [QUOTAS, {"east": 0.5}, {"north": 0.5, "east": 0.5}, {}])
@pytest.mark.parametrize("constrained", [False, True])
def test_every_list_keeps_the_rules_and_equals_brute_force(quotas, constrained):
    rng, sizes = np.random.default_rng(0), [11] * 15
    keys, per_item = (
        side_constraints(rng, sizes) if constrained else ({}, {"groups": rng.integers(0, 3, 165)})
    )
    problem, choices = outreach(quotas, **keys), subsets(11)
    for costs in (rng.uniform(0.2, 2, 165), 1.0 * rng.integers(0, 3, 165), np.ones(165)):
        for benefits in (*numbers(rng, 165), costs, np.ones(165)):
            budget = {"budget": rng.integers(4, 16, 15) / 2}
            for one in each(batch(sizes, LABELS, budget, benefits=benefits, costs=costs, **per_item)):
                keeps = allowed(choices, one, keys.get("group_limits"), quotas)
                keeps &= choices @ one["costs"] <= one["budget"]
                if not keeps.any():
                    with refused("no_optimum"):
                        problem.check(one, ["a"])
                    continue
                chosen = problem.solve(one).values
                assert keeps[int(chosen @ 2 ** np.arange(11)[::-1])]
                best = (choices[keeps] @ one["benefits"]).max()
                assert chosen @ one["benefits"] == pytest.approx(best, rel=1e-9, abs=0)


def people(rng, size, tied):
    benefits, costs = rng.normal(1, 1, size), rng.uniform(0.5, 1.5, size)
    benefits = {"nothing": benefits, "benefits": benefits.round(), "ratios": costs}[tied]
    groups = rng.choice(3, size, p=[0.25, 0.2, 0.55])
    return batch([size], LABELS, {"budget": 0.2 * size}, benefits=benefits, costs=costs, groups=groups)


@pytest.mark.parametrize("tied", ["nothing", "benefits"])
@pytest.mark.parametrize("size", [80, pytest.param(300, marks=pytest.mark.slow)])
def test_a_cohort_equals_the_model(size, tied):
    rng, problem = np.random.default_rng(1), outreach()
    for _ in range(4):
        cohort = people(rng, size, tied)
        found, reference = problem.solve(cohort), problem.solve_with_highs(cohort)
        assert found.gap[0] == reference.gap[0] == 0
        assert found.values @ cohort["benefits"] == pytest.approx(
            reference.values @ cohort["benefits"], rel=1e-8
        )


@pytest.mark.parametrize("tied", ["nothing", "benefits", "ratios"])
@pytest.mark.parametrize("size", [10_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_long_list_keeps_the_rules_and_nears_the_linear_bound(size, tied):
    crowd = people(np.random.default_rng(2), size, tied)
    decisions = outreach().solve(crowd)
    assert allowed(decisions.values[None], crowd, quotas=QUOTAS)[0]
    assert decisions.values @ crowd["costs"] <= 0.2 * size * (1 + 1e-9)
    rows = [crowd["costs"], 0.4 - (crowd["groups"] == 0), 0.3 - (crowd["groups"] == 1)]
    bound = -linprog(-crowd["benefits"], rows, [0.2 * size, 0, 0], bounds=(0, 1), method="highs-ipm").fun
    assert decisions.values @ crowd["benefits"] >= 0.999 * bound
    assert 0 <= decisions.gap[0] < 0.001


@pytest.mark.parametrize(
    ("groups", "costs", "refusal"),
    [
        ([0, 0, 2, 2], 1, refused("unknown_name", "'south'")),
        ([0, 1, 2, 2], [1.0, 9, 1, 1], refused("no_optimum", "'May'", "'south'")),
        ([0, 1, 2, 2], 2, refused("no_optimum", "'May'", "'north'", "'south'")),
    ],
)
def test_quotas_that_cannot_be_met_are_refused_by_name(groups, costs, refusal):
    with refusal:
        outreach().check(batch([4], LABELS, {"budget": 3}, benefits=1, costs=costs, groups=groups), ["May"])


def test_a_group_too_small_for_the_budget_gets_a_warning():
    cohort = batch([8], LABELS, {"budget": 6}, benefits=1, costs=1, groups=[0] + [2] * 7)
    (notice,) = outreach({"north": 0.5}).check(cohort, ["May"])
    assert notice.code == "quota_shortens_list"
    assert "'north'" in notice.message
    assert outreach({"north": 0.1}).check(cohort, ["May"]) == []


@pytest.mark.parametrize(
    ("quotas", "message"), [({"a": 40}, "'a' is 40"), ({"a": 0.6, "b": 0.5}, "'a', 'b' add up")]
)
def test_quotas_must_be_shares(quotas, message):
    with pytest.raises(ValueError, match=message):
        outreach(quotas)


def test_a_budget_below_every_cost_is_warned_of():
    def codes(budget):
        people = batch([3], LABELS, {"budget": budget}, benefits=1, costs=[2, 3, 4], groups=[0, 1, 2])
        return [notice.code for notice in outreach({}).check(people, ["May"])]

    assert (codes(1.9), codes(2)) == (["nothing_fits"], [])
