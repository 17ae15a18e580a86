"""The worker process. Its standard input brings jobs, and its standard output takes its id and then their results.

In place of standard error it may be given the file of a study that is handed over.
"""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

from jobs.environment import importing_without_gc, lower_priority, release_memory
from jobs.messages import CoreShare, Job
from jobs.pipes import Sender, received, take_standard_streams
from jobs.runner import Reporter, Runner

IDLE_SECONDS = 600  # after which an idle worker exits, to free its memory
_PR_SET_PDEATHSIG = 1


def main() -> None:
    inward, outward, shared = take_standard_streams()
    lower_priority()
    if sys.platform == "linux":
        # A native solve can hold the GIL for hours, so ask Linux to kill this process when its parent dies.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):  # when memory runs out, the kernel should pick a worker and not the server
            Path("/proc/self/oom_score_adj").write_text("1000")

    send = Sender(os.fdopen(outward, "wb"))
    send(os.getpid())
    jobs: SimpleQueue[Job] = SimpleQueue()
    runner = Runner(send)
    threading.Thread(target=_receive, args=(inward, shared, jobs, runner), daemon=True).start()
    # If an import fails, the runner will meet the same error and report it as the run's.
    with Reporter(send).watch.watching("starting a worker"), importing_without_gc(), suppress(Exception):
        import numba  # noqa: F401

        import core.runs.train  # noqa: F401
    with suppress(Empty):
        while True:
            send(runner.run(job := jobs.get(timeout=IDLE_SECONDS)))
            if job.handover:  # a large study, whose other workers may still need the room
                release_memory()
    os._exit(0)


def _receive(inward: int, shared: int, jobs: SimpleQueue[Job], runner: Runner) -> None:
    """Read the supervisor's messages, in a thread of its own so as to notice its death during a job too."""
    try:
        for message in received(os.fdopen(inward, "rb")):
            if isinstance(message, CoreShare):
                runner.cores = message.count
            elif message.handover:
                jobs.put(replace(message, handover=replace(message.handover, descriptor=shared)))
            else:
                jobs.put(message)
    finally:
        os._exit(0)  # the supervisor has gone


if __name__ == "__main__":
    main()
