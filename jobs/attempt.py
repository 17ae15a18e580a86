"""One attempt at a run: send it to a worker, follow its progress, and store how it ended."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from db import queue
from db.errors import StorageError
from db.home import Home
from db.queue import Claim
from db.runs import read_policy
from jobs.messages import Ending, Failed, Finished, Handover, Job, Lost, ProgressUpdate, Worker
from jobs.runner import failure_reason

WRITE_SECONDS = 1.0  # the least time between two writes of a run's progress
log = logging.getLogger(__name__)


class Attempt:
    def __init__(
        self, home: Home, claim: Claim, stopping: Event, report_error: Callable[[str], None]
    ) -> None:
        self._home, self._claim, self._stopping, self._report_error = home, claim, stopping, report_error
        self._update: ProgressUpdate | None = None
        self._written_at = 0.0

    def run(self, worker: Worker, handover: Handover | None = None) -> None:
        try:
            self._record(worker.run(self._job(handover), self._on_progress))
        except Exception as error:  # such as a full disk, which may still have room for the reason
            self._record_when_possible(Failed(failure_reason(error)))

    def _job(self, handover: Handover | None) -> Job:
        claim = self._claim
        definition, uploads = queue.study_of(self._home, claim)
        return Job(
            definition=definition,
            label=claim.label,
            seed=claim.seed,
            setting=claim.setting,
            refit=read_policy(self._home, claim.refit_of) if claim.refit_of else None,
            uploads=uploads,
            folder=self._home.store.uploads,
            limits={name: value for name, value in os.environ.items() if name.startswith("DFLBOARD_MAX_")},
            handover=handover,
        )

    def _on_progress(self, update: ProgressUpdate | None) -> bool:
        self._update = update or self._update
        if self._update and time.monotonic() - self._written_at >= WRITE_SECONDS:
            with suppress(StorageError):  # there may be room again by the time there is a result
                queue.note_progress(
                    self._home, self._claim, self._update.line, self._update.done, self._update.curve
                )
            self._update, self._written_at = None, time.monotonic()
        return not self._stopping.is_set() and queue.is_current(self._home, self._claim)

    def _record(self, ending: Ending) -> None:
        if isinstance(ending, Finished):
            queue.finish(self._home, self._claim, ending.results, ending.policy, ending.diagnostics)
        elif isinstance(ending, Failed):
            queue.fail(self._home, self._claim, ending.reason)
        elif isinstance(ending, Lost) and not self._stopping.is_set():
            log.warning("Run %d was interrupted, because %s.", self._claim.id, ending.cause)
            queue.lose(self._home, self._claim, ending.cause)
        else:
            queue.release(self._home, self._claim)

    def _record_when_possible(self, ending: Failed) -> None:
        """Store a run's failure, trying again until the database can be written or the supervisor stops.

        In the latter case the run stays as running, and the next supervisor queues it again.
        """
        while True:
            try:
                return self._record(ending)
            except StorageError as error:
                self._report_error(str(error))
            if self._stopping.wait(WRITE_SECONDS):
                return None
