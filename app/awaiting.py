"""Finishes a plan's retraining in the background, so that its page need not stay open."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

from core.errors import InputError
from db.home import Home
from db.models import UNFINISHED
from db.plans.retraining import conclude
from db.runs import get_run

POLL_SECONDS = 0.5
_threads: dict[tuple[Path, int], Thread] = {}


def conclude_when_trained(home: Home, name: str, run_id: int) -> None:
    """Start a thread that waits for a retraining's run to end, and then moves the plan `name` to it if it may.

    `conclude` decides that. If the server stops first, the retraining waits until someone resumes it.
    """

    def see_through() -> None:
        with suppress(InputError):  # the plan or the study has been removed
            while get_run(home, run_id).status in UNFINISHED:
                time.sleep(POLL_SECONDS)
            conclude(home, name, run_id)

    _threads[home.folder, run_id] = thread = Thread(target=see_through, name="retraining", daemon=True)
    thread.start()


def is_awaited(home: Home, run_id: int) -> bool:
    thread = _threads.get((home.folder, run_id))
    return thread is not None and thread.is_alive()
