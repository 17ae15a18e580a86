"""A plan that lists the same people week after week, from the programme's own log."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.logs.worlds import Relapse, by_lot, first
from core.plans.reading_back import recorded_decisions
from core.plans.reviewing import track_record
from db.plans.names import get_plan
from db.plans.store import open_plan
from db.studies import get_study
from tests.core.logs.logs import LOG, by_week, log, problem
from tests.db.plans.programmes import POOL, TRIAL, codes, decide, give, people, retrained, start
from tests.refusals import refused

WORLD = Relapse(400, 0)


def follow(home, past, weeks, **options):
    """Let the plan make the calls. Returns the whole log, and each week's list by person."""
    lists = []

    def call(so_far, states):
        lists.append(decide(home, pd.concat(so_far), **options).table.astype({"item": int}).set_index("item"))
        return lists[-1]["decision"].sort_index().to_numpy() > 0

    return pd.concat(WORLD.run(weeks, call, 1, past)[0]), [one.sort_index() for one in lists]


def begin(home, caller=None, methods=("least_engaged", "whittle"), **options):
    past = WORLD.run(12, caller or by_lot(80, 0))
    start(home, problem(60, lasts=2, **options), pd.concat(past[0]), LOG, methods)
    return past


def test_nobody_is_listed_while_resting_or_held_out_and_the_track_record_is_a_recount(home):
    table, lists = follow(home, begin(home, rest=1), 6, holdout=0.25)
    called, held = (np.array([one[name] for one in lists]) for name in ("decision", "holdout"))
    assert (called.sum(axis=1) == 45).all()
    assert (held.sum(axis=1) == 15).all()
    assert not (called[:-1] & (called + held)[1:]).any()
    assert not any((held[:-back] & (called + held)[back:]).any() for back in (1, 2))

    outcomes = by_week(table, "outcome").to_numpy()[12:]
    sums, calls = outcomes[1:-1] + outcomes[2:], (called[:-1] + 0.75 * called[1:])[:4]
    offered, out = called[:4] > 0, held[:4] > 0
    record = track_record(open_plan(home, "plan"))
    assert (record.instances, record.effect.offered, record.effect.held_out) == (4, 180, 60)
    assert record.effect.per_person == pytest.approx(sums[offered].mean() - sums[out].mean())
    assert record.achieved == pytest.approx(45 * record.effect.per_person / calls[offered].mean())
    read_back = recorded_decisions(open_plan(home, "plan"), record.lines[0].instance).astype({"item": int})
    np.testing.assert_array_equal(read_back.sort_values("item")["outcome_benefits"], sums[0])


@pytest.mark.slow
def test_later_offers_to_the_same_people_are_not_counted_twice(home):
    table, lists = follow(home, begin(home), 4, holdout=0.25)
    called = np.array([one["decision"] for one in lists])
    repeats = (called[:2] + 0.75 * called[1:3])[called[:2] > 0].mean()
    record = track_record(open_plan(home, "plan"))
    assert repeats > 1.1
    assert record.achieved == pytest.approx(45 * record.effect.per_person / repeats)
    assert give(home, table).achieved == record.achieved


def test_a_list_whose_calls_are_not_in_the_log_yet_still_earns_a_rest(home):
    past = begin(home, rest=2)
    table = pd.concat(WORLD.run(2, lambda weeks, states: np.zeros(400, bool), 1, past)[0])
    one, two = (
        set(decide(home, part).table.query("decision > 0")["item"]) for part in (table.iloc[:-400], table)
    )
    assert (len(one), len(two), one & two) == (60, 60, set())


def test_the_same_log_gets_the_recorded_list_back(home):
    table, lists = follow(home, begin(home, rest=1), 3, holdout=0.25)
    again = decide(home, table, holdout=0.25, date=table["week"].max().to_pydatetime())
    assert again.is_recorded
    assert again.table["decision"].sum() == lists[-1]["decision"].sum()


def test_a_list_that_runs_out_of_people_says_so(home):
    begin(home, rest=1)
    assert "few_eligible" in codes(decide(home, log(people=400, calls=80), changes={"rest": 10}))


@pytest.mark.slow
def test_a_retraining_does_not_test_methods_on_the_plans_own_choices(home):
    table, _ = follow(home, begin(home), 5, holdout=0.25)
    assert retrained(home, table) is None
    summary = get_study(home, get_plan(home, "plan").run.study_id).summary
    assert np.array(summary.log.counts)[:, :2].sum() == 12 * 400
    assert decide(home, table, holdout=0.25, date=table["week"].max().to_pydatetime()).is_recorded


@pytest.mark.slow
def test_a_pilot_makes_a_trial_of_a_log_that_could_not_tell(home):
    past = begin(home, lambda weeks, states: first(-WORLD.b, 60), ["least_engaged"], depends_on="b", rest=1)
    assert not get_study(home, 1).summary.log.can_tell
    table, lists = follow(home, past, 10, pilot=0.5)
    for one in lists:
        assert one[["decision", "holdout", "by_lot"]].sum().tolist() == [60, 30, 30]
        assert not (one["holdout"] & one["decision"]).any()
    assert not (lists[0]["decision"] & lists[1]["decision"]).any()

    assert retrained(home, table) is None
    study = get_study(home, get_plan(home, "plan").run.study_id)
    assert (study.summary.log.can_tell, study.scoring.randomised) == (True, True)
    # Each week 60 rest, 60 have a chance of a half, and the other 280 share 30 places.
    assert np.array(study.summary.log.counts)[[2, 10], :2].tolist() == [[8 * 250, 8 * 30], [8 * 30, 8 * 30]]


def test_a_pilot_keeps_to_the_budget_and_the_quotas(home):
    table = log().assign(minutes=lambda rows: 5 + rows["person"] % 7)
    rules = {"costs": "minutes", "budget": 240, "groups": "site", "quotas": {"north": 0.5}}
    start(home, problem() | rules, table, LOG, ["least_engaged"])
    decided = decide(home, table, pilot=0.4, keep=("minutes", "site"))
    listed = decided.origin.typed_columns(["minutes", "site"])[decided.table["decision"] > 0]
    assert decided.table["by_lot"].sum() > 3
    assert listed["minutes"].sum() <= 240
    assert (listed["site"] == "north").mean() >= 0.5
    assert "pilot" in codes(decided)


def test_a_pilot_that_cannot_be_had_is_refused(home):
    begin(home)
    with refused("bad_option", "0.05"):
        decide(home, log(), pilot=0.05)
    with refused("conflicting_options"):
        decide(home, log(), pilot=0.5, holdout=0.1)


def test_only_a_log_can_have_a_pilot(home):
    start(home, TRIAL, people(600), POOL)
    with refused("not_applicable", "log"):
        decide(home, people(), pilot=0.5)
