"""Worker processes on this machine: starting them, and enforcing their limits of time and memory."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO

import psutil

from core.options import limits
from jobs.environment import ONE_THREAD
from jobs.machine import MB, Machine
from jobs.messages import (
    TICK,
    Abandoned,
    CoreShare,
    Ending,
    Failed,
    Finished,
    Handover,
    Job,
    Lost,
    OnProgress,
    ProgressUpdate,
)
from jobs.pipes import Sender, received
from jobs.runner import OUT_OF_MEMORY

START_SECONDS = 600  # the least that a worker is given for its imports and for reading the files
EXIT_SECONDS = 2


class LocalPool:
    def __init__(self, workers: int | None) -> None:
        self._places = range(workers or Machine().workers())
        self._workers: list[LocalWorker] = []
        self._cores = min(len(self._places), Machine().cores())

    def places(self) -> Sequence[int]:
        return self._places

    def worker(self, place: int) -> "LocalWorker":
        self._workers.append(worker := LocalWorker(self.core_share))
        return worker

    def core_share(self) -> int:
        """Return how many cores each busy worker may use: an equal share of the pool's, and at least 1."""
        return max(1, self._cores // max(1, sum(worker.busy for worker in self._workers)))

    def close(self) -> None:
        """There is nothing to close: the supervisor closes each worker itself."""


class LocalWorker:
    """Runs jobs one at a time in a child process, which is started on demand and reused.

    On Linux, the child is killed when the thread that started it ends.
    """

    def __init__(self, core_share: Callable[[], int] = lambda: 1) -> None:
        self._core_share = core_share
        self._child: _WorkerProcess | None = None
        self._machine = Machine()
        self._memory = self._machine.run_memory()

    @property
    def busy(self) -> bool:
        return (child := self._child) is not None and child.busy

    def run(self, job: Job, on_progress: OnProgress) -> Ending:
        if self._child is None or self._child.process.poll() is not None:
            self.close()
            try:
                self._child = _WorkerProcess(job.handover)
            except OSError as error:
                return Lost(f"its worker could not be started ({error.strerror})")
        try:
            self._child.send(job)
            ending = self._wait_for(self._child, on_progress)
        except BaseException:
            self.close()
            raise
        if self._child.busy or ending == Failed(OUT_OF_MEMORY):
            self.close()
        return ending

    def close(self) -> None:
        if self._child:
            self._child.kill()
        self._child = None

    def _wait_for(self, child: "_WorkerProcess", on_progress: OnProgress) -> Ending:
        allowed, begun = limits.RUN_SECONDS.value, False
        deadline = time.monotonic() + max(allowed, START_SECONDS)
        memory_kills = self._machine.memory_kills()
        while True:
            child.allow_cores(self._core_share())
            message = child.listen(TICK)
            if isinstance(message, Finished | Failed):
                return message
            if isinstance(message, int):
                return _explain_exit(message, short_of_memory=self._machine.memory_kills() > memory_kills)
            if message and message.has_begun and not begun:
                deadline, begun = time.monotonic() + allowed, True
            if time.monotonic() > deadline:
                return Failed(limits.RUN_SECONDS.refusal("The run"))
            if child.megabytes() > self._memory.value:
                return Failed(self._memory.refusal("The run ran out of memory: it"))
            if not on_progress(message):
                return Abandoned()


class _WorkerProcess:
    def __init__(self, handover: Handover | None) -> None:
        self.busy, self._cores = False, 1
        self.process = subprocess.Popen(
            # -P keeps a user's own core/ or app/ folder from shadowing ours.
            [sys.executable, "-P", "-m", "jobs.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=handover.descriptor if handover else subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,
            # Ctrl-C is for the supervisor, which then stops its workers. Windows ignores the first of these.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self.process.stdin
        assert self.process.stdout
        self._pid, self._input = self.process.pid, self.process.stdin
        self._send = Sender(self._input)
        self._inbox: SimpleQueue[ProgressUpdate | Finished | Failed | None] = SimpleQueue()
        # Windows cannot wait on a pipe with a timeout, so a thread reads it.
        threading.Thread(target=self._receive, args=(self.process.stdout,), daemon=True).start()

    def send(self, job: Job) -> None:
        self.busy = True
        with suppress(OSError):  # the process has died, which `listen` will report
            self._send(job)

    def allow_cores(self, count: int) -> None:
        if count != self._cores:
            self._cores = count
            with suppress(OSError):
                self._send(CoreShare(count))

    def listen(self, seconds: float) -> ProgressUpdate | Finished | Failed | int | None:
        """Wait up to `seconds` for the job to end or the process to exit, and return the ending or the exit status.

        If neither happens, return the latest report of progress, if any.
        """
        latest, until = None, time.monotonic() + seconds
        with suppress(Empty):
            while self.busy and (left := until - time.monotonic()) > 0:
                if (latest := self._inbox.get(timeout=left)) is None:
                    with suppress(subprocess.TimeoutExpired):  # its pipe closes before it has a status
                        self.process.wait(EXIT_SECONDS)
                    return self.kill()
                self.busy = isinstance(latest, ProgressUpdate)
        return latest

    def megabytes(self) -> float:
        with suppress(psutil.Error):
            return psutil.Process(self._pid).memory_info().rss / MB
        return 0.0

    def kill(self) -> int:
        """End the process, unless it has ended, and return its exit status."""
        self.process.kill()
        with suppress(OSError):  # closing tries again to write what a dead process did not take
            self._input.close()
        return self.process.wait()

    def _receive(self, output: IO[bytes]) -> None:
        """Put the process's messages into the inbox, and then None once it has gone."""
        try:
            messages = received(output)
            # In a virtual environment on Windows, `process` is only a launcher of the real one.
            self._pid = next(messages, self._pid)
            for message in messages:
                self._inbox.put(message)
                del message  # a result is large, and the next message may be minutes away
        finally:
            self._inbox.put(None)


def _explain_exit(status: int, *, short_of_memory: bool) -> Failed | Lost:
    if status >= 0:
        return Lost(f"its worker exited with status {status}")
    if sys.platform == "linux" and short_of_memory and -status == signal.SIGKILL:
        return Failed(OUT_OF_MEMORY)
    return Lost(f"its worker was ended by signal {-status} ({signal.strsignal(-status)})")
