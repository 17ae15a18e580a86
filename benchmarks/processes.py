"""What a command costs, with all the processes that it starts."""

import os
import resource
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("dflboard")
POLL_SECONDS = 0.05
TOKEN = secrets.token_hex(16)  # for the API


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


@contextmanager
def serving(home: Path) -> Iterator[tuple[str, psutil.Process]]:
    """Start a server on loopback, and give its address and its process once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [PROGRAM, "serve", "--home", home, "--host", "127.0.0.1", "--port", str(port), "--no-compile"]
    with psutil.Popen(command, env=os.environ | {"DFLBOARD_API_TOKEN": TOKEN}, stdout=sys.stderr) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(POLL_SECONDS)
            yield f"127.0.0.1:{port}", server
        finally:
            server.terminate()


def _bytes_of(process: psutil.Process) -> int:
    """On Linux, a page that several processes share is divided among them, so that the sum counts it once."""
    return process.memory_full_info().pss if sys.platform == "linux" else process.memory_info().rss


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
