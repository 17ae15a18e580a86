import numpy as np
import pyomo.environ as pyo
import pytest

from core.problems.knapsack.problem import KnapsackProblem
from core.problems.problem import Problem
from core.problems.solvers import highs
from tests.core.problems.cases import batch
from tests.refusals import refused


class Written(Problem):
    """Two variables, the Params a and b, and whatever `write` adds."""

    maximise = True

    def __init__(self, write):
        self.write = write
        self.built = 0

    def outcome(self, decisions, truth):
        raise NotImplementedError

    def model(self, scenarios):
        self.built += 1
        model = pyo.ConcreteModel()
        model.a = pyo.Param(range(scenarios.offsets[1]), mutable=True)
        model.b = pyo.Param(mutable=True)
        model.decision = pyo.Var(range(2), domain=pyo.NonNegativeReals)
        self.write(model, model.decision, model.a, model.b)
        return model


def linear(model, x, a, b):
    x[0].setub(b / 4)
    model.row = pyo.Constraint(expr=(2 * a[0] - 1) * x[0] - (-a[1]) * x[1] + b <= 2 * b)
    model.total = pyo.Objective(expr=3 * x[0] + x[1], sense=pyo.maximize)


def solved(problem, a, b):
    return problem.solve(batch([len(a)], per_instance={"b": b}, a=a)).values


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_params_reach_entries_sides_and_bounds_at_any_scale(scale):
    problem = Written(linear)
    assert solved(problem, [1, 2], 8 * scale) / scale == pytest.approx([2, 3])
    assert solved(problem, [0.5, 1], 4 * scale) / scale == pytest.approx([1, 4])
    assert problem.built == 1


def test_a_quadratic_objective_equals_its_closed_form():
    def write(model, x, a, b):
        risk = x[0] ** 2 + x[0] * x[1] + 2 * x[1] ** 2
        model.total = pyo.Objective(expr=a[0] * x[0] + a[1] * x[1] - risk, sense=pyo.maximize)

    assert solved(Written(write), [3, 4], 0) == pytest.approx(
        np.linalg.solve([[2, 1], [1, 4]], [3, 4]), rel=1e-6
    )


@pytest.mark.parametrize(
    ("a", "b", "refusal"),
    [([1, 1], -1, refused("no_optimum", "infeasible")), ([1, 0], 1, refused("no_optimum", "unbounded"))],
)
def test_a_model_without_an_optimum_says_so(a, b, refusal):
    with refusal:
        solved(Written(linear), a, b)


def test_a_product_of_params_is_refused_and_not_frozen_at_its_first_value():
    def write(model, x, a, b):
        model.total = pyo.Objective(expr=a[0] * b * x[0])

    with pytest.raises(TypeError, match="not linear in the mutable Params"):
        solved(Written(write), [1, 1], 1)


def test_only_the_latest_structures_are_kept(monkeypatch):
    monkeypatch.setattr(highs, "STRUCTURES_KEPT", 2)
    problem = Written(linear)
    for size in (2, 3, 2, 4, 2, 3):
        solved(problem, [1] * size, 1)
    assert problem.built == 4


@pytest.mark.parametrize("start", [None, {"decision": np.arange(200) < 9}])
def test_a_stop_at_the_limit_gives_a_decision_and_a_finite_gap(start):
    weights = np.random.default_rng(0).random(200)
    instance = batch([200], per_instance={"capacity": 20}, values=weights + 0.1, weights=weights)
    decisions = KnapsackProblem().highs.solve(instance, 1e-9, start)
    assert set(decisions.values) == {0, 1}
    assert decisions.values @ weights <= 20
    assert 0 < decisions.gap[0] <= 1
