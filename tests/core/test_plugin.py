"""The package in the docs, really installed. Entry points are read once, so each check gets a new process."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dflboard

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "docs" / "example_plugin"
FORM = r"""
from streamlit.testing.v1 import AppTest

page = AppTest.from_string("from app.pages.new import show; show()", default_timeout=120).run()
rows = "".join(f"{day},{job},{day * job % 7},{day * job % 5},2\n" for day in range(30) for job in range(4))
page.file_uploader[0].set_value(("jobs.csv", f"day,job,size,pay,hours\n{rows}".encode(), "text/csv")).run()
next(box for box in page.selectbox if box.label == "What kind of decision is it?").set_value("workload").run()
next(way for way in page.segmented_control if way.label == "Methods").set_value("Choose the methods").run()
assert not page.exception, page.exception
for widget in (*page.selectbox, *page.multiselect):
    print(widget.label, *widget.options, sep="\n")
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python with the package installed in a folder of its own, and returns what it prints."""
    folder = tmp_path_factory.mktemp("plugin")
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "DFLBOARD_HOME": str(folder / "home")}

    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    source = shutil.copytree(PACKAGE, folder / "source")  # a build leaves files beside the source
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"
    run("-m", "pip", "install", *offline, "--target", folder / "site", source)
    return run


@pytest.mark.parametrize("module", ["workload", "ridge"])
def test_each_example_is_short_and_needs_only_public_names(module):
    source = (PACKAGE / "dflboard_example" / f"{module}.py").read_text()
    ((place, names),) = re.findall(r"(?:from|import) ((?:core|dflboard)\S*)(?: import (.*))?", source)
    assert len(source.splitlines()) < 60
    assert place == "dflboard"
    assert set(names.split(", ")) <= set(dflboard.__all__)


def test_the_form_offers_both(python):
    offered = python("-c", FORM)
    assert "Share out working hours" in offered
    assert "Hours" in offered
    assert "Cautious straight line (ridge)" in offered
