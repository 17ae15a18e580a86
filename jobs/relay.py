"""The Dask task. It runs on the cluster, where it starts the usual worker process and speaks for it."""

import os
import threading
from dataclasses import asdict, replace
from importlib.metadata import version

from distributed import Status, get_worker

from jobs.local import LocalWorker
from jobs.messages import Ending, Failed, Job, Progressed

_of_thread = threading.local()


def relay(job: Job, uploads: list[bytes], release: str, topic: str) -> Ending:
    if release != (installed := version("dflboard")):
        return Failed(
            f"The cluster has dflboard {installed} and the server {release}. Install the same on both."
        )
    host = get_worker()
    key = host.get_current_task()

    def watch(news: Progressed | None) -> bool:
        if news:
            host.log_event(topic, {"key": key, "news": asdict(news)})
        # Dask cannot stop a task, but it marks one that nobody waits for any more. Unlike an event
        # that the server would have to set, that also tells of a server that died.
        task = host.state.tasks.get(key)
        closing = host.status in (Status.closing, Status.closed)  # as when the scheduler has died
        return task is not None and task.state == "executing" and not closing

    os.environ.update(job.limits)
    if not hasattr(_of_thread, "worker"):
        _of_thread.worker = LocalWorker()
    return _of_thread.worker.run(replace(job, contents=dict(zip(job.uploads, uploads, strict=True))), watch)
