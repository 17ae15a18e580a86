"""The names that `import dflboard` gives."""

import os
import subprocess
import sys

import pytest

import dflboard

RELEASED = (
    *("run_study", "Findings", "InputError"),
    *("Template", "Setup", "Binding", "Parameter", "Problem", "Parameters", "Decisions", "Outcome"),
    *("Method", "Situation", "Fit", "Policy", "Progress", "Range", "Features", "Task"),
)


def test_every_documented_name_can_be_imported():
    assert {*RELEASED, "GradientMethod", "Step", "Notice", "Display", "PerGroup"} <= set(dflboard.__all__)
    assert all(getattr(dflboard, name) for name in dflboard.__all__)
    with pytest.raises(AttributeError, match="tables"):
        _ = dflboard.tables


def test_a_users_own_core_folder_is_named(tmp_path, pytestconfig):
    (tmp_path / "core").mkdir()
    (tmp_path / "core" / "__init__.py").touch()
    command = [sys.executable, "-c", "from dflboard import run_study"]
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    refused = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert f"ImportError: {tmp_path / 'core' / '__init__.py'} hides dflboard's own 'core'" in refused.stderr


@pytest.mark.slow
def test_mypy_sees_the_types(tmp_path, pytestconfig):
    (tmp_path / "script.py").write_text("import dflboard\nreveal_type(dflboard.run_study('study.toml'))\n")
    command = [sys.executable, "-m", "mypy", str(tmp_path / "script.py")]
    checked = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert 'Revealed type is "core.notebook.Findings"' in checked.stdout
