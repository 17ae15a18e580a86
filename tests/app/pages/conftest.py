from contextlib import closing

import pytest

from db.home import open_home


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The home folder that the pages show. No worker runs, so what they queue stays queued."""
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "home"))
    with closing(open_home(tmp_path / "home")) as opened:
        yield opened
