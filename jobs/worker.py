"""The worker process: its standard input is a two-way socket, which brings jobs and takes their results."""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, SimpleQueue

from jobs.environment import importing_without_gc, release_memory
from jobs.messages import CoreShare, Job
from jobs.runner import Runner

IDLE_SECONDS = 600  # after which an idle worker exits, to free its memory
_PR_SET_PDEATHSIG = 1


def main() -> None:
    os.nice(10)  # pages go first, and training still gets a tenth of a core that it has to share
    if sys.platform == "linux":
        # A native solve can hold the GIL for hours, so ask Linux to kill this process when its parent dies.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):  # when memory runs out, the kernel should pick a worker and not the server
            Path("/proc/self/oom_score_adj").write_text("1000")

    supervisor = Connection(sys.stdin.fileno())
    jobs: SimpleQueue[Job] = SimpleQueue()
    runner = Runner(supervisor.send)
    threading.Thread(target=_receive, args=(supervisor, jobs, runner), daemon=True).start()
    # If an import fails, the runner will meet the same error and report it as the run's.
    with importing_without_gc(), suppress(Exception):
        import numba  # noqa: F401

        import core.runs.train  # noqa: F401
    with suppress(Empty):
        while True:
            supervisor.send(runner.run(job := jobs.get(timeout=IDLE_SECONDS)))
            if job.handover:  # a large study, whose other workers may still need the room
                release_memory()
    os._exit(0)


def _receive(supervisor: Connection, jobs: SimpleQueue[Job], runner: Runner) -> None:
    """Read the supervisor's messages, in a thread of its own so as to notice its death during a job too."""
    try:
        while True:
            if isinstance(message := supervisor.recv(), CoreShare):
                runner.cores = message.count
            else:
                jobs.put(message)
    finally:
        os._exit(0)  # the supervisor has gone


if __name__ == "__main__":
    main()
