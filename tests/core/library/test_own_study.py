"""`run_study` with the user's own problem, network and loss, and how its findings are shown."""

import sys

import numpy as np
import pandas as pd
import pytest
import torch

import dflboard
from core.study.file import parse_study, read_study
from dflboard import InputError
from dflboard.torch import Loss
from tests.core.methods.small_studies import picking
from tests.refusals import refused

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 2))
Y = 3 + X @ RNG.normal(size=(2, 5)) + 0.3 * RNG.normal(size=(120, 5))
TOP_TWO = dflboard.problem("top_k", k=2)
OWN = dflboard.problem(solve=lambda c: c >= np.sort(c)[-2], sense="maximise")
BRIEFLY = {"epochs": 3, "start": "random"}


def run(problem, *methods, **more):
    study = {"seeds": 1, "problem": problem, "methods": methods} | more
    return dflboard.run_study(study, features=X, targets=Y, progress=False)


def test_an_own_solver_gives_the_templates_results_and_decisions():
    methods = "pfl", {"name": "spo+", **BRIEFLY}
    found = [run(problem, *methods) for problem in ({"template": "top_k", "k": 2}, TOP_TWO, OWN)]
    for findings in found[1:]:
        np.testing.assert_allclose(findings.results["regret"], found[0].results["regret"])
        assert findings.decide(2, X[:3])["decision"].equals(found[0].decide(2, X[:3])["decision"])
    assert [[notice.code for notice in findings.warnings] for findings in found] == [[], [], ["own_code"]]


def test_an_outcome_counts_corrections():
    def outcome(order, demands):
        return order[0] + 3 * max(demands.sum() - order[0], 0), order[0] < demands.sum()

    findings = run(dflboard.problem(solve=np.sum, sense="minimise", outcome=outcome), "pfl")
    tested = findings.outcomes(1)["instance"].astype(int) - 1
    orders = findings.decide(1, X[tested])["decision"]
    assert findings.results["infeasibility"][0] == np.mean(orders < Y[tested].sum(axis=1)) > 0


def test_a_torch_loss_trains_as_its_method_does_on_instances_of_many_sizes():
    study, files = picking()
    methods = [{"name": "spo+"}, {"name": "loss", "loss": Loss("spo+", TOP_TWO)}]
    methods = [method | BRIEFLY | {"learning_rate": 0.05} for method in methods]
    findings = dflboard.run_study(study | {"seeds": 1, "methods": methods}, features=files["rows"])
    ours, theirs = (findings.decide(run, files["rows"])["predicted_benefits"] for run in (1, 2))
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_a_linear_module_reaches_least_squares_with_a_category():
    study, files = picking()
    methods = ["pfl", {"name": "pfl", "label": "own", "predictor": torch.nn.Linear, "learning_rate": 0.1}]
    methods[1] |= {"epochs": 40, "patience": 40}
    findings = dflboard.run_study(study | {"seeds": 1, "methods": methods}, features=files["rows"])
    exact, own = (findings.decide(run, files["rows"])["predicted_benefits"] for run in (1, 2))
    assert (exact - own).abs().mean() < 0.15 * exact.std()


def test_flattened_images_train_a_network_with_lazy_layers():
    images = np.random.default_rng(0).normal(size=(120, 1, 2, 5))
    layers = torch.nn.Unflatten(1, (1, 2, 5)), torch.nn.LazyConv2d(1, (2, 1)), torch.nn.Flatten()
    method = {"name": "pfl", "predictor": torch.nn.Sequential(*layers), "learning_rate": 0.1, "epochs": 20}
    study, targets = {"seeds": 1, "problem": TOP_TWO, "methods": [method]}, images.sum(axis=(1, 2))
    with refused("mismatch", ".reshape(120, -1)"):
        dflboard.run_study(study, features=images, targets=targets)
    findings = dflboard.run_study(study, features=images.reshape(120, -1), targets=targets)
    assert findings.results["mse"][0] < 0.1 * targets.var()


def test_a_key_of_the_study_is_no_keyword():
    with refused("bad_option", "'seeds'"):
        dflboard.run_study({"problem": TOP_TWO, "methods": ["pfl"]}, seeds=2, features=X, targets=Y)


