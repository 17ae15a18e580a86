"""The thread that hands queued runs to workers, in whichever command holds the home folder's lock."""

import logging
import threading
from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from filelock import FileLock, Timeout

from core.errors import InputError
from core.options import limits
from db import queue
from db.errors import storage_errors
from db.home import Home
from jobs.attempt import Attempt
from jobs.local import LocalPool
from jobs.machine import Machine
from jobs.messages import TICK, Handover, Pool, Worker

log = logging.getLogger(__name__)


class Supervisor:
    """Trains whatever is queued for the length of a `with` block.

    Only one supervisor per home folder trains at a time. Any other waits for the lock and then takes over.
    """

    def __init__(self, home: Home, workers: int | None = None, scheduler: str | None = None) -> None:
        for limit in (limits.RUN_SECONDS, Machine().run_memory()):
            limit.check(0, "")  # a mistyped setting should stop the command, not fail every run
        self.blocking_error: str | None = None  # why nothing can be trained just now, such as a full disk
        self.waiting_for_lock = False
        self.handover: Handover | None = None  # may be set before the `with` block
        self._home = home
        self._pool = _pool(workers, scheduler)
        self._slots: dict[Hashable, _Slot] = {}
        self._lane = -1
        self._stopping, self._wake = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._loop, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Kill the workers and queue their runs again."""
        self._stopping.set()
        self._wake.set()
        self._thread.join()

    def _loop(self) -> None:
        lock = FileLock(self._home.folder / "supervisor.lock")
        has_lock = False
        try:
            while not self._stopping.is_set():
                self._wake.clear()
                try:
                    has_lock = has_lock or self._acquire_lock(lock)
                    if has_lock:
                        self._dispatch()
                except InputError as error:
                    self._report_error(str(error))
                except Exception as error:  # keep running, and do not log its text, which may quote the data
                    self._report_error(f"The supervisor met an unexpected {type(error).__name__}.")
                self._wake.wait(TICK)
        finally:
            for slot in self._slots.values():
                slot.close()
            self._pool.close()
            lock.release(force=True)

    def _acquire_lock(self, lock: FileLock) -> bool:
        with storage_errors(self._home.folder):
            try:
                lock.acquire(blocking=False)
            except Timeout:
                self.waiting_for_lock = True
                return False
        self.waiting_for_lock = False
        queue.recover(self._home)
        return True

    def _dispatch(self) -> None:
        if not queue.has_queued(self._home):
            return
        places = self._pool.places()
        for place in [place for place, slot in self._slots.items() if slot.free and place not in places]:
            self._slots.pop(place).close()
        # The order is always the same, so that a warm worker is used before a new one starts.
        for place in places:
            if place not in self._slots:
                self._slots[place] = _Slot(self._pool.worker(place))
            if self._slots[place].free and not self._stopping.is_set():
                if (claim := queue.claim_next(self._home, self._lane)) is None:
                    return
                self._lane, self.blocking_error = claim.lane, None
                attempt = Attempt(self._home, claim, self._stopping, self._report_error)
                self._slots[place].start(attempt, self.handover, self._wake)

    def _report_error(self, message: str) -> None:
        if message != self.blocking_error:
            log.error("%s", message)
        self.blocking_error = message


class _Slot:
    """A worker and the thread that drives it. The thread never changes, since the worker's process ends with it."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="slot")
        self._attempt: Future[None] | None = None

    @property
    def free(self) -> bool:
        return self._attempt is None or self._attempt.done()

    def start(self, attempt: Attempt, handover: Handover | None, ended: threading.Event) -> None:
        self._attempt = self._thread.submit(attempt.run, self._worker, handover)
        self._attempt.add_done_callback(lambda _: ended.set())

    def close(self) -> None:
        self._thread.shutdown()
        self._worker.close()


def _pool(workers: int | None, scheduler: str | None) -> Pool:
    if not scheduler:
        return LocalPool(workers)
    try:
        from jobs.cluster import ClusterPool
    except ModuleNotFoundError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'dflboard[cluster]'", code="unavailable"
        ) from None
    return ClusterPool(scheduler, workers)
