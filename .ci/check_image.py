"""Build the image and use it as a team would, with Docker if its engine answers, and otherwise with buildah.

The arguments are the build's, such as `EXTRAS=tune`. The server listens on 127.0.0.1, on the port in PORT.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

ROOT = Path(__file__).parents[1]
NAME = f"dflboard-check-{os.getpid()}"
PORT = int(os.environ.get("PORT", "8650"))
SETTINGS = [f"--env=DFLBOARD_PASSWORD={secrets.token_hex()}", f"--env=DFLBOARD_PORT={PORT}"]
USER = "10001"
START_SECONDS = 150  # after which Docker calls it unhealthy: the start period, and three more tries
STOP_SECONDS = 30  # as in compose.yaml


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


class Docker:
    """Containers with the restrictions of compose.yaml, on a named volume."""

    def __init__(self, build, cleanup):
        subprocess.run(["docker", "build", *build], check=True)
        cleanup.callback(output, "docker", "rmi", NAME)
        output("docker", "volume", "create", NAME)
        cleanup.callback(output, "docker", "volume", "rm", NAME)
        self.config = json.loads(output("docker", "image", "inspect", NAME))[0]["Config"]
        self.inside = ["docker", "exec", NAME]

    @contextmanager
    def serving(self):
        limits = "--init", "--cap-drop=ALL", "--security-opt=no-new-privileges"
        reach = f"--publish=127.0.0.1:{PORT}:{PORT}", f"--volume={NAME}:/data"
        with subprocess.Popen(["docker", "run", "--name", NAME, *limits, *reach, *SETTINGS, NAME]) as server:
            try:
                yield server
            finally:
                output("docker", "rm", "--force", NAME)

    def terminate(self):
        output("docker", "kill", "--signal=TERM", NAME)


class Buildah:
    """Containers that are only a chroot, on this machine's own network, with a folder as the volume."""

    def __init__(self, build, cleanup):
        os.environ.update(BUILDAH_ISOLATION="chroot", STORAGE_DRIVER="vfs")
        subprocess.run(["buildah", "build", "--format=docker", *build], check=True)
        cleanup.callback(output, "buildah", "rmi", NAME)
        volume = cleanup.enter_context(tempfile.TemporaryDirectory())
        os.chown(volume, int(USER), 0)
        self.config = json.loads(output("buildah", "inspect", "--type=image", NAME))["Docker"]["config"]
        local = "--env=DFLBOARD_HOST=127.0.0.1"
        self.inside = ["buildah", "run", f"--volume={volume}:/data", *SETTINGS, local, NAME, "--"]

    @contextmanager
    def serving(self):
        output("buildah", "from", "--pull-never", "--name", NAME, NAME)
        output("buildah", "config", "--volume=/data-", NAME)  # or a volume of its own would hide ours
        command = [*self.config["Entrypoint"], *self.config["Cmd"]]
        noting_its_id = "sh", "-c", 'echo $$ > /tmp/server && exec "$@"', "sh"
        with subprocess.Popen([*self.inside, *noting_its_id, *command], stdin=subprocess.DEVNULL) as server:
            try:
                yield server
            finally:
                if server.poll() is None:
                    self.terminate()
                    server.wait(STOP_SECONDS)
                output("buildah", "rm", NAME)

    def terminate(self):
        output(*self.inside, "sh", "-c", 'kill -TERM "$(cat /tmp/server)"')


def expect(holds, claim):
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def becomes_healthy(engine, server):
    _, *health_check = engine.config["Healthcheck"]["Test"]
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if succeeds(*engine.inside, *health_check):
            return True
        time.sleep(3)
    return False


def first_page_status():
    connection = HTTPConnection("127.0.0.1", PORT, timeout=START_SECONDS)
    connection.request("GET", "/")
    return connection.getresponse().status


def check(engine):
    def inside(*command):
        return output(*engine.inside, *command)

    with engine.serving() as server:
        expect(becomes_healthy(engine, server), "the health check passes")
        expect(first_page_status() == 401, "the first page asks for the password")
        expect(inside("stat", "-c", "%u", "/data/dflboard.sqlite") == USER, f"it serves as user {USER}")
        inside("dflboard", "example", "restaurant", "shop")
        results = json.loads(inside("dflboard", "run", "shop/study.toml", "--json"))["results"]
        expect({result["status"] for result in results} == {"done"}, "the server trains a study")
        expect(inside("find", "/data/cache", "-name", "*.nbc"), "compiled solvers are kept on the volume")
        decide = "dflboard", "decide", str(results[-1]["run"]), "shop/demand.csv", "--next", "1"
        orders = inside(*decide)
        engine.terminate()
        expect(server.wait(STOP_SECONDS) == 0, "it stops on SIGTERM")

    with engine.serving() as server:
        expect(becomes_healthy(engine, server), "a new container starts on the same volume")
        inside("dflboard", "example", "restaurant", "shop")
        expect(orders and inside(*decide) == orders, "it finds the study, whose run decides as before")


def main():
    if shutil.which("docker") and succeeds("docker", "info"):
        kind = Docker
    elif shutil.which("buildah") and os.geteuid() == 0:
        kind = Buildah
    else:
        sys.exit("This check needs a running Docker engine, or else buildah and root.")
    build = [*(f"--build-arg={argument}" for argument in sys.argv[1:]), "--tag", NAME, ROOT]
    with ExitStack() as cleanup:
        check(kind(build, cleanup))
    print(f"The image works, as checked with {kind.__name__}.")


if __name__ == "__main__":
    main()
