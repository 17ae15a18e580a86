"""Solving a batch in pieces, which show its progress and are shared among the cores that no other run is using.

A decision depends on its instance alone, so the result is the same however the batch is cut.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Lock
from time import perf_counter, thread_time

from core.activity import Count, is_watched
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem

PIECE_SECONDS = 0.25


class Cores:
    def __init__(self, least_seconds: float = 1e-3) -> None:
        """Start with one core available. A thread is used only for at least `least_seconds` of expected work."""
        self._least_seconds = least_seconds
        self.available: Callable[[], int] = lambda: 1  # in a worker, it changes as other runs start and end
        self._threads = ThreadPoolExecutor(256, "solve")  # each starts when it is first needed

    def solve(self, problem: Problem, parameters: Parameters) -> Decisions:
        """Return `problem.solve(parameters)`, with the batch split among threads on the idle cores.

        The problem's pace so far sets how many are worthwhile. A problem that is not `thread_safe` gets one.
        """
        cores = self.available() if problem.thread_safe else 1
        if (cores == 1 and not is_watched()) or problem.ideal is not None or not len(parameters):
            return problem.solve(parameters)
        expected = problem.pace.seconds_per_item * int(parameters.offsets[-1])
        threads = int(max(1, min(cores, len(parameters), expected / self._least_seconds)))
        with Count("solve", len(parameters)) as count:
            if threads == 1 and expected <= PIECE_SECONDS:
                return _timed(problem, parameters, count)
            pieces = _Pieces(problem, parameters, count, most=-(-len(parameters) // threads))
            waiting = [self._threads.submit(copy_context().run, pieces.solve) for _ in range(threads - 1)]
            solved = pieces.solve()
            for one in waiting:
                solved |= one.result()
        return Decisions.joined([solved[first] for first in sorted(solved)])


class _Pieces:
    """Hands a batch out to threads, in pieces of about `PIECE_SECONDS` and of at `most` so many instances."""

    def __init__(self, problem: Problem, parameters: Parameters, count: Count, most: int) -> None:
        self._problem, self._parameters, self._count, self._most = problem, parameters, count, most
        self._next, self._lock = 0, Lock()

    def solve(self) -> dict[int, Decisions]:
        """Solve pieces until none is left, and return their decisions by their first instance."""
        solved = {}
        try:
            while piece := self._take():
                instances = self._parameters.take(slice(piece.start, piece.stop))
                solved[piece.start] = _timed(self._problem, instances, self._count)
                with self._lock:
                    self._count.advance(len(piece))
        finally:
            self._most = 0  # after an error, the other threads stop too
        return solved

    def _take(self) -> range:
        total = len(self._parameters)
        each = self._problem.pace.seconds_per_item * int(self._parameters.offsets[-1]) / total
        size = int(min(self._most, max(1, PIECE_SECONDS / (each or 1e-9))))
        with self._lock:
            first, self._next = self._next, min(self._next + size, total)
            return range(first, self._next)


def _timed(problem: Problem, parameters: Parameters, count: Count) -> Decisions:
    # A thread's own time leaves out its waits for the others. A user's solver may do its work in another process.
    clock = thread_time if problem.thread_safe else perf_counter
    count.solving, start = len(parameters), clock()
    decisions = problem.solve(parameters)
    problem.pace.seconds_per_item = (clock() - start) / max(int(parameters.offsets[-1]), 1)
    return decisions


CORES = Cores()
ONE_CORE = Cores()  # for solves whose time is a result
