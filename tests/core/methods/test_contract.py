"""What every method must do. The registry includes installed plug-ins: pick one with `-k NAME`."""

import subprocess
import sys

import pytest

from core.methods.loop import GradientMethod
from core.methods.registry import METHODS
from dflboard.testing import MethodContract
from dflboard.testing.methods import check_it_learns
from tests.core.logs.logs import LOG_METHODS
from tests.core.methods.small_model import TINY, tiny_model

REQUIRED = {"rule": {"column": "guess"}, "external": {"predictions": "elsewhere.csv"}}
REQUIRED["pretrained"] = {"model": TINY}
VARIANTS = [
    ("pfl", {"predictor": "mlp"}),
    ("pfl", {"predictor": "trees"}),
    ("mle", {"deviation": "contextual"}),
    ("margin", {"predictor": "trees"}),
    ("saa", {"predictor": "trees"}),
    ("saa", {"predictor": "trees", "source": "residuals"}),
    ("saa", {"predictor": "mlp", "deviation": "contextual"}),
    ("sfge", {"predictor": {"name": "mlp", "hidden": [8, 8]}, "deviation": "contextual"}),
    ("sfge", {"predictor": "trees"}),
    ("spo+", {"predictor": "trees"}),
    ("sfge", {"preset": "paper"}),
    ("sfge", {"loss": "hamming"}),
    ("spo+", {"neighbours": 3}),
    ("ltr", {"kind": "pairwise"}),
    ("ltr", {"kind": "pointwise"}),
    ("pretrained", {"model": TINY, "scenarios": 5}),
]
ELSEWHERE = ("cover", *LOG_METHODS)  # see tests/core/stock and tests/core/logs
TABLES = [{"name": name} | REQUIRED.get(name, {}) for name in METHODS if name not in ELSEWHERE]
TABLES += [{"name": name} | options for name, options in VARIANTS]


class TestMethods(MethodContract):
    methods = TABLES

    def studies_for(self, table):
        fitting = super().studies_for(table)
        return fitting[:1] if table["name"] in REQUIRED else fitting  # only the first holds what they name

    def train(self, table, case):
        if table.get("model") == TINY:
            tiny_model()
        return super().train(table, case)


def test_listing_the_methods_imports_nothing_heavy():
    code = "import sys; from core.methods.registry import METHODS; dict(METHODS); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "sklearn", "optuna", "pyomo"} & set(loaded.split())


@pytest.mark.parametrize("factor", [-1, 0], ids=["flipped", "zero"])
@pytest.mark.parametrize("name", [name for name in METHODS if issubclass(METHODS[name], GradientMethod)])
def test_a_wrong_gradient_fails_that_check(name, factor):
    class Wrong(METHODS[name]):
        def gradient(self, training):
            right = super().gradient(training)
            return lambda batch, predictions: factor * right(batch, predictions)

    with pytest.raises(AssertionError, match="it has not learned"):
        check_it_learns(Wrong)
