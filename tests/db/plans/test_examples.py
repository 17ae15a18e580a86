"""A plan on each bundled example, and so on each template: decided, scored against the study's test, and retrained."""

import io

import pandas as pd
import pytest

from core.examples.registry import EXAMPLES
from core.plans.reviewing import track_record
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files
from db.plans.names import adopt, get_plan
from db.plans.retraining import conclude, retrain
from db.plans.store import open_plan
from db.results import read_outcomes
from db.studies import get_study
from db.submitting import submit
from tests.db.cases import drain
from tests.db.plans.programmes import decide, give, upload


def in_one_table(files, data):
    tables = [
        pd.read_csv(io.BytesIO(files.read(name)), dtype=str, sep=None, engine="python")
        for name in (data.features, data.targets)
        if name
    ]
    if len(tables) == 2 and (shared := list(tables[0].columns.intersection(tables[1].columns))):
        return tables[0].merge(tables[1], on=shared)
    return pd.concat(tables, axis=1)


def check_one_list(home, ready, table, test):
    data = ready.study.data
    if data.history:
        decide(home, table, date=pd.Timestamp(test.instance[-1]).to_pydatetime())
        record = track_record(open_plan(home, "plan"))
    elif data.cohort_size:
        week = table.head(500)
        decide(home, week, holdout=None if ready.scoring.has_regret else 0.5)
        record = give(home, week)
    else:
        last = test.instance[-1]
        week = table[table[data.instance[0]] == last] if data.instance else table.iloc[[int(last) - 1]]
        decide(home, week)
        record = give(home, week)
    assert (record.instances, record.achieved is None) == (1, False)
    if not data.cohort_size:
        assert (record.achieved, record.best) == pytest.approx((test.achieved[-1], test.best[-1]))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in EXAMPLES if EXAMPLES[name].available])
def test_a_plan_repeats_its_studys_test(home, name):
    files = Files(contents=EXAMPLES[name].files())
    study = parse_study({**EXAMPLES[name].study, "seeds": 1, "methods": ["pfl"]})
    submit(home, ready := prepare(study, files), files)
    drain(home)
    adopt(home, 1, "plan")
    test, table = read_outcomes(home, 1), in_one_table(files, ready.study.data)

    # A stock's cost and a lasting effect take several lists, as in test_stock.py and test_logs.py.
    if not (ready.study.problem.carries_over or ready.summary.log):
        check_one_list(home, ready, table, test)

    run_id = retrain(home, "plan", *upload(table))
    drain(home)
    objection = conclude(home, "plan", run_id)
    plan = get_plan(home, "plan")
    assert (objection, plan.run.id) == (None, run_id)
    assert read_outcomes(home, plan.run.refit_of).achieved == pytest.approx(test.achieved)
    assert get_study(home, plan.run.study_id).summary == ready.summary
