import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest

from app.reproduction import Reproduction
from core.suites.schema import parse_suite
from db.home import open_home
from db.runs import cancel, list_runs
from db.studies import list_studies
from tests.core.papers import tiny


@pytest.fixture
def home(tmp_path):
    with closing(open_home(tmp_path / "home")) as opened:
        yield opened


def finished(home):
    studies = list_studies(home, collection="tiny")
    return {run.id: run for study in studies for run in list_runs(home, study.id, status="done")}


@pytest.mark.slow
def test_killed_and_started_again_it_repeats_no_finished_run(home, tmp_path, pytestconfig):
    tiny.install(tmp_path)
    path = os.pathsep.join(map(str, (tmp_path, pytestconfig.rootpath)))
    command = [sys.executable, "-c", "from app.cli import main; main()", "reproduce", "tiny"]
    command += ["--home", str(home.folder), "--workers", "1"]
    options = {"env": os.environ | {"PYTHONPATH": path}, "text": True}

    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as first:
        while len(finished(home)) < 2 and first.poll() is None:
            time.sleep(0.01)
        first.kill()
        assert re.search(r"about 3.0 min.*36 of 36 runs to do", first.stderr.read(), re.DOTALL)
    before = finished(home)
    assert 2 <= len(before) < 36

    second = subprocess.run([*command, "--json"], capture_output=True, check=True, **options)
    after = finished(home)
    assert f"{36 - len(before)} of 36 runs to do" in second.stderr
    assert len(after) == 36
    assert {run: after[run] for run in before} == before  # their start and end times among the rest
    report = json.loads(second.stdout)
    ran, missing = report["cells"]
    assert report["paper"] == "tiny"
    assert (ran["label"], ran["runs"], ran["published"]) == ("pfl", 36, -0.953)
    assert ran["value"] < 0 < ran["sd"]
    assert (missing["value"], missing["published"]) == (None, 0.828)

    third = subprocess.run(command, capture_output=True, check=True, **options)
    assert finished(home) == after
    rows = [line.split() for line in third.stdout.splitlines()]
    assert ["pfl", f"{ran['value']:.3f}", "±", f"{ran['sd']:.3f}", "-0.953"] in rows
    assert ["dfl", "not", "run", "0.828"] in rows


def test_queueing_again_adds_no_study_and_brings_back_cancelled_runs(home):
    reproduction = Reproduction(home, tiny.PAPER, quick=True)
    assert (reproduction.studies(), reproduction.expected_seconds(workers=1)) == ([], 180)
    assert cancel(home, reproduction.queue().studies[0]) == 1
    reproduction.queue()
    assert [(study.id, study.counts.queued) for study in reproduction.studies()] == [(1, 1), (2, 1), (3, 1)]


def test_a_study_of_the_same_name_on_other_data_does_not_count(home):
    Reproduction(home, tiny.PAPER, quick=True).queue()
    problems = [
        {"example": "cubic", "set": {"train": 20, "test": 30 if n == 1 else 20, "seed": n}} for n in range(3)
    ]
    changed = parse_suite({"name": "Tiny", "methods": ["pfl"], "problems": problems})
    reproduction = Reproduction(home, replace(tiny.PAPER, suite=lambda quick: changed), quick=True)
    assert reproduction.queue().studies == [1, 4, 3]
    assert [study.id for study in reproduction.studies()] == [1, 4, 3]


def test_an_unknown_paper_is_refused(dflboard, tmp_path):
    ending = dflboard("reproduce", "lodle", "--home", tmp_path / "new")
    assert (ending.status, ending.out) == (2, "")
    assert "Did you mean 'lodl'?" in ending.err
    assert not (tmp_path / "new").exists()
