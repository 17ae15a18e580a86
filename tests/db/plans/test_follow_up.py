"""Outcomes that are missing more on one side of a comparison give no verdict."""

import pandas as pd

from core.plans.record import Line
from core.plans.track_record import TrackRecord
from core.plans.tracking.baseline import AgainstBaseline
from tests.db.plans.programmes import CALLS, POOL, TRIAL, codes, decide, give, people, start


def test_no_effect_is_claimed_while_those_held_out_are_followed_up_less(home):
    start(home, TRIAL, people(2000), POOL)
    week = people(2000, seed=5)
    held_out = decide(home, week, holdout=0.5).table.set_index("item")["holdout"][week["id"]].to_numpy() == 1
    record = give(home, week[~(held_out & (week["came"] == 1))])
    assert codes(record) == ["outcomes_uneven"]
    assert (record.outcome, record.effect, record.achieved, record.lines[0].achieved) == (None,) * 4
    assert give(home, week).outcome == "unclear"  # the simulated outcomes ignore the plan's calls


def test_no_lead_is_claimed_while_the_baselines_choices_lack_outcomes(home):
    start(home, CALLS, people(600), POOL)
    weeks = [people(seed=seed) for seed in range(1, 13)]
    for week in weeks:
        decide(home, week)
    record = give(home, pd.concat(week.drop(week["risk"].nlargest(3).index) for week in weeks))
    assert (codes(record), record.outcome, record.baseline) == (["outcomes_uneven"], None, None)


def test_the_means_are_over_the_instances_that_the_baseline_decided_too():
    lines = [
        Line("", "", 1, "", None, "", 1, False, {}, known=1, achieved=achieved, baseline=baseline, best=100.0)
        for achieved, baseline in ((1.0, 2.0), (99.0, None))
    ]
    record = AgainstBaseline().summarise(TrackRecord("plan", lines, True, "rule"))
    assert (record.achieved, record.baseline) == (1.0, 2.0)
