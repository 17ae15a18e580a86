import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

from core.problems.registry import TEMPLATES
from tests.core.problems.contract import CHECKS

BUILT_IN = [name for name in TEMPLATES if TEMPLATES[name].__module__.startswith("core.")]


def run(name, check, seed):
    cases = list(import_module(f"tests.core.problems.cases.{name}").cases(np.random.default_rng(seed)))
    assert cases
    for case in cases:
        assert case.template.name == name
        check(case)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("name", BUILT_IN)
def test_contract(name, check):
    run(name, check, seed=0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 9))
@pytest.mark.parametrize("name", BUILT_IN)
def test_contract_on_more_seeds(name, seed):
    for check in CHECKS:
        run(name, check, seed)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_field_can_be_shown_in_a_form(name):
    template = TEMPLATES[name]
    assert template.title
    assert template.summary
    assert [
        key for key, field in template.model_fields.items() if not (field.title and field.description)
    ] == []
    assert all(template.parameters()[key].predictable for key in template.model_fields["predict"].default)


def test_loading_the_templates_imports_no_solver():
    script = (
        "import sys; from core.problems.registry import TEMPLATES; list(TEMPLATES.values());"
        "print(*sorted({'highspy', 'numba', 'pyomo', 'torch'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
