import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

from core.problems.registry import TEMPLATES
from core.problems.top_k import TopK
from dflboard.testing import Case, TemplateContract, batch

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


def test_the_contract_names_a_field_that_has_no_label():
    class Unlabelled(TopK):
        predict: tuple[str, ...] = ("benefits",)

    case = Case(Unlabelled(k=1), batch([2, 2, 2], per_instance={"k": 1}, benefits=[1, 2, 4, 3, 5, 6]))
    with pytest.raises(AssertionError, match=r"fields of Unlabelled: predict\. Give each one .*title"):
        TemplateContract().test_every_field_can_be_shown_in_a_form([case])


def test_loading_the_templates_imports_no_solver():
    script = (
        "import sys; from core.problems.registry import TEMPLATES; list(TEMPLATES.values());"
        "print(*sorted({'highspy', 'numba', 'pyomo', 'torch'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
