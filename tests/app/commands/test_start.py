import subprocess
import sys
from importlib.metadata import version


def test_version(dflboard):
    assert dflboard("--version").out == f"dflboard {version('dflboard')}\n"


def test_help_loads_no_engine_and_the_supervisor_no_torch():
    script = """
import sys, app.cli
assert not {"numpy", "pydantic", "sqlalchemy", "streamlit"} & set(sys.modules)
import app.report, app.commands.training, db.submitting
assert not {"torch", "alembic", "distributed"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
