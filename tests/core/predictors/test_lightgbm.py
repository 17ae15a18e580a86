"""What the trees rely on in LightGBM."""

import builtins
import subprocess
import sys

import numpy as np
import pytest

from core.methods.auto import Auto
from core.predictors.forest import Forest
from core.predictors.lightgbm_import import import_lightgbm
from core.predictors.scaling import Scaling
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
    import_lightgbm.cache_clear()
    monkeypatch.setattr(builtins, "__import__", without_openmp)
    with refused("unavailable", "libgomp1"):
        Trees().booster(np.eye(3), {})
    Auto().warm_up()
    predicted = fitted(Auto(), train, validation).policy.predict(test.features)
    assert test.regret(predicted).mean() < test.regret(-predicted).mean()


def test_a_user_still_gets_lightgbms_scikit_learn_classes_after_our_trees_have_loaded_it():
    script = """
from core.predictors.forest import Forest
from core.predictors.lightgbm_import import import_lightgbm
import_lightgbm()
from lightgbm import LGBMRegressor
print(*LGBMRegressor(n_estimators=1, verbose=-1).fit([[0], [1]], [2, 4]).predict([[0]]))
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) == 3


@pytest.mark.parametrize("leaves", [2, 15, 300])
def test_a_forest_predicts_what_lightgbm_does(leaves):
    train = parts(picking)[0]
    features, targets = train.features, np.random.default_rng(0).normal(size=(len(train.targets), 1))
    forest = Forest.without_trees(features, targets, Scaling.of(train), None)
    inputs = forest.inputs(features)
    booster = Trees(leaves=leaves, leaf_rows=1).booster(inputs, {"boost_from_average": False}, targets[:, 0])
    predicted = forest.boosted([booster], 5).standardised(features)
    np.testing.assert_allclose(predicted[:, 0], booster.predict(inputs))


@pytest.mark.parametrize(("spread", "reaches"), [(0.0, True), (2.0, False)])
def test_a_leaf_has_its_least_rows_unless_the_rows_have_unequal_weights(spread, reaches):
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=(1_000, 3)), rng.lognormal(0, spread, 1_000)
    booster = Trees(leaf_rows=20, leaves=64).booster(inputs, {"objective": "none"})
    booster.update(fobj=lambda *_: (weights * rng.normal(size=1_000), weights))
    rows = np.bincount(booster.predict(inputs, pred_leaf=True).ravel())
    assert (rows.min() >= 20) == reaches
