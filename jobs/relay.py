"""The Dask task. On the cluster, it starts the usual worker process and forwards its progress and result."""

import os
import threading
from dataclasses import asdict, replace

from distributed import Status, get_worker

from core.version import __version__
from jobs.local import LocalWorker
from jobs.messages import Ending, Failed, Job, ProgressUpdate

_thread_local = threading.local()


def relay(job: Job, uploads: list[bytes], release: str, topic: str) -> Ending:
    if release != __version__:
        return Failed(
            f"The cluster has dflboard {__version__} and the server {release}. Install the same on both."
        )
    host = get_worker()
    key = host.get_current_task()

    def on_progress(update: ProgressUpdate | None) -> bool:
        if update:
            host.log_event(topic, {"key": key, "update": asdict(update)})
        # Dask cannot stop a task, but it changes the state of one that no client waits for any more.
        # Checking the state catches both a cancelled run and a server that has died.
        task = host.state.tasks.get(key)
        closing = host.status in (Status.closing, Status.closed)  # as when the scheduler has died
        return task is not None and task.state == "executing" and not closing

    os.environ.update(job.limits)
    if not hasattr(_thread_local, "worker"):
        _thread_local.worker = LocalWorker()
    contents = dict(zip(job.uploads, uploads, strict=True))
    return _thread_local.worker.run(replace(job, contents=contents), on_progress)
