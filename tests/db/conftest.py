from contextlib import closing

import pytest

from db.home import open_home


@pytest.fixture
def home(tmp_path):
    with closing(open_home(tmp_path / "home")) as opened:
        yield opened