def test_a_seed_settles_a_network_and_the_callers_state_is_left_alone():
    layers = torch.nn.Linear(2, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(), torch.nn.Linear(8, 5)
    module = torch.nn.Sequential(*layers)
    weights, state = layers[0].weight.clone(), torch.get_rng_state()
    methods = [{"name": "spo+", "label": label, "predictor": module, **BRIEFLY} for label in "ab"]
    findings = run(TOP_TWO, *methods, seeds=2)
    errors = findings.results["mse"]
    assert errors[0] == errors[1] != errors[2]
    assert torch.equal(weights, layers[0].weight)
    assert torch.equal(state, torch.get_rng_state())
    tested = findings.outcomes(1)["instance"].astype(int) - 1
    restored = findings.decide(1, X[tested])["predicted_benefits"]
    assert np.mean((restored - Y[tested].ravel()) ** 2) == pytest.approx(errors[0])


@pytest.mark.parametrize(
    ("problem", "method", "refusal"),
    [
        (OWN, "saa", refused("not_applicable", "'saa'")),
        (dflboard.problem("top_k", k=np.ones(120)), "pfl", refused("bad_option", keys=["k"])),
        (
            TOP_TWO,
            {"name": "pfl", "predictor": lambda i, o: torch.nn.Linear(i, 1)},
            refused("own_code", ", 5), but"),
        ),
        (TOP_TWO, {"name": "pfl", "predictor": torch.nn.Linear(9, 5)}, refused("own_code", "RuntimeError")),
        (TOP_TWO, {"name": "pfl", "predictor": lambda i, o: None}, refused("own_code", "torch.nn.Module")),
        (TOP_TWO, {"name": "pfl", "predictor": lambda: None}, refused("own_code", "(2, 5)", "TypeError")),
        (TOP_TWO, {"name": "loss", "loss": lambda p, t: 1.0}, refused("own_code", "differentiate")),
        (
            TOP_TWO,
            {"name": "loss", "loss": lambda p, t: (-p.abs()).sqrt()},
            refused("bad_value", "gradient", "NaN"),
        ),
        (
            TOP_TWO,
            {"name": "loss", "loss": lambda p, t: (-p.abs()).log()},
            refused("bad_value", "Your loss has NaN"),
        ),
        (TOP_TWO, {"name": "pfl", "predictor": torch.nn.ReLU()}, refused("own_code", "no weights")),
        (TOP_TWO, torch.nn.MSELoss(), refused("bad_option", at=("methods", 0))),
        (np.argmax, "pfl", refused("bad_option", at=("problem",))),
        (TOP_TWO, {"name": "loss", "loss": lambda p: p}, refused("own_code", "TypeError")),
    ],
)
def test_bad_input_is_named(problem, method, refusal):
    with refusal:
        run(problem, method)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: read_study(b'[[methods]]\nname = "loss"\nloss = "os:getcwd"'),
        lambda: read_study(b'[problem]\nsolve = "os:getcwd"'),
        lambda: parse_study(
            {"data": {"features": "x"}, "problem": OWN.template, "methods": ["pfl"]}
        ).to_dict(),
        lambda: dflboard.run_study({"problem": OWN, "methods": ["pfl"]}, features=X, targets=Y, workers=2),
    ],
)
def test_own_code_cannot_be_stored_and_points_to_plug_ins(attempt):
    with pytest.raises(InputError, match=r"cannot be stored or sent to workers.* plug-in"):
        attempt()


def test_findings_show_the_means_as_text_latex_html_and_charts():
    label = "<b>50% & $x$"
    findings = run(TOP_TWO, "pfl", {"name": "spo+", "label": label, **BRIEFLY}, seeds=2, sweep={"k": [1, 3]})
    own = findings.results.query("label == @label and k == 3")["regret"]
    cell = findings.table("regret").loc[label, "k = 3"]
    assert list(map(float, cell.split(" ± "))) == pytest.approx([own.mean(), own.std()], abs=own.mean() / 100)
    assert r"\textless{}b\textgreater{}50\% \& \$x\$ & " in findings.latex()
    assert cell.replace("±", r"$\pm$") in findings.latex("regret")
    for shown in (repr(findings), findings._repr_html_()):
        assert findings.table().iloc[1, 1] in shown
    assert f"With k = 3: {findings.verdicts[1].sentence}" in repr(findings)
    assert "<b>" not in findings._repr_html_()
    charts = findings.charts(k=3)
    assert set(charts["validation_regret"].data["run"]) == set(own.index + 1)
    assert charts["verdict"].data["gain"][1] == -findings.verdicts[1].comparisons[0].difference
    assert all(chart.to_dict()["config"]["axis"] for chart in charts.values())
    for attempt in (lambda: findings.charts(k=2), lambda: findings.table("regrett")):
        with refused("unknown_name"):
            attempt()


def test_progress_goes_to_standard_error(capsys, monkeypatch):
    study, frames = (
        {"seeds": 1, "problem": TOP_TWO, "methods": ["pfl"]},
        {"features": X, "targets": pd.DataFrame(Y)},
    )
    monkeypatch.setattr("core.runs.progress_line.LOG_SECONDS", 0)
    dflboard.run_study(study, **frames, progress=False)
    assert capsys.readouterr() == ("", "")
    dflboard.run_study(study, **frames)
    assert (told := capsys.readouterr()).out == ""
    assert {"Preparing the data", "Run 1 of 1 (pfl, seed 0): deciding"} <= set(told.err.splitlines())
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    dflboard.run_study(study, **frames)
    _, first, *_, last, _ = capsys.readouterr().err.split("\r")
    assert (first.split()[0], last.strip()) == ("Preparing", "")
