"""What a log can be taken to show, whether its treatments went by lot or not."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.logs import studies
from benchmarks.logs.worlds import NoEffect, Relapse, by_lot, by_risk, first
from core.errors import Key
from core.evaluation.log_summary import LogSummary
from core.runs.replay import Replay
from tests.core.logs.logs import log, study
from tests.core.studies import run
from tests.refusals import refused


def verdict(table, methods=("in_turn", "whittle"), calls=150, **trial):
    return studies.run([table], studies.study(methods, calls, **trial)).verdicts[0]


def the_worst(calls, seed):
    """Staff who always call the same kind of person."""
    return lambda weeks, states: first(-weeks[-1]["b"].to_numpy(), calls)


def with_own_rest(calls, seed):
    rng = np.random.default_rng(seed)
    return lambda weeks, states: first(
        rng.random(len(states)) - sum(one["called"] for one in weeks[-4:-1]), calls
    )


def test_a_log_of_45_000_rows_gets_a_verdict():
    found = verdict(log(people=1_500, weeks=30, calls=150, seed=1))
    (compared,) = found.comparisons
    assert (found.reason, compared.tested.instances, found.doubts) == (None, 12, [])


def test_a_few_large_periods_are_enough():
    (compared,) = verdict(log(people=6_000, weeks=7, calls=1_200), calls=600).comparisons
    assert (compared.outcome, compared.tested.instances) == ("better", 3)


def test_calls_that_followed_the_outcome_are_refused_until_the_study_says_so():
    with refused("not_randomised", "'outcome'", keys=[Key("depends_on")]):
        study(log(caller=by_risk))


@pytest.mark.slow
def test_a_gain_from_a_log_that_was_no_trial_comes_with_what_would_undo_it():
    found = verdict(
        log(people=10_000, weeks=30, calls=2_000, caller=by_risk), calls=1_000, depends_on=["outcome", "b"]
    )
    assert found.comparisons[0].outcome == "better"
    assert "no trial" in found.sentence
    assert "odds" in found.sentence


@pytest.mark.slow
def test_estimated_chances_remove_the_bias_of_calling_those_at_risk():
    table = log(NoEffect, people=3_000, weeks=20, calls=450, caller=by_risk)
    ready = study(table, depends_on="b")
    rows = ready.dataset.source.log(np.arange(len(ready.targets)))
    ahead = rows.log.sums_ahead[rows.entries]
    assert ahead[rows.arms == 1].mean() - ahead[rows.arms == 0].mean() < -0.5
    assert abs(ready.targets[ready.dataset.source.assignment.overlap].mean()) < 0.08


def test_lists_are_judged_only_where_the_arms_overlap():
    table = log(people=1_000, calls=100, caller=by_risk)
    ready = study(table, depends_on="b", methods=["in_turn"])
    replay, overlap = Replay(ready, run(ready).policy), ready.dataset.source.assignment.overlap
    assert 0.3 < overlap.mean() < 0.9
    assert overlap[replay.part.rows][replay.decisions.values > 0].all()
    assert not ready.targets[~overlap].any()
    assert sum(map(sum, np.array(ready.summary.log.counts)[:, :2])) == len(overlap)


def test_a_log_with_no_overlap_claims_nothing_and_offers_a_pilot():
    found = verdict(log(caller=the_worst), calls=60, depends_on="b")
    assert (found.comparisons[0].outcome, found.decide_with.label) == (None, "in_turn")
    assert "pilot" in found.advice


def test_a_rest_that_the_log_kept_is_no_sign_of_choosing():
    ready = study(log(people=1_000, calls=150, caller=with_own_rest))
    rows, assignment = (
        ready.dataset.source.log(np.arange(len(ready.targets))),
        ready.dataset.source.assignment,
    )
    np.testing.assert_array_equal(assignment.in_running, rows.waited > 3)
    assert assignment.chances[1, -1_000:][rows.waited[-1_000:] > 3] == pytest.approx(150 / 550)


def test_a_hidden_reason_of_the_stated_strength_can_do_no_more_than_the_gain():
    """The worst reweighting of two equally likely outcomes, by 1/Γ to Γ, found by search."""
    facts = {"people": 1, "places": 1, "lasts": 1, "overlap": 1, "can_tell": True, "counts": ()}
    worst = 0.0
    for share in np.linspace(0.01, 0.99, 99):
        summary = LogSummary(longest=1, spread=np.sqrt(share * (1 - share)), exposure=1, **facts)
        factor = summary.hidden_reason(0.2)
        raised = min(factor * share, 1 - (1 - share) / factor)
        worst = max(worst, 2 * (raised - share))
    assert worst == pytest.approx(0.2, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize(("caller", "trial"), [(by_lot, {}), (by_risk, {"depends_on": ["outcome", "b"]})])
def test_with_no_effect_a_verdict_is_rare(caller, trial):
    logs = (pd.concat(NoEffect(600, seed).run(20, caller(90, seed))[0]) for seed in range(60))
    outcomes = [verdict(one, ("least_engaged", "pfl"), 60, **trial).comparisons[0].outcome for one in logs]
    assert sum(one in ("better", "worse") for one in outcomes) <= 7


@pytest.mark.slow
def test_a_pilot_of_the_stated_length_can_detect_the_stated_gain():
    world, rng, chances = Relapse(2_000, 0), np.random.default_rng(0), []
    summary = study(
        log(people=2_000, weeks=30, calls=200, caller=the_worst), budget=200, depends_on="b"
    ).summary.log

    def pilot(weeks, states):
        listed = first(-world.b, 200)
        chances.append(np.where(listed, 0.5, 100 / 1_800))
        return first(listed * rng.random(2_000), 100) | first(~listed * rng.random(2_000), 100)

    table = pd.concat(world.run(summary.pilot_periods(0.5), pilot)[0])
    table["chance"] = np.concatenate(chances)
    today = {"name": "rule", "column": "b", "better": "lower"}
    (compared,) = verdict(table, (today, "whittle"), 200, propensity="chance", lasts=6).comparisons
    assert compared.detectable == pytest.approx(summary.pilot_gain, rel=0.25)
