import os
import subprocess
import sys

import pytest

from core.version import __version__
from tests.jobs.waiting import COMMAND


def test_version(dflboard):
    assert dflboard("--version").out == f"dflboard {__version__}\n"


def test_help_loads_no_engine_and_the_supervisor_no_torch():
    script = """
import sys, app.cli, app.commands.registry
assert not {"numpy", "pydantic", "sqlalchemy", "streamlit"} & set(sys.modules)
import app.report, app.commands.training, db.submitting
assert not {"torch", "alembic", "distributed"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_deciding_loads_nothing_that_only_plans_or_other_kinds_of_file_need():
    unneeded = {"core.plans", "psutil", "pyarrow.parquet", "scipy.special", "torch", "xlsxwriter"}
    unneeded |= {"filelock", "rich"}
    script = f"import sys, app.cli, app.answers; assert not {unneeded} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("own", ["app/__init__.py", "core/__init__.py", "db.py", "jobs/__init__.py"])
def test_a_users_package_that_hides_ours_is_named(tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("raise SystemExit('the wrong package')")
    search_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    refused = subprocess.run(
        [COMMAND, "--help"], env=os.environ | {"PYTHONPATH": search_path}, capture_output=True, text=True
    )
    assert refused.returncode == 2
    assert refused.stderr.startswith(f"Error: {tmp_path / own} hides dflboard's own")
    assert subprocess.run([COMMAND, "--help"], cwd=tmp_path, capture_output=True).returncode == 0
