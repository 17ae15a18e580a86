"""Workers on a Dask cluster that shares no disk with the server."""

import logging
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from typing import Any

from distributed import Client, Future, KilledWorker

from core.errors import InputError
from core.version import __version__
from db.uploads import Uploads
from jobs.messages import TICK, Abandoned, Ending, Failed, Job, Lost, OnProgress, ProgressUpdate
from jobs.relay import relay
from jobs.runner import CACHED_STUDIES

CONNECT_SECONDS = 10
SEND_SECONDS = 600
log = logging.getLogger(__name__)


class ClusterPool:
    """The workers of a Dask cluster, one per thread. Each task is pinned to its worker, so Dask never retries it."""

    def __init__(self, address: str, max_workers: int | None) -> None:
        self.topic = f"dflboard-{uuid.uuid4().hex}"
        self.updates: dict[str, ProgressUpdate | None] = {}  # the latest of each running task, by its key
        self._address, self._max_workers = address, max_workers
        self._empty = False
        self.client = self._connect()

    def places(self) -> Sequence[tuple[str, int]]:
        if self.client.status == "closed":
            self.client = self._connect()
        threads = self.threads()
        if not threads and not self._empty:
            log.warning("The cluster at %s offers no workers. Runs wait until it does.", self._address)
        self._empty = not threads
        places = [(address, thread) for address, count in threads.items() for thread in range(count)]
        places.sort(key=lambda place: place[::-1])  # use every machine before any second thread
        return places[: self._max_workers]

    def threads(self) -> dict[str, int]:
        """Return each Dask worker's number of threads, by its address. Empty while the scheduler is out of reach."""
        if self.client.status == "running":
            with suppress(OSError):
                return self.client.nthreads(callback_timeout=CONNECT_SECONDS)
        return {}

    def worker(self, place: tuple[str, int]) -> "ClusterWorker":
        return ClusterWorker(self, place[0])

    def close(self) -> None:
        with suppress(OSError):
            self.client.close(timeout=CONNECT_SECONDS)

    def _connect(self) -> Client:
        try:
            client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False, name="dflboard")
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"The Dask scheduler at '{self._address}' cannot be reached: {str(error).rstrip('.')}. "
                "Check that it runs, and that its address looks like tcp://host:8786 or tls://host:8786.",
                code="unavailable",
            ) from None
        client.subscribe_topic(self.topic, self._receive_update)
        return client

    def _receive_update(self, event: tuple[float, dict[str, Any]]) -> None:
        message = event[1]
        if message["key"] in self.updates:
            self.updates[message["key"]] = ProgressUpdate(**message["update"])


class ClusterWorker:
    def __init__(self, pool: ClusterPool, address: str) -> None:
        self._pool, self._address = pool, address
        self._sent: dict[tuple[str, ...], list[Future]] = {}  # uploads held in that Dask worker's memory

    def run(self, job: Job, on_progress: OnProgress) -> Ending:
        key = f"dflboard-{uuid.uuid4().hex}"
        self._pool.updates[key] = None
        try:
            ending = self._wait_for(self._submit(job, key), on_progress)
        except (OSError, CancelledError, KilledWorker):
            ending = Lost("the connection to its Dask worker was lost")
        finally:
            del self._pool.updates[key]
        if isinstance(ending, Lost):
            self.close()
        return ending

    def close(self) -> None:
        self._sent.clear()

    def _submit(self, job: Job, key: str) -> Future:
        arguments = replace(job, folder=None), self._uploads(job), __version__, self._pool.topic
        return self._pool.client.submit(relay, *arguments, key=key, workers=[self._address], retries=0)

    def _uploads(self, job: Job) -> list[Future]:
        sent = self._sent.pop(job.uploads, None)
        if sent is None or any(future.status != "finished" for future in sent):
            while len(self._sent) >= CACHED_STUDIES:
                del self._sent[next(iter(self._sent))]
            sent = self._pool.client.scatter(
                [Uploads(job.folder).read(name) for name in job.uploads],
                workers=[self._address],
                direct=False,  # the server may be able to reach the scheduler alone
                hash=False,
                timeout=CONNECT_SECONDS,
            )
        self._sent[job.uploads] = sent
        return sent

    def _wait_for(self, task: Future, on_progress: OnProgress) -> Ending:
        key, checked_at = str(task.key), time.monotonic()
        try:
            while True:
                with suppress(TimeoutError):
                    error = task.exception(timeout=TICK)
                    if error is None or isinstance(error, CancelledError | KilledWorker):
                        return task.result(timeout=SEND_SECONDS)
                    return Failed(
                        f"The cluster could not start the run ({type(error).__name__}: {error}). "
                        "Check that dflboard is installed on its scheduler and on its workers."
                    )
                update, self._pool.updates[key] = self._pool.updates[key], None
                if not on_progress(update):
                    return Abandoned()
                if time.monotonic() - checked_at > 1:
                    if self._address not in self._pool.threads():
                        return Lost("its Dask worker left the cluster")
                    checked_at = time.monotonic()
        finally:
            task.release()
