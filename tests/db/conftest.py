from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest

from db.home import open_home


@pytest.fixture
def home(tmp_path):
    with closing(open_home(tmp_path / "home")) as opened:
        yield opened


@pytest.fixture(autouse=True)
def seeded_lots(monkeypatch):
    """Draw the same holdouts on every run. Each plan still has its own."""
    seeds = map(str, count())
    monkeypatch.setattr("db.plans.names.secrets", SimpleNamespace(token_hex=lambda size: next(seeds)))
