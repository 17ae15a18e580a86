"""Waiting for other threads and processes, by condition and never by a fixed time."""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from db.runs import get_run
from db.studies import count_runs

COMMAND = str(Path(sys.executable).with_name("dflboard"))


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def ended(home, study_id):
    until(lambda: not count_runs(home, [study_id])[study_id].active, 300)


def worker_of(home, run_id):
    """The process in which a puppet is waiting or blocked."""
    return psutil.Process(int(until(lambda: re.search(r" in (\d+)", get_run(home, run_id).stage))[1]))


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True
