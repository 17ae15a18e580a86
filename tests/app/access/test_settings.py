import pytest

from app import server
from app.access.settings import Access
from app.cli import invoke


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Runs the command up to where it would listen. Gives its exit status, and what it asked of the server."""
    asked = []
    monkeypatch.setattr(server, "serve", lambda home, *rest: asked.extend(rest))
    monkeypatch.delenv("DFLBOARD_PASSWORD", raising=False)

    def call(*arguments, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"DFLBOARD_{name}", value)
        with pytest.raises(SystemExit) as ending:
            invoke(["serve", "--home", str(tmp_path / "home"), *arguments])
        return ending.value.code, asked

    return call


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "dfl.example"])
def test_beyond_loopback_a_password_is_needed(serve, host, capfd, tmp_path):
    assert serve("--host", host, PASSWORD="") == (2, [])
    message = capfd.readouterr().err
    assert "DFLBOARD_PASSWORD" in message
    assert "--no-password" in message
    assert not (tmp_path / "home").exists()


def test_the_flag_waives_it(serve):
    assert serve("--host", "0.0.0.0", "--no-password") == (0, ["0.0.0.0", 8501, Access(no_password=True)])


def test_each_setting_has_a_variable_and_a_flag_wins(serve):
    given = {
        "HOST": "0.0.0.0",
        "PORT": "9000",
        "PASSWORD": "secret",
        "NO_PASSWORD": "1",
        "ALLOWED_HOSTS": "DFL.example, *.team.example",
        "BASE_PATH": "tools/dfl/",
        "TRUSTED_PROXIES": "172.16.0.0/12",
        "OWNER_HEADER": "X-User",
    }
    hosts = ("dfl.example", "*.team.example")
    access = Access("secret", True, hosts, "/tools/dfl", ("172.16.0.0/12",), "X-User")
    assert serve("--port", "9001", **given) == (0, ["0.0.0.0", 9001, access])
    assert "secret" not in repr(access)


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--allowed-hosts", "https://dfl.example"),
        ("--allowed-hosts", "dfl.example:443"),
        ("--base-path", "/a/../b"),
        ("--base-path", "/a;b"),
        ("--trusted-proxies", "nginx"),
        ("--owner-header", "X-User: me"),
    ],
)
def test_a_setting_that_could_never_work_is_refused(serve, flag, value, capfd):
    assert serve(flag, value) == (2, [])
    assert capfd.readouterr().err.startswith(f"Error: {flag}")
