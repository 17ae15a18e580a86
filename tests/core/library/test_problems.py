"""`dflboard.problem`, `solve` and `regret`, against brute force and closed forms."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import torch

import dflboard
from core.problems.registry import TEMPLATES
from tests.refusals import refused

RNG = np.random.default_rng(0)
WEIGHTS, VALUES, GUESSES = RNG.uniform(1, 4, 6), RNG.uniform(0, 5, (8, 6)), RNG.uniform(0, 5, (8, 6))
SUBSETS = np.array(list(product([0, 1], repeat=6)))
MODEL = "Maximize\n obj: 3 b + 5 a\nSubject To\n wood: a + b <= 4\n hours: b <= 3\nGeneral\n a b\nEnd\n"
PAIRS = {"agents": ["x", "x", "y"], "tasks": np.array([1, 2, 1])}
EDGES = dict(zip(("tails", "heads"), np.array(list(combinations(range(4), 2))).T, strict=True))
SETS = pd.DataFrame({"set": ["u", "v"], "cost": [1, 1], "p": [2, 0], "q": [0, 1]})
# Each template's keys, one instance, and its best decision as worked out by hand.
SOLVED = {
    "top_k": ({"k": 2, "eligible": np.array([True, False, True, True])}, [3, 9, 1, 2], [1, 0, 0, 1]),
    "knapsack": ({"weights": torch.tensor([[3, 2, 2]]), "capacity": [4]}, [5, 3, 3], [0, 1, 1]),
    "outreach": ({"budget": 2, "groups": list("aab"), "quotas": {"b": 0.5}}, [3, 2, 1], [1, 0, 1]),
    "offers": ({"costs": {"sms": 1, "call": 3}, "budget": 4}, [[1, 5], [2, 3], [1, 1]], [2, 1, 0]),
    "newsvendor": ({"underage": 9, "overage": [1, 2]}, [4, -1], [4, 0]),
    "inventory": ({"lead_time": 0, "holding_cost": 1, "shortage_cost": 9}, [4, -1], [4, 0]),
    "set_cover": ({"sets": SETS}, [3, 1], [2, 1]),
    "battery": ({"power": 1, "energy": 1, "efficiency": 1}, [2, 1, 5], [0, 1, -1]),
    "shifts": ({"starts": [0, 1], "length": 1, "wage": 1, "shortage_cost": 9}, [2, 3], [2, 3]),
    "assignment": (PAIRS, [5, 3, 3], [0, 1, 1]),
    "dispatch": (PAIRS, [1, 3, 3], [0, 1, 1]),
    "shortest_path": (EDGES | {"source": 0, "sink": 3}, [1, 9, 5, 9, 1, 9], [1, 0, 0, 0, 1, 0]),
    "tour": (EDGES, [1, 9, 1, 1, 9, 1], [1, 0, 1, 1, 0, 1]),
    "portfolio": ({"risk_aversion": 0, "past": VALUES[:, :2]}, [1, 2], [0, 1]),
    "advertising": ({"budget": 2}, [[0.9, 0], [0.8, 0], [0, 0.5]], [1, 0, 1]),
    "custom": ({"model": "model.lp"}, [2, 1], [3, 1]),
}


def pack(values, weights=WEIGHTS, capacity=7):
    fitting = SUBSETS[SUBSETS @ weights <= capacity]
    return fitting[(fitting @ values).argmax()]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.lp").write_text(MODEL)


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_template_takes_arrays(name, model):
    keys, instance, best = SOLVED[name]
    np.testing.assert_allclose(dflboard.solve(dflboard.problem(name, **keys), [instance] * 2), [best] * 2)


def test_a_model_files_unknowns_can_be_named(model):
    both = dflboard.problem(
        "custom",
        model="model.lp",
        predict=["objective", "rhs"],
        objective=["a", "b"],
        rhs=["hours"],
        penalty=9,
    )
    assert dflboard.solve(both, [[1, 2, 1]]).tolist() == [[3, 1]]


@pytest.mark.parametrize("keys", [{"solve": pack, "sense": "maximize"}, {"weights": WEIGHTS, "capacity": 7}])
def test_decisions_and_regret_are_those_of_brute_force(keys):
    problem = dflboard.problem(None if "solve" in keys else "knapsack", **keys)
    best, chosen = (np.array([pack(row) for row in rows]) for rows in (VALUES, GUESSES))
    np.testing.assert_array_equal(dflboard.solve(problem, torch.tensor(GUESSES, requires_grad=True)), chosen)
    np.testing.assert_allclose(
        dflboard.regret(problem, GUESSES, VALUES), ((best - chosen) * VALUES).sum(axis=1)
    )


def test_known_parameters_may_differ_between_instances():
    weights, capacities, same = GUESSES + 1, np.arange(3, 11), VALUES[[0] * 8]
    best = np.array([pack(*own) for own in zip(same, weights, capacities, strict=True)])
    problem = dflboard.problem("knapsack", weights=weights, capacity=capacities)
    np.testing.assert_array_equal(dflboard.solve(problem, same), best)
    np.testing.assert_allclose(dflboard.regret(problem, -same, same), best @ VALUES[0])
    last = dflboard.regret(problem, -same[5:], same[5:], weights=weights[5:], capacity=capacities[5:])
    np.testing.assert_allclose(last, best[5:] @ VALUES[0])


def test_an_unknown_capacity_is_one_column():
    problem = dflboard.problem("knapsack", predict="capacity", values=VALUES[0], weights=WEIGHTS)
    np.testing.assert_array_equal(dflboard.solve(problem, [[7], [99]]), [pack(VALUES[0]), np.ones(6)])


def test_an_outcome_scores_decisions_of_another_length():
    def cost(order, demands):
        return order[0] + 3 * max(demands.sum() - order[0], 0), bool(order[0] < demands.sum())

    problem = dflboard.problem(solve=np.sum, sense="minimise", outcome=cost)
    assert dflboard.solve(problem, [[1, 2]]).tolist() == [[3]]
    assert dflboard.regret(problem, [[1, 2], [5, 5]], [[4, 3], [4, 3]]).tolist() == [8, 3]


def test_a_solver_that_changes_its_argument_harms_nothing():
    def first(costs):
        costs -= costs.min()
        return costs == 0

    assert dflboard.regret(dflboard.problem(solve=first, sense="minimise"), [[1, 2]], [[7, 3]]).tolist() == [
        4
    ]


@pytest.mark.parametrize("form", [np.array, list, torch.tensor])
def test_a_solver_may_return_its_objective_too(form):
    problem = dflboard.problem(solve=lambda c: (form(pack(c)), pack(c) @ c), sense="maximise")
    np.testing.assert_array_equal(dflboard.solve(problem, VALUES), [pack(row) for row in VALUES])


def test_a_pair_of_numbers_is_a_decision():
    problem = dflboard.problem(solve=lambda c: (c[0] > c[1], c[0] <= c[1]), sense="maximise")
    assert dflboard.solve(problem, [[1, 2]]).tolist() == [[0, 1]]


def test_a_solver_that_returns_positions_is_warned_of_once_and_a_heuristic_is_not(recwarn):
    def greedy(values):
        order = np.argsort(-values / WEIGHTS)
        return np.isin(range(6), order[WEIGHTS[order].cumsum() <= 7])

    values = np.random.default_rng(1).uniform(0, 5, (80, 6))
    for solver, count in ((greedy, 0), (np.argsort, 1)):
        problem = dflboard.problem(solve=solver, sense="maximise")
        for batch in np.split(values, 8):
            dflboard.solve(problem, batch)
        assert sum("not an order or positions" in str(one.message) for one in recwarn) == count


def test_a_node_may_differ_between_instances():
    problem = dflboard.problem("shortest_path", **EDGES, source=0, sink=np.array([1, 3]))
    assert dflboard.solve(problem, np.ones((2, 6))).tolist() == [[1, 0, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0]]


KNAPSACK = {"template": "knapsack", "weights": WEIGHTS, "capacity": 7}
OWN = {"solve": pack, "sense": "maximise"}
HOLED = np.where(np.arange(48).reshape(8, 6) == 13, np.nan, VALUES)


@pytest.mark.parametrize(
    ("keys", "true", "refusal"),
    [
        (KNAPSACK, VALUES[:, :5], refused("mismatch", "'predicted'", "(8, 6)", "'true'", "(8, 5)")),
        (KNAPSACK, HOLED, refused("bad_value", "'true'", "[2, 1]")),
        (KNAPSACK, [[1, 2], [3]], refused("bad_value", "'true'", "one length")),
        (
            KNAPSACK | {"weights": WEIGHTS[:5]},
            VALUES,
            refused("mismatch", "5 items", "for 6", keys=["weights"]),
        ),
        (
            KNAPSACK | {"weights": VALUES[:2]},
            VALUES,
            refused("mismatch", "2 instances", "are 8", keys=["weights"]),
        ),
        (KNAPSACK | {"weights": -WEIGHTS}, VALUES, refused("bad_value", "'weights'", "at least 0")),
        (KNAPSACK | {"weights": "weight"}, VALUES, refused("bad_option", keys=["weights"])),
        (KNAPSACK | {"capacity": np.inf}, VALUES, refused("bad_value", "'capacity'", "infinite")),
        (KNAPSACK | {"capacity": VALUES}, VALUES, refused("mismatch", "(instances)")),
        (KNAPSACK | {"capasity": 1}, VALUES, refused("unknown_name", "mean 'capacity'")),
        (KNAPSACK | {"predict": "value"}, VALUES, refused("bad_option", keys=["predict", "values"])),
        (KNAPSACK | {"values": VALUES}, VALUES, refused("conflicting_options", keys=["values"])),
        (KNAPSACK | {"template": "napsack"}, VALUES, refused("unknown_name", "mean 'knapsack'")),
        (KNAPSACK | OWN, VALUES, refused("missing_option", "either a template")),
        (
            {"template": "newsvendor", "underage": 1, "overage": 1},
            -VALUES,
            refused("bad_value", "demands", "at least 0"),
        ),
        ({"template": "portfolio"}, VALUES, refused("missing_option", "'past'")),
        (
            {"template": "advertising", "budget": 1},
            VALUES,
            refused("mismatch", "(instances, items, columns)"),
        ),
        (
            {"template": "set_cover", "sets": SETS},
            VALUES,
            refused("mismatch", "6 columns", "needs 2", "'demands'"),
        ),
        (
            {"template": "shortest_path", **EDGES, "source": 3, "sink": 0},
            VALUES,
            refused("no_optimum", "no path"),
        ),
        ({"solve": pack}, VALUES, refused("missing_option", at=("sense",))),
        (OWN | {"sense": "minimise"}, VALUES, refused("own_code", 'Set sense="maximise"')),
        (OWN | {"solve": lambda c: c[:4]}, VALUES, refused("own_code", "length 4", "6 coefficients")),
        (OWN | {"solve": lambda c: {}["key"]}, VALUES, refused("own_code", "'key'")),
        (OWN | {"solve": lambda c: None}, VALUES, refused("bad_value", "not None")),
        (
            OWN | {"solve": lambda c: (c, 1.0), "outcome": np.dot},
            VALUES,
            refused("own_code", "only the decision"),
        ),
        (OWN | {"solve": lambda c: 1 / 0}, -VALUES, refused("own_code", "by zero", "negative")),
        (OWN | {"solve": lambda c: c * np.nan}, VALUES, refused("bad_value", "solver", "NaN")),
        (OWN | {"outcome": np.multiply}, VALUES, refused("own_code", "one number")),
        (OWN | {"outcome": lambda z, c: (1.0, 2.0)}, VALUES, refused("own_code", "one number")),
        (OWN | {"outcome": lambda z: 0}, VALUES, refused("own_code", "outcome", "TypeError")),
    ],
)
def test_bad_input_is_named(keys, true, refusal):
    with refusal:
        dflboard.regret(dflboard.problem(**keys), GUESSES, true)


@pytest.mark.parametrize("predicted", [VALUES[0], VALUES[:0], VALUES[..., None], 3.0])
def test_an_array_needs_a_row_per_instance(predicted):
    with refused("mismatch", "(instances, items)"):
        dflboard.solve(dflboard.problem(**KNAPSACK), predicted)
