"""A history that was stored before histories were cleaned keeps every row as it stood."""

import shutil
from contextlib import closing

from db.home import open_home
from db.studies import get_study
from tests.db.make_home import HOMES


def test_stored_histories_are_not_cleaned(tmp_path):
    with closing(open_home(shutil.copytree(HOMES / "2" / "home", tmp_path / "home"))) as home:
        histories = [get_study(home, number).study.data.history for number in (1, 2, 3)]
    assert {history.clean for history in histories if history} == {False}
