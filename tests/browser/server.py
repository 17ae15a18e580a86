"""Starts `dflboard serve` as a user would, on a free port."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("dflboard"))


@dataclass(frozen=True)
class Server:
    url: str
    home: Path
    process: subprocess.Popen

    def command(self, *arguments):
        """The standard output of another `dflboard` command on the same home folder."""
        command = [COMMAND, *map(str, arguments), "--home", str(self.home)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout


@contextmanager
def serving(home, environment=None, port=0):
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = [COMMAND, "serve", "--home", str(home), "--port", str(port), "--workers", "1"]
    with subprocess.Popen(command, env=os.environ | (environment or {})) as process:
        try:
            server = Server(f"http://127.0.0.1:{port}", home, process)
            _wait_for(server)
            yield server
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def _wait_for(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{server.url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.1)
    raise AssertionError("the server did not start")
