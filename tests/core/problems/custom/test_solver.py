import pickle
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import own_models
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.problems.custom import dense
from core.problems.custom.solver import BRIEFLY, Choice, ModelSolver
from core.runs.train import execute
from core.study.schema import RunKey


def problem_and_truth(kind, size):
    train = kind(size, np.random.default_rng(1)).prepared().tasks()[0]
    return train.problem, train.truth.take(np.arange(4))


@pytest.mark.parametrize("kind", own_models.KINDS)
def test_every_kind_of_model_has_the_optima_of_its_pyomo_model(kind):
    problem, truth = problem_and_truth(kind, 20 if kind is own_models.knapsack else 96)
    ours, exact = (
        problem.outcome(solve(truth), truth) for solve in (problem.solve, problem.solve_with_highs)
    )
    assert ours.objective == pytest.approx(exact.objective, rel=1e-9)


@pytest.mark.parametrize(
    ("kind", "size", "is_built_in"),
    [
        (own_models.knapsack, 60, True),
        (own_models.lot_sizing, 200, False),
        (own_models.production, 500, False),
    ],
)
def test_the_race_gives_a_model_to_the_solver_that_suits_it(kind, size, is_built_in):
    solver: ModelSolver = problem_and_truth(kind, size)[0]._solver
    assert (solver.dense is not None) == is_built_in


def test_a_stored_run_decides_without_another_race(monkeypatch):
    case = own_models.knapsack(20, np.random.default_rng(1))
    prepared = case.prepared()
    policy, files = execute(prepared, RunKey("pfl", 0, {})).policy, prepared.dataset.files
    monkeypatch.delattr(Choice, "by_racing")
    decided = decide(
        prepared.study, files, policy, DecisionRequest(files=files, file=prepared.study.data.features)
    )
    assert set(decided.table["decision"]) == {0, 1}


@pytest.mark.parametrize("nodes", [0, 500])
def test_an_instance_past_the_first_limit_is_finished_by_either_solver(monkeypatch, nodes):
    problem, truth = problem_and_truth(own_models.covering, 100)
    expected = problem.solve(truth)
    monkeypatch.setitem(BRIEFLY, "mip_max_nodes", nodes)
    problem._solver = replace(problem._solver, work_limit=0)
    found = problem.solve(truth)
    assert (found.values.tolist(), found.gap.any()) == (expected.values.tolist(), False)


def test_an_unbounded_prediction_in_a_warm_start_gets_the_decision_for_the_mean(monkeypatch):
    monkeypatch.setattr(dense, "MOST_ENTRIES", 0)
    problem, truth = problem_and_truth(own_models.production, 96)
    found = problem.solve(truth.changed(objective=-truth["objective"]))
    usual = problem.solve_with_highs(truth.take([0]).changed(objective=problem.learned["objective"]))
    assert found.fell_back.all()
    assert found.take([3]).values == pytest.approx(usual.values, abs=1e-6)


def test_a_warm_start_breaks_ties_the_same_whatever_was_solved_before(monkeypatch):
    monkeypatch.setattr(dense, "MOST_ENTRIES", 0)
    problem, truth = problem_and_truth(own_models.transport, 100)
    tied = truth.changed(objective=(truth["objective"] / 40).round())
    forwards = problem.solve(tied)
    backwards = pickle.loads(pickle.dumps(problem)).solve(tied.take([3, 2, 1, 0]))
    assert backwards.take([3, 2, 1, 0]).values.tolist() == forwards.values.tolist()
    exact = problem.outcome(problem.solve_with_highs(tied), tied).objective
    assert problem.outcome(forwards, tied).objective == pytest.approx(exact)


def test_a_whole_variable_with_a_fractional_bound_stops_below_it():
    case = own_models.knapsack(2, np.random.default_rng(0))
    model = (
        b"Minimize\n x0 + x1\nSubject To\n x0 + x1 <= 9\nBounds\n x0 <= 1.5\n x1 <= 2.7\nGeneral\n x0 x1\nEnd"
    )
    case.files["m.lp"] = model
    assert case.prepared().tasks()[0].optimum.take([0]).values.tolist() == [1, 2]
