import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

from core.problems.registry import TEMPLATES
from dflboard.testing import TemplateContract

# Where stock carries over, instances depend on each other. tests/core/stock has that contract.
BUILT_IN = [
    name for name, kind in TEMPLATES.items() if kind.__module__.startswith("core.") and not kind.carries_over
]


SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 9))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", BUILT_IN)
class TestTemplates(TemplateContract):
    @pytest.fixture
    def cases(self, name, seed):
        cases = list(import_module(f"tests.core.problems.cases.{name}").cases(np.random.default_rng(seed)))
        assert all(case.template.name == name for case in cases)
        return cases


def test_loading_the_templates_imports_no_solver():
    script = (
        "import sys; from core.problems.registry import TEMPLATES; list(TEMPLATES.values());"
        "print(*sorted({'highspy', 'numba', 'pyomo', 'torch'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
