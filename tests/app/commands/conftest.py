from types import SimpleNamespace

import pytest

from app.cli import invoke


@pytest.fixture
def dflboard(capfd):
    """Runs the command in this process."""

    def call(*arguments):
        with pytest.raises(SystemExit) as ending:
            invoke(list(map(str, arguments)))
        out, err = capfd.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return call
