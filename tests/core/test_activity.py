from itertools import groupby

import numpy as np
import pandas as pd
import pytest

import dflboard
from core import activity
from core.activity import Count, Watch, counting, time_left
from core.problems import cores
from core.problems.top_k.problem import TopKProblem
from core.runs import progress_line


class Clock:
    """Time that passes only when it is told to. The watch is read at each second."""

    def __init__(self):
        self.now, self.lines = 0.0, []
        self.watch = Watch(lambda line: self.lines.append((self.now, line)))

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            self.watch.show()
        return self.lines[-1][1]


@pytest.fixture
def clock(monkeypatch):
    made = []
    for module, name in ((activity, "monotonic"), (cores, "thread_time")):
        monkeypatch.setattr(module, name, lambda: made[0].now if made else 0.0)
    monkeypatch.setattr(activity, "BEAT_SECONDS", 1e6)
    made.append(Clock())
    with made[0].watch.watching("reading"):
        yield made[0]


def test_work_that_counts_nothing_tells_how_long_it_has_taken(clock):
    assert [clock.wait(1), clock.wait(6)] == ["reading", "reading, still working after 7 s"]


def test_a_stage_tells_its_time_left_from_its_pace(clock):
    clock.watch.at("training", 0.0)
    clock.wait(30)
    clock.watch.at("training", 0.2, may_end_early=True)
    assert clock.wait(1) == "training, 20%, at most 2 min left"
    clock.watch.at("deciding", 0.1)
    assert clock.wait(1) == "deciding, 10%"


def test_a_slow_solve_is_named_with_the_time_left_of_its_loop(clock):
    with Count("random draw", 10):
        for number in counting(range(4), "solve", 4, solving=1):
            line = clock.wait(10)
            if number == 1:
                break
    assert (
        line
        == "reading, random draw 1 of 10, solve 2 of 4, one solve has taken 10 s, about 20 s left until solve 4"
    )
    assert clock.wait(1) == "reading"


def test_an_estimate_is_rounded():
    assert list(map(time_left, (6, 43, 58, 1000, 9000))) == [
        f"{amount} left" for amount in ("5 s", "45 s", "1 min", "17 min", "2.5 h")
    ]


@pytest.mark.parametrize(
    "method", ["pfl", {"name": "spo+", "epochs": 2}, {"name": "lodl", "samples": 4, "epochs": 1}]
)
def test_a_study_whose_solves_take_a_second_counts_every_one(clock, monkeypatch, method):
    solve = TopKProblem.solve
    monkeypatch.setattr(
        TopKProblem, "solve", lambda self, batch: (clock.wait(len(batch)), solve(self, batch))[1]
    )
    monkeypatch.setattr(progress_line, "Watch", lambda show: clock.watch)
    inputs = np.random.default_rng(0).normal(size=(60, 3))
    study = {"problem": {"template": "top_k", "k": 1}, "methods": [method], "seeds": 1}
    dflboard.run_study(study, features=inputs, targets=pd.DataFrame(inputs**3), progress=False)
    lines = [line for _, line in clock.lines]
    assert len(lines) > 11 * 6  # the best and the random decisions of the test part alone
    assert not any("still working" in line or "taken" in line for line in lines)
    assert max(len(list(same)) for _, same in groupby(lines)) <= 2
    assert any(line.endswith("left until random draw 10") for line in lines)
