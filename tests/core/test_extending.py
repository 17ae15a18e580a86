"""A layout, targets and a predictor each enter as one module and one registry line."""

import numpy as np
import pandas as pd
import pytest

from core.data.layouts.registry import LAYOUTS
from core.data.targets.registry import TARGETS
from core.methods.names import method_title
from core.methods.saa import Saa
from core.methods.sfge import Sfge
from core.options.validation import explained
from core.predictors.registry import PREDICTORS
from core.study.file import parse_study
from tests.core.studies import decided, metrics, prepared, run
from tests.refusals import refused


@pytest.fixture(autouse=True)
def _toys(monkeypatch):
    monkeypatch.setitem(LAYOUTS.places, "pairs", "tests.core.toys.pairs:Pairs")
    monkeypatch.setitem(TARGETS.places, "profit", "tests.core.toys.profit:Profit")
    monkeypatch.setitem(PREDICTORS.places, "neighbours", "tests.core.toys.neighbours:Neighbours")


def test_a_study_with_all_three_trains_is_stored_and_decides():
    x = np.random.default_rng(0).uniform(-1, 1, 600)
    table = pd.DataFrame({"x": x, "sales": 3 + x**2 + x, "costs": 1 + x})
    ready = prepared(
        {"template": "top_k", "k": 1, "benefits": {"revenue": "sales", "expenses": "costs"}},
        data={"layout": "pairs"},
        methods=[{"name": "pfl", "predictor": {"name": "neighbours", "count": 3}}],
        features=table,
    )
    assert ready.study.data.inputs == ("x",)
    assert parse_study(ready.study.to_dict()) == ready.study
    assert ready.summary.instances.model_dump() == {"train": 240, "validation": 30, "test": 30}
    np.testing.assert_allclose(ready.targets[:, 0], 2 + x**2)
    assert method_title(ready.study.methods[0]).endswith("with similar past cases")

    output = run(ready)
    assert metrics(output)["regret"] < 0.001
    chosen = decided(ready, output, pd.DataFrame({"x": [0.1, -0.9, 0.8, 0.2]})).table
    assert chosen[["instance", "item", "decision"]].to_numpy().tolist() == [
        ["pair 1", "first", 0],
        ["pair 1", "second", 1],
        ["pair 2", "first", 1],
        ["pair 2", "second", 0],
    ]


def test_a_predictor_that_follows_no_gradient_is_refused_where_one_is_needed(monkeypatch):
    monkeypatch.setitem(PREDICTORS.places, "neighbours", "tests.core.toys.neighbours:Neighbours")
    with refused("not_applicable", at=("predictor",)), explained():
        Sfge(predictor="neighbours")
    with refused("not_applicable", "gradient"), explained():
        Saa(predictor="neighbours", deviation="contextual")
