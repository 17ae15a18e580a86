"""When a retrained run takes over, and when it does not."""

import numpy as np
import pandas as pd
import pytest

from core.plans.reviewing import track_record
from core.plans.succession import run_before
from core.plans.tracking.own_lists import CHANCE
from db.plans.names import adopt, get_plan, go_back
from db.plans.retraining import conclude, drop_retraining, retrain
from db.plans.store import open_plan
from db.runs import get_run, list_runs
from db.studies import get_study
from tests.core.studies import HISTORY, ORDERS, sales
from tests.db.cases import drain
from tests.db.plans.programmes import CALLS, POOL, TRIAL, codes, decide, people, retrained, start, upload
from tests.refusals import refused

WEEKS = {"instance": "week", "item": "id", "inputs": ["age", "risk"]}


def weeks(count, seed=0):
    return people(20 * count, seed).assign(
        week=np.repeat(pd.date_range("2024-01-01", periods=count, freq="7D"), 20)
    )


def test_going_back_skips_a_run_that_was_gone_back_from(home):
    first = start(home, CALLS, people(600), POOL).run
    for seed in (5, 6):
        assert retrained(home, people(2500, seed)) is None
        assert go_back(home, "plan").run == first


@pytest.mark.parametrize(
    ("moves", "run"), [([1], None), ([1, 1], None), ([1, 2, 3, 2], 1), ([1, 2, 1, 2], 1)]
)
def test_the_run_to_go_back_to(moves, run):
    assert run_before(moves) == run


@pytest.mark.parametrize(("days", "is_older"), [(90, True), (120, False), (150, False)])
def test_a_file_that_ends_earlier_does_not_take_over(home, days, is_older):
    first = start(home, ORDERS, sales(120), HISTORY, ["last", "quantile"]).run
    objection = retrained(home, sales(days))
    assert ("ends at '2024-03-30', and that at '2024-04-29'" in (objection or "")) == is_older
    assert (get_plan(home, "plan").run == first) == is_older


def test_a_part_of_the_plans_own_data_is_older_though_it_has_no_dates(home):
    start(home, CALLS, people(3000), POOL)
    assert "no new row, and lacks 400" in retrained(home, people(3000).head(2600))


def test_too_little_to_test_does_not_take_over_unless_it_is_adopted(home):
    first = start(home, CALLS, people(600), POOL).run
    assert "its test part has 1 decision," in retrained(home, people(700, seed=5))
    plan = get_plan(home, "plan")
    assert (plan.run, plan.notices) == (first, [])
    assert adopt(home, plan.next_run.id, "plan").objection is None


@pytest.mark.parametrize("rival", ["the run in use", "the baseline “rule”"])
def test_a_run_that_decides_worse_does_not_take_over(home, rival):
    """The older rows of the new file have their outcomes the wrong way round."""
    newer = weeks(80, seed=1)
    newer.loc[: 20 * 64 - 1, "need"] = 10 - newer["need"]
    earlier = weeks(60) if rival == "the run in use" else newer
    first = start(home, CALLS, earlier, WEEKS).run
    assert f"worse than {rival}" in retrained(home, newer)
    assert get_plan(home, "plan").run == first


def test_rows_that_the_run_in_use_has_learned_by_heart_do_not_count_for_it(home):
    old = people(2000).assign(need=np.random.default_rng(0).normal(size=2000))
    start(home, CALLS, old, POOL, [{"name": "pfl", "predictor": "trees"}])
    assert retrained(home, pd.concat([people(600, seed=5).assign(need=0.0), old])) is None


def test_a_retraining_that_nobody_concludes_waits_and_says_so(home):
    first = start(home, CALLS, people(600), POOL).run
    run_id = retrain(home, "plan", *upload(people(2500, seed=5)))
    drain(home)
    assert get_plan(home, "plan").run == first
    assert codes(decide(home, people(seed=1))) == ["retraining_waits"]
    assert conclude(home, "plan", run_id) is None
    assert codes(decide(home, people(seed=2))) == []


def test_the_baselines_rule_is_named_until_the_record_spans_two_studies(home):
    start(home, ORDERS, sales(120), HISTORY, ["simple", "pfl"])
    decide(home, sales(121))
    assert track_record(open_plan(home, "plan")).baseline_name.startswith("The mean of")
    assert retrained(home, sales(240)) is None
    assert track_record(open_plan(home, "plan")).baseline_name == "The best simple rule"


def test_a_dropped_retraining_is_not_trained(home):
    start(home, CALLS, people(600), POOL)
    run_id = retrain(home, "plan", *upload(people(2500, seed=5)))
    assert drop_retraining(home, "plan") == run_id
    assert {run.status for run in list_runs(home, get_run(home, run_id).study_id, refits=True)} == {
        "cancelled"
    }
    with refused("wrong_state"):
        drop_retraining(home, "plan")


def followed_list(home, seed, holdout):
    """A week's people with what the plan gave them, and what came of that."""
    week = people(1500, seed, first=10_000 * seed)
    printed = decide(home, week.drop(columns=["called", "came"]), holdout=holdout).table.set_index("item")
    printed = printed.loc[week["id"]].reset_index()
    week["called"] = printed["decision"].astype(int)
    week["came"] = (
        np.random.default_rng(seed).random(1500) < 0.2 + week["called"] * week["age"] / 150
    ).astype(int)
    return week.assign(chosen=(printed["decision"] + printed["holdout"]) > 0)


def next_data(home):
    stored = get_study(home, (get_plan(home, "plan").next_run or get_plan(home, "plan").run).study_id)
    assert stored.study.problem.benefits["propensity"] == CHANCE
    table = stored.files.table(stored.study.data.features)
    return stored, pd.Series(table.numbers(CHANCE), table.text("id"))


def test_the_plans_own_lists_alone_do_not_take_over(home):
    first = start(home, TRIAL, people(3000), POOL).run
    lists = pd.concat([followed_list(home, seed, 0.17) for seed in range(1, 6)])
    assert "hardly anyone but the people whom the plan chose" in retrained(home, lists[lists["chosen"]])
    assert get_plan(home, "plan").run == first
    assert next_data(home)[1].to_numpy() == pytest.approx(0.83)


def test_each_row_gets_its_own_chance_and_those_never_drawn_are_left_out(home):
    start(home, TRIAL, trial := people(3000), POOL)
    one, two = followed_list(home, 1, 0.1), followed_list(home, 2, 0.4)
    for _ in range(2):  # the second time, the plan's study names the added column
        assert retrained(home, pd.concat([trial, one, two])) is None
        stored, chances = next_data(home)
        expected = [trial["called"].mean()] * 3000 + [0.9] * one["chosen"].sum() + [0.6] * two["chosen"].sum()
        assert chances.to_numpy() == pytest.approx(expected)
        assert codes(stored) == ["not_drawn"]


def test_a_new_trial_on_people_who_were_once_listed_keeps_its_own_chances(home):
    start(home, TRIAL, people(3000), POOL)
    decide(home, people(3000, seed=5), holdout=0.2)
    run_id = retrain(home, "plan", *upload(people(3000, seed=5)))
    stored = get_study(home, get_run(home, run_id).study_id)
    assert (stored.summary.rows, stored.study.problem.benefits.get("propensity")) == (3000, None)
