"""What the trees rely on in LightGBM."""

import builtins

import numpy as np
import pytest

from core.methods.auto import Auto
from core.predictors.trees import Trees
from tests.core.methods.small_studies import fitted, parts, picking
from tests.refusals import refused


@pytest.mark.slow
def test_without_openmp_trees_say_what_to_install_and_auto_does_without_them(monkeypatch):
    def without_openmp(name, *arguments, **options):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file: No such file or directory")
        return importing(name, *arguments, **options)

    importing, (train, validation, test) = builtins.__import__, parts(picking)
    monkeypatch.setattr(builtins, "__import__", without_openmp)
    with refused("unavailable", "libgomp1"):
        Trees().booster(np.eye(3), {})
    Auto().warm_up()
    predicted = fitted(Auto(), train, validation).policy.predict(test.features)
    assert test.regret(predicted).mean() < test.regret(-predicted).mean()


@pytest.mark.parametrize(("spread", "reaches"), [(0.0, True), (2.0, False)])
def test_a_leaf_has_its_least_rows_unless_the_rows_have_unequal_weights(spread, reaches):
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=(1_000, 3)), rng.lognormal(0, spread, 1_000)
    booster = Trees(leaf_rows=20, leaves=64).booster(inputs, {"objective": "none"})
    booster.update(fobj=lambda *_: (weights * rng.normal(size=1_000), weights))
    rows = np.bincount(booster.predict(inputs, pred_leaf=True).ravel())
    assert (rows.min() >= 20) == reaches
