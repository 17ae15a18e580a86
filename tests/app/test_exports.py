import csv
import io
from contextlib import closing

import pytest

from app.exports import outcomes_csv, results_csv
from db.home import open_home
from tests.db.cases import drain, submit_offers


def test_the_outcomes_add_up_to_the_results_and_a_label_never_runs_as_a_formula(tmp_path):
    with closing(open_home(tmp_path)) as home:
        study = submit_offers(home, [{"name": "pfl", "label": "=1+1"}])
        assert outcomes_csv(home, study) == "run,label,seed,setting,scenarios\n"
        drain(home)
        (result,) = csv.DictReader(io.StringIO(results_csv(home, study)))
        outcomes = list(csv.DictReader(io.StringIO(outcomes_csv(home, study))))
    assert [row["instance"] for row in outcomes] == [str(week) for week in range(30, 60)]
    assert sum(float(row["regret"]) for row in outcomes) / 30 == pytest.approx(float(result["regret"]))
    assert {row["label"] for row in (result, *outcomes)} == {"'=1+1"}
