"""A stored problem means what it did, where a default has changed since."""

import json
import shutil
import sqlite3
from contextlib import closing

from db.home import DATABASE, open_home
from db.studies import get_study
from tests.db.make_home import HOMES


def test_stored_orders_stay_any_amount_and_group_limits_hold_for_as_many_rows(tmp_path):
    folder = shutil.copytree(HOMES / "2" / "home", tmp_path / "home")
    orders = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1}
    calls = {"template": "top_k", "benefits": "gain", "k": 90, "groups": "area", "group_limits": {"north": 4}}
    data = {"features": "rows.csv", "cohort_size": 100, "population": 250}
    with closing(sqlite3.connect(folder / DATABASE)) as connection, connection:
        for study_id, problem in enumerate((orders, calls), 1):
            definition = json.dumps({"data": data, "problem": problem, "methods": [{"name": "pfl"}]})
            connection.execute("UPDATE studies SET definition = ? WHERE id = ?", (definition, study_id))
    with closing(open_home(folder)) as home:
        assert get_study(home, 1).study.problem.step == 0
        assert get_study(home, 2).study.problem.group_limits == {"north": 10}
