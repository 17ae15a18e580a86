import numpy as np
import pandas as pd
import pulp
import pytest
from pydantic import ValidationError

from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.problems.custom import Custom, dense
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files
from tests.core.problems.cases.custom import workshop
from tests.refusals import refused

STOCK = "min\n cost: 2 stock\nst\n demand: stock >= 0\nbounds\n stock <= 10\nend"
OPEN_ENDED = "max\n gain: a - b\nst\n cap: a <= 3\nend"


def prepared(table, model, problem, method=None, name="m.lp", **data):
    study = {
        "name": "Own model",
        "seeds": 1,
        "data": {"features": "data.csv", **data},
        "split": {"kind": "ordered", "fractions": [0.6, 0.2, 0.2]},
        "problem": problem if "template" in problem else {"template": "custom", "model": name, **problem},
        "methods": [method or {"name": "pfl"}],
    }
    return prepare(
        parse_study(study),
        Files(contents={"data.csv": table.to_csv(index=False).encode(), name: model.encode()}),
    )


def run(ready):
    return execute(ready, next(iter(ready.study.runs())), lambda step: None)


def days(**columns):
    return pd.DataFrame({"signal": np.linspace(-1, 1, 20), **columns})


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
def test_an_uploaded_knapsack_has_the_regret_of_the_template(tmp_path, name, layout):
    rng = np.random.default_rng(0)
    weights, signal = rng.integers(2, 9, 12).tolist(), rng.normal(size=(60, 1))
    values = 5 + signal * rng.normal(size=12) + rng.normal(size=(60, 12))
    model, take = pulp.LpProblem("m", pulp.LpMaximize), pulp.LpVariable.dicts("take", range(12), cat="Binary")
    model += pulp.lpSum(take.values())
    model += pulp.lpDot(weights, list(take.values())) <= 20
    (model.writeLP if name == "m.lp" else model.writeMPS)(str(tmp_path / name))
    if layout == "wide":
        bound, keys = [f"take[{item}]" for item in range(12)], {}
        table = pd.DataFrame(values, columns=bound).assign(signal=signal)
    else:
        bound, keys = "value", {"instance": "day", "item": "item"}
        day, item = np.indices(values.shape).reshape(2, -1)
        table = pd.DataFrame(
            {
                "day": day,
                "item": item,
                "value": values.ravel(),
                "signal": (values + rng.normal(size=(60, 12))).ravel(),
            }
        )
    own, built_in = (
        run(prepared(table, (tmp_path / name).read_text(), problem, name=name, **keys))
        .results[0]
        .metrics["regret"]
        for problem in (
            {"objective": bound},
            {"template": "knapsack", "values": bound, "weights": weights, "capacity": 20},
        )
    )
    assert own == pytest.approx(built_in)
    assert own > 0


def test_each_unit_of_violation_costs_the_penalty():
    train, _, _ = prepared(
        days(demand=np.arange(20.0)), STOCK, {"predict": "rhs", "rhs": "demand", "penalty": 5}
    ).tasks()
    outcome = train.problem.outcome(train.decide(np.full((12, 1), 4.0)), train.truth)
    assert outcome.objective[[3, 4, 6]].tolist() == [8, 8, 8 + 2 * 5]
    assert outcome.corrected[[3, 4, 6]].tolist() == [False, False, True]
    assert train.best[[6, 11]].tolist() == [12, 20 + 5]


def test_scenarios_give_the_newsvendors_quantile():
    # A unit costs 2 and saves 5 in the scenarios above it, so stock up until 2 in 5 of them are left.
    train, _, _ = prepared(
        days(demand=np.arange(20.0)), STOCK, {"predict": "rhs", "rhs": "demand", "penalty": 5}
    ).tasks()
    assert train.problem.solve_scenarios(train.truth).values == pytest.approx([7])


@pytest.mark.parametrize("method", [{"name": "saa", "scenarios": [5]}, {"name": "sfge"}])
def test_methods_that_know_of_the_penalty_beat_least_squares(method):
    rng = np.random.default_rng(0)
    table = (
        pd.DataFrame({"signal": rng.normal(size=200)})
        .eval("demand = 5 + signal")
        .add(rng.normal(size=(200, 2)) * [0, 1])
    )
    problem = {"predict": "rhs", "rhs": "demand", "penalty": 40}
    aware, plain = (
        run(prepared(table, STOCK, problem, one)).results[0].metrics["regret"] for one in (method, None)
    )
    assert aware < 0.7 * plain


def test_an_unbounded_prediction_gets_the_decision_for_the_training_mean():
    ready = prepared(
        days(a=np.linspace(1, 2, 20), b=np.linspace(-3, -1, 20)), OPEN_ENDED, {"objective": ["a", "b"]}
    )
    train = ready.tasks()[0].take(np.arange(2))
    decisions = train.decide(np.array([[-1.0, 1.0], [-1.0, -1.0]]))
    assert decisions.values.tolist() == [3, 0, 0, 0]
    assert train.problem.outcome(decisions, train.truth).corrected.tolist() == [True, False]

    far = Files(contents={"new.csv": b"signal\n-0.5\n9\n"})
    decided = decide(
        ready.study, ready.dataset.files, run(ready).policy, DecisionRequest(files=far, file="new.csv")
    )
    assert decided.table["decision"].tolist() == [3, 0, 3, 0]
    assert "fell_back" in [warning.code for warning in decided.warnings]


@pytest.mark.parametrize(
    ("model", "problem", "refusal"),
    [
        (
            "max\n a\nst\n c: a <= 3\n d: a >= 4\nend",
            {"objective": "a"},
            refused("no_optimum", "infeasible", file="m.lp"),
        ),
        (
            "max\n a\nst\n c: 2 a = 3\ngeneral\n a\nend",
            {"objective": "a"},
            refused("no_optimum", "infeasible", file="m.lp"),
        ),
        (
            OPEN_ENDED,
            {"objective": "a", "rhs": "cap"},
            refused("no_optimum", "infeasible", "'6'"),
        ),
        (OPEN_ENDED, {"objective": ["a", "b"]}, refused("no_optimum", "unbounded", "'12'")),
        (
            OPEN_ENDED,
            {"predict": "rhs", "rhs": "cap", "penalty": 0.5},
            refused("no_optimum", "unbounded", keys=["penalty"]),
        ),
    ],
)
def test_a_model_without_an_optimum_is_refused_before_training(model, problem, refusal):
    table = days(a=np.linspace(1, 2, 20), b=np.arange(20.0) - 10, cap=4 - np.arange(20.0))
    with refusal:
        prepared(table, model, problem)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"predict": "rhs"}, "'penalty' is missing"), ({"rhs": [1, 2]}, "must name columns")],
)
def test_bindings_that_cannot_work_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        Custom(model="m.lp", **options)


def test_a_model_too_large_for_the_kernel_gets_the_same_decisions_from_highs(monkeypatch):
    case = workshop(
        np.random.default_rng(0), ("tables", "chairs"), ("wood",), predict=("objective", "rhs"), penalty=3
    )
    by_kernel = case.build().solve(case.parameters)
    monkeypatch.setattr(dense, "MOST_ENTRIES", 0)
    by_highs = case.build().solve(case.parameters)
    assert by_highs.values == pytest.approx(by_kernel.values)
    assert not by_highs.gap.any()
