import numpy as np
import pandas as pd
import pytest

from core.plans.reviewing import track_record
from db.plans.store import open_plan
from tests.db.plans.programmes import CALLS, POOL, TRIAL, codes, decide, give, people, start
from tests.refusals import refused


@pytest.fixture
def trial(home):
    start(home, TRIAL, people(2000), POOL)
    return home


def followed_up(week, table, effect=0.5):
    came = np.random.default_rng(0).random(len(week)) < 0.2 + effect * table["decision"]
    return week[["id"]].assign(came=came.astype(int))


def test_the_effect_is_the_difference_between_the_groups(trial):
    week = people(1000, seed=3)
    chosen = decide(trial, week, draft=True).table["decision"]
    table = decide(trial, week, holdout=0.25).table
    assert (table["decision"] + table["holdout"]).tolist() == chosen.tolist()
    assert (chosen.sum(), table["holdout"].sum()) == (400, 100)
    assert decide(trial, week, holdout=0.25).table.equals(table)  # deciding again draws no new lots

    outcomes = followed_up(week, table)
    record = give(trial, outcomes)
    effect = outcomes["came"][table["decision"] == 1].mean() - outcomes["came"][table["holdout"] == 1].mean()
    assert (record.effect.per_person, record.achieved) == pytest.approx((effect, 300 * effect))
    assert record.low < -record.achieved < record.high < 0
    assert (record.outcome, record.baseline, record.best, codes(record)) == ("better", 0, None, [])

    with refused("in_use", "25%", "1,000"):
        decide(trial, week)
    assert track_record(open_plan(trial, "plan")).effect == record.effect


def test_a_quota_holds_on_the_list_that_is_left(home):
    def with_area(table):
        return table.assign(area=np.where(table["age"] < 45, "Rural", "town"))

    problem = {"template": "outreach", "benefits": TRIAL["benefits"], "budget": 20}
    start(
        home, problem | {"groups": "area", "quotas": {"rural": 0.4}}, with_area(people(2000)), POOL, ["pfl"]
    )
    for seed in range(3, 8):
        week = with_area(people(255, seed=seed))
        table = decide(home, week, holdout=0.1).table
        assert 0.4 <= (week["area"][table["decision"] == 1] == "Rural").mean() < 0.42
        # The call does nothing, so with the right chances the groups' means agree.
        record = give(home, week.assign(came=(week["area"] == "Rural").astype(int)))
    assert record.effect.per_person == pytest.approx(0, abs=0.02)


def test_the_printed_list_comes_back_with_outcomes_of_one_or_zero(trial):
    table = decide(trial, people(200, seed=3), holdout=0.25).table
    with refused("bad_value", "is 11", row=3, column="came"):
        give(trial, table.assign(came=[1, 11, *table["holdout"][2:]]))
    record = give(trial, table.assign(came=table["holdout"]))
    assert "Over 1 list, the 60 people with an offer did worse than the 20 held out by 1" in record.sentence

    # A list adds nothing while only people who were in neither group have an outcome.
    table = decide(trial, people(400, seed=4), holdout=0.25).table
    later = give(trial, table[table["decision"] + table["holdout"] == 0].assign(came=1))
    assert (later.sentence, later.achieved) == (record.sentence, -60)


def test_without_a_holdout_the_effect_cannot_be_told(trial):
    week = people(200, seed=3)
    record = give(trial, followed_up(week, decide(trial, week).table))
    assert (record.achieved, record.outcome, record.low, codes(record)) == (None, None, None, ["no_holdout"])
    assert "needs people to compare with" in record.sentence


@pytest.mark.slow
def test_groups_that_are_followed_up_unevenly_are_warned_of(trial):
    week = people(1000, seed=3)
    table = decide(trial, week, holdout=0.25).table
    reached = (table["decision"] == 1) | (table.index % 2 == 0)
    assert codes(give(trial, followed_up(week, table)[reached])) == ["outcomes_uneven"]


@pytest.mark.slow
def test_offers_that_have_stopped_working_fall_below_the_promise(trial):
    week = people(3000, seed=3)
    table = decide(trial, week, holdout=0.5).table
    assert codes(give(trial, followed_up(week, table, effect=0))) == ["below_promise"]


@pytest.mark.slow
def test_a_holdout_that_makes_no_sense_is_refused(trial):
    with refused("bad_option", "is 10"):
        decide(trial, people(seed=3), holdout=10)
    start(trial, CALLS, people(600), POOL)
    with refused("not_applicable", "trial"):
        decide(trial, people(seed=3), holdout=0.1)


@pytest.mark.slow
def test_people_without_a_key_or_inputs_of_their_own_must_stay_in_order(home):
    start(home, TRIAL, people(600), {"cohort_size": 50, "inputs": ["age"]}, ["pfl"])
    weeks = [people(400, seed=seed)[["age"]] for seed in (3, 4)]
    tables = [decide(home, week, holdout=0.5).table for week in weeks]
    first, second = (week.assign(came=table["decision"]) for week, table in zip(weeks, tables, strict=True))
    for outcomes in (first.sort_values("came"), first[1:], pd.concat([first, second])):
        with refused("ambiguous", "no key"):
            give(home, outcomes)
    give(home, second)
    record = give(home, first)
    assert (record.instances, record.effect.per_person) == (2, 1)
