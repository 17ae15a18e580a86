"""A history that an earlier release stored is read as it was then."""

import shutil
import sqlite3
from contextlib import closing

from db.home import open_home
from db.studies import get_study
from tests.db.make_home import HOMES


def test_a_stored_history_keeps_its_periods_and_their_holidays(tmp_path):
    folder = shutil.copytree(HOMES / "2" / "home", tmp_path / "home")
    with closing(sqlite3.connect(folder / "dflboard.sqlite")) as database, database:
        (study_id,), *_ = database.execute(
            "UPDATE studies SET definition = json_set(definition, '$.data.history.period', 'week', "
            "'$.data.history.country', 'DE') WHERE json_type(definition, '$.data.history') = 'object' RETURNING id"
        ).fetchall()
    with closing(open_home(folder)) as home:
        history = get_study(home, study_id).study.data.history
    assert (history.partial, history.dates_mark) == ("keep", "start")
