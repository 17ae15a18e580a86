"""Installs into a fresh environment, with no extra, and works far from the checkout. It needs a package index."""

import json
import os
import signal
import socket
import subprocess
import time
import tomllib
import venv
from contextlib import suppress

import pytest
import tomli_w
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.app.access.client import Client

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / "bin"


@pytest.fixture(scope="module", params=["wheel", "git"])
def dflboard(request, environment, wheel, pytestconfig):
    """The git URL gives what is committed, so it also shows a file that was never added."""
    root, pip = pytestconfig.rootpath, environment / "pip"
    install = [pip, "install", "--quiet", "--no-compile", "-c", root / "constraints.txt"]
    if index := os.environ.get("TORCH_INDEX"):
        subprocess.run([*install, "--index-url", index, "torch"], check=True)
    subprocess.run([*install, wheel if request.param == "wheel" else f"git+{root.as_uri()}"], check=True)
    yield environment / "dflboard"
    subprocess.run([pip, "uninstall", "--quiet", "--yes", "dflboard"], check=True)


@pytest.fixture
def own_project(tmp_path, monkeypatch):
    """A working folder whose packages have the same names as ours."""
    for name in ("app", "core", "db", "jobs"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('the wrong package')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "home"))
    return tmp_path


def test_example_run_and_serve(dflboard, own_project):
    subprocess.run([dflboard, "example", "call-list", "demo"], check=True)
    path = own_project / "demo" / "study.toml"
    methods = [{"name": "pfl"}, {"name": "sfge", "epochs": 2}]
    changes = {"name": "Installed", "seeds": 1, "methods": methods}
    path.write_text(tomli_w.dumps(tomllib.loads(path.read_text()) | changes))

    report = json.loads(subprocess.check_output([dflboard, "run", path, "--json", "--workers", "1"]))
    assert {(row["method"], row["status"]) for row in report["results"]} == {
        ("pfl", "done"),
        ("sfge", "done"),
    }

    with socket.create_server(("127.0.0.1", 0)) as probe:
        client = Client(probe.getsockname()[1])
    with subprocess.Popen([dflboard, "serve", "--port", str(client.port)]) as server:
        try:
            _await_health(client, server)
            assert "Installed" in _drawn(client, "")
            assert "Normalised regret" in _drawn(client, "study", f"id={report['study']}")
            server.send_signal(signal.SIGTERM)
            assert server.wait(30) == 0
        finally:
            server.kill()


def _await_health(client, server):
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            if client.ask("/_stcore/health").status == 200:
                return
        time.sleep(0.2)
    raise AssertionError("the server did not start")


def _drawn(client, page, query=""):
    """All that a page sends to a browser, as text. Only drawing it shows that its imports are installed."""
    request, messages = BackMsg(rerun_script={"page_name": page, "query_string": query}), []
    with client.socket("/_stcore/stream") as stream:
        stream.send(request.SerializeToString())
        while not messages or not messages[-1].HasField("script_finished"):
            messages.append(ForwardMsg.FromString(stream.recv(300)))
    assert not [message for message in messages if message.delta.new_element.HasField("exception")]
    return "\n".join(map(str, messages))
