"""A team's server: a password, a base path and real nginx with HTTPS, set up as docs/guides/hosting.md says."""

import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest
from itsdangerous import TimestampSigner
from playwright.sync_api import expect

from app.access.sessions import Sessions
from core.problems.solvers.optimality import TIME_LIMIT
from tests.browser.server import serving
from tests.browser.test_study import enter, more_options

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
PASSWORD = "correct hörse & battery"
SETTINGS = {
    "DFLBOARD_PASSWORD": PASSWORD,
    "DFLBOARD_BASE_PATH": "/dflboard",
    "DFLBOARD_OWNER_HEADER": "X-Forwarded-User",
}
SELF_SIGN = (
    "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
)
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {
        listen 127.0.0.1:PORT ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        LOCATION
    }
}
"""


@contextmanager
def proxying(upstream, folder):
    manual = (Path(__file__).parents[2] / "docs/guides/hosting.md").read_text(encoding="utf-8")
    location = re.search(r"(?s)```nginx\n(.*?)\n}\n```", manual)[1].replace("http://127.0.0.1:8501", upstream)
    location += '\nproxy_set_header X-Forwarded-User "zoë";\n}'
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    subprocess.run(SELF_SIGN.split(), cwd=folder, check=True, capture_output=True)
    path = folder / "nginx.conf"
    path.write_text(CONFIGURATION.replace("PORT", str(port)).replace("LOCATION", location), encoding="utf-8")
    with subprocess.Popen([NGINX, "-p", folder, "-c", path, "-e", "stderr"]) as nginx:
        try:
            while not (folder / "nginx.pid").exists():  # written once it listens
                assert nginx.poll() is None
                time.sleep(0.05)
            yield f"https://127.0.0.1:{port}/dflboard"
        finally:
            nginx.terminate()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hosting")


@pytest.fixture
def browser_context_args(browser_context_args):
    return browser_context_args | {"ignore_https_errors": True}  # the certificate is self-signed


@pytest.fixture(scope="module")
def url(folder):
    if not (NGINX and shutil.which("openssl")):
        pytest.skip("needs nginx and openssl")
    with serving(folder / "home", SETTINGS) as server, proxying(server.url, folder) as public:
        yield public


def _log_in(page, password):
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def _upload():
    rows = (f"{row // 4},shop {row % 4},{row * 5 % 13},{row * 5 % 13 + row % 3 + 1}" for row in range(240))
    content = "\n".join(["week,shop,visits,value", *rows]).encode()
    return {"name": "shops.csv", "mimeType": "text/csv", "buffer": content}


def test_a_colleague_logs_in_completes_a_study_and_logs_out(url, page, context):
    blocked = []
    page.on("console", lambda line: "Content Security Policy" in line.text and blocked.append(line.text))
    page.goto(f"{url}/new")
    _log_in(page, "a guess")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    _log_in(page, PASSWORD)
    expect(page.get_by_role("heading", name="New study")).to_be_visible()
    (cookie,) = [cookie for cookie in context.cookies() if cookie["name"].startswith("dflboard-")]
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/dflboard")

    page.locator("input[type=file]").first.set_input_files(_upload())
    more_options(page, "Testing")
    enter(page, "spinbutton", "Seeds", "1")
    expect(page.get_by_text("2 runs will train")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    expect(page).to_have_url(f"{url}/study?id=1")
    expect(page.locator(".st-key-table-regret")).to_be_visible()
    expect(page.locator(".st-key-progress")).to_have_count(0)
    expect(page.locator(".stVegaLiteChart .marks").first).to_be_visible()

    page.get_by_role("button", name="Download").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Results and verdicts (JSON)").click()
    assert download.value.url.startswith(f"{url}/media/")
    assert {row["status"] for row in json.loads(download.value.path().read_text())["results"]} == {"done"}
    assert context.request.get(download.value.url).status == 200
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="Training").click()
    expect(page.get_by_test_id("stDataFrame").locator("canvas").first).to_be_visible()
    page.get_by_role("link", name="Home").click()
    expect(page.locator(".st-key-studies")).to_contain_text("zoë")
    assert not blocked

    page.get_by_role("link", name="Log out").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert context.request.get(download.value.url).status == 401


def test_an_expired_login_asks_for_the_password_and_returns_to_the_page(
    url, folder, page, context, monkeypatch
):
    sessions, now = Sessions(PASSWORD, folder / "home"), int(time.time())
    heading = page.get_by_role("heading", name="New study")
    for days, shown in ((6, heading), (8, page.get_by_label("Password"))):
        monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _, days=days: now - days * 86_400)
        cookie = {"name": sessions.cookie, "value": sessions.issue(PASSWORD)}
        context.add_cookies([cookie | {"domain": "127.0.0.1", "path": "/dflboard"}])
        page.goto(f"{url}/new")
        expect(shown).to_be_visible()
    _log_in(page, PASSWORD)
    expect(heading).to_be_visible()


@pytest.mark.slow
@pytest.mark.skipif(not NGINX, reason="needs nginx")
def test_the_proxy_waits_for_a_solve_that_takes_all_its_time(tmp_path, context):
    class Solving(BaseHTTPRequestHandler):
        def do_GET(self):
            time.sleep(TIME_LIMIT + 2)
            self.send_response(204)
            self.end_headers()

    with (
        HTTPServer(("127.0.0.1", 0), Solving) as upstream,
        proxying(f"http://127.0.0.1:{upstream.server_port}", tmp_path) as public,
    ):
        threading.Thread(target=upstream.handle_request, daemon=True).start()
        assert context.request.get(public, timeout=0).status == 204


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="limits another process")
def test_a_large_upload_is_not_written_to_disk(tmp_path, page):
    with serving(tmp_path / "home") as server:
        psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (2**20, 2**20))
        page.goto(f"{server.url}/new")
        upload = _upload()
        upload["buffer"] += b"\n" * 2**21
        with page.expect_response(lambda response: "upload_file" in response.url) as answer:
            page.locator("input[type=file]").first.set_input_files(upload)
        assert answer.value.status == 204
