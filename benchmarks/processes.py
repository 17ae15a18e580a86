"""What a command costs, with all the processes that it starts."""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("dflboard")
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float  # of CPU
    megabytes: float  # the most that its processes held at once
    output: str


def dflboard(*arguments: object) -> Cost:
    return cost_of(PROGRAM, *arguments)


def cost_of(*command: object) -> Cost:
    before, peak = _seconds_of_children(), 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=log, stdin=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):  # one has just ended
                peak = max(peak, sum(map(_bytes_of, [process, *process.children(recursive=True)])))
            time.sleep(POLL_SECONDS)
        output.seek(0), log.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{log.read()[-2000:]}")
        return Cost(_seconds_of_children() - before, peak / 1e6, output.read())


def _bytes_of(process: psutil.Process) -> int:
    """On Linux, a page that several processes share is divided among them, so that the sum counts it once."""
    return process.memory_full_info().pss if sys.platform == "linux" else process.memory_info().rss


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
