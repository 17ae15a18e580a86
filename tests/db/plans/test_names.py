"""Adopting, retraining, going back and removing."""

from contextlib import closing

import pandas as pd
import pytest

from core.plans.reviewing import track_record
from core.runs.trained import TrainedRun
from db import queue
from db.backup import back_up
from db.home import open_home
from db.plans.names import adopt, get_plan, go_back, list_plans, remove_plan
from db.plans.retraining import conclude, failure, refit_plan, retrain
from db.plans.store import open_plan
from db.runs import get_run, read_policy
from db.studies import count_studies, delete_study, get_study, plans_using
from tests.core.studies import LONG, TOP_2, long_table
from tests.db.cases import drain, finish_here, is_sound
from tests.db.plans.programmes import CALLS, POOL, codes, decide, give, people, start, upload
from tests.refusals import refused


@pytest.fixture
def plan(home):
    return start(home, CALLS, people(600), POOL)


def test_retraining_moves_the_name_once_it_is_done_and_the_record_names_each_run(home, plan):
    decide(home, people(seed=1))
    newer = people(2500, seed=5)
    run_id = retrain(home, "plan", *upload(newer))
    claims = list(iter(lambda: queue.claim_next(home), None))
    assert [claim.refit_of for claim in claims] == [None, None]  # the refits wait for these
    for claim in claims:
        finish_here(home, claim)
    assert (get_plan(home, "plan").run, get_plan(home, "plan").next_run.id) == (plan.run, run_id)
    drain(home)
    assert conclude(home, "plan", run_id) is None
    assert (get_plan(home, "plan").run.id, get_plan(home, "plan").next_run) == (run_id, None)
    assert TrainedRun.from_bytes(read_policy(home, run_id)).encoder.scales["age"].mean == newer["age"].mean()

    assert codes(decide(home, people(seed=2))) == []
    assert go_back(home, "plan").run == plan.run
    decide(home, people(seed=3))
    record = give(home, pd.concat([people(seed=seed) for seed in (1, 2, 3)]))
    assert (record.frame()["run"].tolist(), record.instances) == ([plan.run.id, run_id, plan.run.id], 3)
    with refused("wrong_state", "no earlier run"):
        go_back(home, "plan")


def test_a_failed_refit_leaves_the_plan_on_its_run(home, plan):
    with refused("blank_value", file="week.csv", row=3, column="need"):
        retrain(home, "plan", *upload(people(600).assign(need=[1, None, *range(598)])))
    with refused("mismatch", "years'", column="age"):
        retrain(home, "plan", *upload(people(600).assign(age=people(600)["age"].astype(str) + " years")))
    assert count_studies(home) == 1

    run_id = retrain(home, "plan", *upload(people(600, seed=5)))
    while claim := queue.claim_next(home):
        queue.fail(home, claim, "Its source failed." if claim.refit_of else "Training diverged.")
    assert (get_plan(home, "plan").run, get_plan(home, "plan").next_run.status) == (plan.run, "failed")
    assert failure(home, get_run(home, run_id)).endswith("Training diverged.")
    delete_study(home, get_run(home, run_id).study_id)
    assert get_plan(home, "plan").next_run is None


@pytest.mark.slow
def test_adopting_a_run_calls_off_a_refit_that_was_to_take_over(home, plan):
    run_id = refit_plan(home, "plan")
    adopt(home, plan.run.id, "PLAN")
    drain(home)
    assert [(one.name, one.run) for one in list_plans(home)] == [("plan", plan.run)]
    assert "dropped or replaced" in conclude(home, "plan", run_id)
    assert conclude(home, "plan", refit_plan(home, "plan")) is None
    assert run_id == get_plan(home, "plan").run.id


def test_a_study_is_kept_until_its_plan_is_removed(home, plan):
    decide(home, people(seed=1))
    assert plans_using(home, plan.run.study_id) == ["plan"]
    with refused("in_use", "'plan'"):
        delete_study(home, plan.run.study_id)
    remove_plan(home, "plan")
    delete_study(home, plan.run.study_id)
    assert (list_plans(home), is_sound(home)) == ([], True)


def test_names_and_runs_that_do_not_fit_are_refused(home, plan):
    for name in ("12", "", "a/b", "1_000", "x" * 61):
        with refused("bad_option"):
            adopt(home, plan.run.id, name)
    with refused("not_found", "'plans'", "mean 'plan'"):
        get_plan(home, "plans")
    decide(home, people(seed=1))
    with refused("mismatch"):
        start(home, TOP_2, long_table(), LONG, ["pfl"])


def test_a_backup_has_the_plans_and_no_file_has_a_name_or_phone(home, plan, tmp_path):
    def personal(table):
        return table.assign(name="Person " + table["id"], phone="+44 7700 900123")

    decide(home, personal(people(seed=1)))
    give(home, personal(people(seed=1)))
    run_id = retrain(home, "plan", *upload(personal(people(600, seed=5))))
    drain(home)
    stored = get_study(home, get_run(home, run_id).study_id)
    assert stored.files.table(stored.study.data.features).columns == ("id", "age", "risk", "need")
    for path in filter(lambda path: path.is_file(), home.folder.rglob("*")):
        assert b"Person" not in path.read_bytes()
        assert b"900123" not in path.read_bytes()

    assert back_up(home, tmp_path / "copy") == []
    with closing(open_home(tmp_path / "copy")) as copy:
        assert list_plans(copy) == list_plans(home)
        assert track_record(open_plan(copy, "plan")) == track_record(open_plan(home, "plan"))
