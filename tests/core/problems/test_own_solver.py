"""A plug-in's problem that has a solver of its own, and no Pyomo model."""

import numpy as np
import pandas as pd
import pytest

from core.problems.newsvendor import Newsvendor
from dflboard import Decisions, Outcome, Problem, run_study
from dflboard.testing.templates import CHECKS
from tests.core.problems.cases import Case, batch
from tests.core.studies import HISTORY, ORDERS, sales


class Unsolved(Problem):
    maximise = False

    def outcome(self, decisions, truth):
        excess = decisions.values - truth["demands"]
        costs = np.maximum(truth["overage"] * excess, -truth["underage"] * excess)
        return Outcome(np.add.reduceat(costs, truth.offsets[:-1]), np.zeros(len(truth), dtype=bool))


class Orders(Unsolved):
    def solve(self, parameters):
        return Decisions.optimal(np.maximum(parameters["demands"], 0), parameters.offsets)

    def solve_scenarios(self, scenarios, time_limit=60):
        demands = scenarios["demands"].reshape(len(scenarios), -1)
        orders = np.quantile(demands, 0.9, axis=0, method="inverted_cdf")
        return Decisions.optimal(np.maximum(orders, 0), scenarios.offsets[:2])


def test_a_whole_study_gives_the_built_in_templates_regrets_and_no_highs_time(monkeypatch):
    methods = ["pfl", {"name": "saa", "scenarios": [7], "time_highs": True}]
    problem = ORDERS | {"step": 0}  # `Orders` does not round
    study = {"seeds": 1, "data": HISTORY, "problem": problem, "methods": methods}
    built_in = run_study(study, features=sales()).results
    monkeypatch.setattr(Newsvendor, "build", lambda self, setup: Orders())
    own = run_study(study, features=sales()).results
    pd.testing.assert_series_equal(own["regret"], built_in["regret"])
    assert built_in["highs_seconds"].notna().all()
    assert own["highs_seconds"].isna().all()


def test_highs_is_not_timed_unless_the_study_asks():
    study = {
        "seeds": 1,
        "data": HISTORY,
        "problem": ORDERS,
        "methods": [{"name": "saa", "scenarios": [2, 7]}],
    }
    results = run_study(study, features=sales()).results
    assert results["highs_seconds"].isna().all()
    assert (results["inference_seconds"] > 0).all()


@pytest.mark.parametrize("check", CHECKS)
def test_it_passes_the_contract(check, monkeypatch):
    monkeypatch.setattr(Newsvendor, "build", lambda self, setup: Orders())
    truth = batch([2, 2, 2], demands=np.arange(1, 7), underage=9, overage=1)
    check(Case(Newsvendor(underage=9, overage=1), truth))


def test_a_problem_with_neither_is_told_what_it_needs():
    with pytest.raises(NotImplementedError, match="Unsolved needs `model`, or else its own `solve`"):
        Unsolved().solve(batch([1], demands=1))
