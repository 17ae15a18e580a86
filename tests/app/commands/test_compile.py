import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from db.home import open_home
from db.queue import waiting_templates
from jobs.background import compile_for, compiling
from tests.db.cases import drain, submit_offers
from tests.jobs.waiting import COMMAND, until


def test_the_server_compiles_at_the_lowest_priority_and_stops_when_it_ends(tmp_path):
    open_home(tmp_path).close()
    before = set(psutil.Process().children())
    with compiling(tmp_path):
        (child,) = set(psutil.Process().children()) - before
        assert until(lambda: child.nice() == getattr(psutil, "IDLE_PRIORITY_CLASS", 19), 30)
    assert not child.is_running()


def test_the_solver_of_a_study_that_begins_to_wait_is_compiled_next(tmp_path, monkeypatch):
    from core.runs import compiling

    solved = []
    monkeypatch.setattr(
        compiling, "solve_a_little", lambda tables, _: solved.append(tables["problem"]["template"])
    )
    with closing(open_home(tmp_path)) as home:
        usual = list(compile_for(home))
        steps = compile_for(home)
        taken = [next(steps), next(steps)]
        submit_offers(home)
        assert waiting_templates(home) == {"top_k"}
        solved.clear()
        taken += steps
        drain(home)
        assert waiting_templates(home) == set()
    assert solved[1] == "top_k"
    assert taken != usual
    assert sorted(taken) == sorted(usual)


def test_it_solves_a_little_of_every_template(dflboard, monkeypatch):
    from core.problems.registry import TEMPLATES
    from core.runs import compiling

    solve, solved = compiling.solve_a_little, set()

    def noting(tables, contents):
        solved.add(tables["problem"]["template"])
        solve(tables, contents)

    monkeypatch.setattr(compiling, "solve_a_little", noting)
    assert dflboard("compile").status == 0
    assert set(TEMPLATES) - solved == {"dispatch"}  # which has the kernel of `assignment`


@pytest.mark.slow
def test_afterwards_an_example_compiles_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(kernels := tmp_path / "kernels"))
    subprocess.run([sys.executable, "-m", "dflboard", "compile"], check=True)
    compiled = set(kernels.rglob("*.nbc"))
    for name in ("restaurant", "outreach", "knapsack"):
        subprocess.run([COMMAND, "example", name, tmp_path / name], check=True)
        subprocess.run(
            [COMMAND, "run", tmp_path / name / "study.toml", "--home", tmp_path / "home"], check=True
        )
    assert compiled
    assert set(kernels.rglob("*.nbc")) == compiled
