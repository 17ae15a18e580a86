import threading

import numpy as np
import pytest

from core.activity import Watch
from core.problems.batch import Decisions, Parameters
from core.problems.cores import Cores
from core.problems.problem import LinearProblem

BATCH = Parameters(np.arange(0, 13, 2), {"values": np.arange(12.0)})


class Echo(LinearProblem):
    maximise = True

    def __init__(self, thread_safe):
        self.thread_safe, self.calls = thread_safe, []

    def solve(self, parameters):
        sum(range(20_000))
        self.calls.append(len(parameters))
        return Decisions.optimal(parameters["values"], parameters.offsets)


@pytest.mark.parametrize(
    ("available", "thread_safe", "least_seconds", "calls"),
    [(3, True, 1e-12, [2, 2, 2]), (1, True, 1e-12, [6]), (3, False, 1e-12, [6]), (3, True, 60, [6])],
)
def test_a_batch_is_shared_only_where_that_is_allowed_and_pays(available, thread_safe, least_seconds, calls):
    problem, cores = Echo(thread_safe), Cores(least_seconds)
    cores.available = lambda: available
    cores.solve(problem, BATCH)
    problem.calls.clear()
    decisions = cores.solve(problem, BATCH)
    assert problem.calls == calls
    assert decisions.values.tolist() == list(range(12))
    assert decisions.offsets.tolist() == BATCH.offsets.tolist()


def test_slow_solves_are_taken_up_by_each_idle_core():
    problem, cores, together = Echo(thread_safe=True), Cores(), threading.Barrier(3, timeout=60)
    cores.available, solve = lambda: 3, problem.solve
    problem.solve = lambda parameters: (together.wait(), solve(parameters))[1]
    assert cores.solve(problem, BATCH.take([0, 1, 2])).values.tolist() == list(range(6))


def test_a_batch_whose_instances_depend_on_each_other_is_never_cut():
    problem = Echo(thread_safe=False)
    problem.ideal = 0.0
    with Watch(lambda line: None).watching("deciding"):
        Cores().solve(problem, BATCH)
    assert problem.calls == [6]
