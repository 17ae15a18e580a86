"""Plug-ins beside the built wheel, away from the checkout.

`released_plugin` is the example package exactly as release 15e93dc shipped it. Never edit it: it must keep working.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released_plugin")
EXAMPLE = Path(__file__).parents[2] / "docs" / "example_plugin"
STUDY = """
import numpy as np, pandas as pd, dflboard
size = np.random.default_rng(0).uniform(1, 9, 240)
jobs = pd.DataFrame({"day": np.arange(240) // 4, "size": size, "pay": 2 * size + np.sin(np.arange(240)) / 2})
problem = {"template": "workload", "pay": "pay", "hours": 1.5}
study = {"data": {"instance": "day"}, "problem": problem, "methods": ["ridge"], "seeds": 1}
findings = dflboard.run_study(study, features=jobs)
today = pd.DataFrame({"day": 60, "size": [2.0, 8.0, 5.0]})
print(dflboard.__file__, findings.decide(1, today)["decision"].tolist())
"""


def python_with(wheel, plugin, folder, *arguments):
    """Install the wheel and a plug-in into `folder`, run Python there, and return what it prints."""
    source = shutil.copytree(plugin, folder / "source")  # a build leaves files beside the source
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--disable-pip-version-check"
    install = "-m", "pip", "install", *offline, "--target", folder / "site", wheel, source
    for command in (install, arguments):
        environment = os.environ | {"PYTHONPATH": str(folder / "site")}
        done = subprocess.run(
            [sys.executable, *command], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_released_example_still_trains_and_decides(wheel, tmp_path):
    printed = python_with(wheel, RELEASED, tmp_path, "-c", STUDY)
    assert printed == f"{tmp_path / 'site' / 'dflboard' / '__init__.py'} [0.0, 1.0, 0.5]\n"


@pytest.mark.parametrize(
    ("plugin", "suite"),
    [
        pytest.param(EXAMPLE, "TestWorkload", id="template"),
        # A method is tried on built-in templates, whose solvers a fresh install must compile first.
        pytest.param(EXAMPLE, "TestRidge", id="method", marks=pytest.mark.slow),
        pytest.param(RELEASED, "Test", id="released", marks=pytest.mark.slow),
    ],
)
def test_the_contracts_run_from_the_wheel(wheel, plugin, suite, tmp_path):
    tests = shutil.copytree(EXAMPLE / "tests", tmp_path / "checks")
    printed = python_with(wheel, plugin, tmp_path, "-m", "pytest", "-q", tests, "-k", suite)
    assert " passed" in printed
    assert "skipped" not in printed
