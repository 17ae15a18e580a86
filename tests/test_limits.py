"""Each limit at its default, just past its value, through the command and under a cap on memory and time.

The limits on files are tried in tests/core/tables/test_sizes.py, and a run's in tests/jobs/test_supervisor.py.
"""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import tomli_w

from core.options import limits
from core.runs.prepare import prepare
from core.study.file import load_study

ROOT = Path(__file__).parents[1]
LIMITS = {limit.name: limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)}
TRIED_ELSEWHERE = {"UPLOAD_MB", "UNPACKED_MB", "COLUMNS", "RUN_SECONDS"}
TRIED_ELSEWHERE |= {"SOLVER_FREE", "NEIGHBOUR_ROWS", "TOUR_NODES"}

# One process for all the studies, since starting it costs more than the refusals do.
CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_000 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from app.cli import invoke

endings = {}
for study in sys.argv[2:]:
    with contextlib.redirect_stderr(io.StringIO()) as message:
        try:
            invoke(["run", study, "--home", sys.argv[1]])
        except SystemExit as ending:
            endings[study] = ending.code, message.getvalue()
print(json.dumps(endings))
"""


def _study(rows=200, kinds=3, **changes):
    lines = (f"{row // 4},{row % 4},kind {row % kinds},{row * 7 % 11}" for row in range(rows))
    definition = {
        "name": "At a limit",
        "seeds": 1,
        "data": {"features": "rows.csv", "instance": "week", "item": "shop"},
        "problem": {"template": "top_k", "benefits": "value", "k": 1},
        "methods": [{"name": "pfl"}],
    }
    return definition | changes, "\n".join(["week,shop,kind,value", *lines])


def _categories(count):
    """The input is named, since one with a value for each row is otherwise left out."""
    definition, rows = _study(rows=12_000, kinds=count)
    definition["data"]["inputs"] = ["kind"]
    return definition, rows


def _scenarios(count):
    problem = {"template": "knapsack", "values": 1, "weights": "value", "capacity": 9, "predict": ["weights"]}
    return _study(problem=problem, methods=[{"name": "saa", "scenarios": [1, count]}])


def _runs(count):
    """Three methods share the runs, so that the seeds alone are within the limit."""
    return _study(seeds=count // 3, methods=[{"name": "pfl", "label": label} for label in "abc"])


def _gaps(rows):
    """A few lines of an hourly history that fill to this many rows, or up to nine more."""
    hours = [datetime(1700, 1, 1) + timedelta(hours=hour) for hour in (*range(50), (rows - 1) // 10)]
    lines = (f"{hour},{shop},1" for hour in hours for shop in "abcdefghij")
    data = {"features": "rows.csv", "instance": "hour", "item": "shop", "history": {"missing": "zero"}}
    return _study(data=data)[0], "\n".join(["hour,shop,value", *lines])


CASES = {
    "CATEGORIES": _categories,
    "SCENARIOS": _scenarios,
    "SAMPLES of sfge": lambda count: _study(methods=[{"name": "sfge", "samples": count}]),
    "SAMPLES of lodl": lambda count: _study(methods=[{"name": "lodl", "samples": count}]),
    "QUEUED_RUNS by seeds": lambda count: _study(seeds=count),
    "QUEUED_RUNS by methods": _runs,
    "ROWS of a history": _gaps,
}


def _limit(case):
    return LIMITS[case.split()[0]]


def _written(folder, case, amount):
    definition, rows = CASES[case](amount)
    (folder / "rows.csv").write_text(rows)
    (folder / "study.toml").write_text(tomli_w.dumps(definition))
    return str(folder / "study.toml")


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """The exit status and the message of each case, one past its limit and a thousand times past it."""
    if sys.platform != "linux":
        pytest.skip("caps memory as Linux does")
    amounts = [(case, _limit(case).default + 1) for case in CASES]
    amounts += [(case, _limit(case).default * 1_000) for case in CASES if not case.startswith("ROWS")]
    studies = {key: _written(tmp_path_factory.mktemp("study"), *key) for key in amounts}
    child = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path_factory.mktemp("home"), *studies.values()],
        env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"},  # Arrow's own allocator reserves a gigabyte
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert child.returncode == 0, child.stderr
    found = json.loads(child.stdout)
    return {key: found[study] for key, study in studies.items()}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit_the_command_names_it(endings, case):
    limit = _limit(case)
    for status, message in (ending for (name, _), ending in endings.items() if name == case):
        assert status == 2, message
        assert f"limit of {limit.default:,} {limit.unit}" in message
        assert limit.variable in message


@pytest.mark.parametrize("case", [case for case in CASES if not case.startswith("ROWS")])
def test_the_host_can_raise_a_limit_and_its_value_is_allowed(tmp_path, monkeypatch, case):
    amount = _limit(case).default + 1
    monkeypatch.setenv(_limit(case).variable, str(amount))
    assert prepare(*load_study(Path(_written(tmp_path, case, amount)))).study.runs()


def test_no_limit_is_left_untried():
    assert {_limit(case).name for case in CASES} | TRIED_ELSEWHERE == set(LIMITS)
