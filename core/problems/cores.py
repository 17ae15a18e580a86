"""Sharing one batch's solves among the cores that no other run is using.

A decision depends on its instance alone, so the result is the same however the batch is cut.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from time import thread_time

from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem


class Cores:
    def __init__(self, least_seconds: float = 1e-3) -> None:
        """Start with one core available. A thread is used only for at least `least_seconds` of expected work."""
        self._least_seconds = least_seconds
        self.available: Callable[[], int] = lambda: 1  # in a worker, it changes as other runs start and end
        self._threads = ThreadPoolExecutor(256, "solve")  # each starts when it is first needed
        self._seconds_per_item: dict[type, float] = {}

    def solve(self, problem: Problem, parameters: Parameters) -> Decisions:
        """Return `problem.solve(parameters)`, with the batch split among threads on the idle cores.

        The time of the previous batch sets how many are worthwhile. A problem that is not `thread_safe` gets
        one.
        """
        if self.available() == 1 or not problem.thread_safe:
            return problem.solve(parameters)
        expected = self._seconds_per_item.get(type(problem), 0.0) * parameters.offsets[-1]
        own, *others = parameters.split(min(self.available(), int(expected / self._least_seconds)))
        waiting = [self._threads.submit(copy_context().run, problem.solve, part) for part in others]
        start = thread_time()
        decisions = problem.solve(own)
        self._seconds_per_item[type(problem)] = (thread_time() - start) / own.offsets[-1]
        return Decisions.joined([decisions, *(one.result() for one in waiting)])


CORES = Cores()
