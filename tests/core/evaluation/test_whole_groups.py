"""Where whole groups were randomised, the split keeps each together and the verdict counts it as one unit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.trials import HONEST, Schools, compared, verdict_rate
from core.evaluation.results import Outcomes
from core.evaluation.verdict_text import more_test_data
from core.runs.prepare import prepare
from core.runs.what_if import Seeds, achieved_by_limit
from tests.core.studies import prepared, run
from tests.refusals import refused

TRIAL = {"template": "top_k", "k": 20, "benefits": {"treatment": "treated", "outcome": "score"}}
RULES = [{"name": "rule", "column": name, "label": name} for name in ("distance", "poverty")]
SPLIT = {"fractions": [0.5, 0.1, 0.4]}


def study(table, problem=TRIAL, split=SPLIT, **data):
    return prepared(problem, data=data or {"cohort_size": 100}, features=table, methods=RULES, split=split)


def width(comparison):
    return comparison.high - comparison.low


@pytest.fixture(scope="module")
def pupils():
    return Schools().table(0)


def test_the_column_whose_values_share_an_arm_is_the_group_and_no_input(pupils):
    ready = study(pupils)
    assert (ready.study.split.group, ready.study.data.inputs) == ("school", ("poverty", "distance"))
    assert compared(ready) == compared(study(pupils, split=SPLIT | {"group": "school"}))


def test_it_may_hold_numbers_or_be_excluded_and_schools_go_before_their_classes(pupils):
    numbered = pupils.assign(school=pupils["school"].str[1:].astype(int) + 17_000)
    assert study(numbered).study.split.group == "school"
    assert study(pupils, cohort_size=100, exclude="school").study.split.group == "school"
    classes = pupils.assign(room=pupils["school"] + np.resize(["a", "b"], len(pupils)))
    assert study(classes.iloc[:, ::-1]).study.split.group == "school"


def test_another_spelling_of_the_arm_and_a_few_repeated_rows_are_no_groups(pupils):
    treated = np.append(np.ones(6, int), np.random.default_rng(0).integers(2, size=len(pupils) - 6))
    people = pupils.assign(
        treated=treated, arm=np.where(treated, "letter", "none"), person=np.arange(len(pupils)).clip(5)
    )
    assert study(people, cohort_size=100, exclude=["arm", "person"]).study.split.group is None


def test_a_stored_study_keeps_its_split(pupils):
    ready = study(pupils)
    stored = ready.study.model_copy(update={"split": ready.study.split.model_copy(update={"group": None})})
    assert prepare(stored, ready.dataset.files, check=False).study.split.group is None


def test_groups_that_are_in_every_instance_are_refused_with_the_reason(pupils):
    weekly = pupils.assign(week=np.resize(np.arange(40), len(pupils)))
    with refused("too_little_data", "'school'", keys=["cohort_size"]):
        study(weekly, instance="week")


def test_a_later_outcome_is_still_refused(pupils):
    attended = np.random.default_rng(0).random(len(pupils)) < 0.3 + 0.3 * pupils["treated"]
    with refused("not_randomised", "'attended'"):
        study(pupils.assign(attended=np.where(attended, "often", "seldom")))


def test_instances_within_groups_get_the_t_interval_of_the_groups_means():
    rng = np.random.default_rng(0)
    shops = np.arange(60).repeat(10)  # ten days of each, with two items a day
    leads = rng.normal(size=60)[shops] + rng.normal(size=600)
    table = pd.DataFrame(
        {
            "shop": shops.repeat(2),
            "day": np.arange(600).repeat(2),
            "distance": np.resize([1, 0], 1_200),
            "poverty": np.resize([0, 1], 1_200),
            "gain": np.column_stack([np.zeros(600), leads]).ravel(),
        }
    )
    problem = {"template": "top_k", "k": 1, "benefits": "gain"}
    ready = study(table, problem, SPLIT | {"group": "shop"}, instance="day")
    tested = np.unique(table["shop"][ready.folds[0].test.rows])
    expected = stats.ttest_1samp(-leads.reshape(60, 10).mean(axis=1)[tested], 0).confidence_interval()
    found = compared(ready)
    assert (found.low, found.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("split", [SPLIT, {"folds": 3}], ids=["once", "folds"])
def test_lists_that_mix_the_groups_get_a_wider_interval_and_it_is_stored(pupils, split):
    ready = study(pupils, split=split)
    assert width(compared(ready)) > 1.3 * width(compared(ready, by_groups=False))
    outcomes = run(ready).results[0].outcomes
    assert outcomes.groups.sizes.sum() == pytest.approx(len(outcomes))
    np.testing.assert_equal(vars(Outcomes.from_bytes(outcomes.to_bytes()).groups), vars(outcomes.groups))
    assert Outcomes.from_bytes(replace(outcomes, groups=None).to_bytes()).groups is None


@pytest.mark.parametrize("split", [SPLIT, {"folds": 3}], ids=["once", "folds"])
def test_the_gain_at_todays_budget_is_the_verdicts_with_its_interval(pupils, split):
    ready = study(pupils, split=split)
    baseline, rival = (Seeds([run(ready, number).policy], None) for number in (0, 1))
    curve, found = achieved_by_limit(ready, {}, rival, baseline, 1).set_index("limit"), compared(ready)
    gains = curve.loc[20, ["low", "ours", "high"]] - curve.loc[20, "theirs"]
    assert gains.tolist() == pytest.approx([-found.high, -found.difference, -found.low])


def test_fewer_than_ten_tested_groups_give_no_verdict():
    found = compared(Schools(count=20, pupils=200).prepared(0))
    assert (found.outcome, "only 8 of the 10 groups" in found.reason) == (None, True)
    assert "Add more groups" in found.reason


def test_an_unclear_verdict_asks_for_more_groups():
    found = compared(ready := study(pupils := Schools(effect=0.5).table(0)))
    tested = pupils["school"][ready.dataset.layout.rows.anchor.index[ready.folds[0].test.rows]].nunique()
    asked = more_test_data(found.needs, found.tested)
    assert f"as many groups ({found.needs.groups:,} in the test instead of {tested})" in asked
    assert found.needs.groups > tested


def test_a_real_effect_is_still_found():
    assert compared(Schools(effect=4).prepared(0)).outcome == "better"


def test_the_real_schools_are_found_and_not_refused(shared_data):
    ready = prepared(
        TRIAL | {"benefits": {"treatment": "treatment", "outcome": "outcome.test.score"}},
        data={"cohort_size": 100},
        features=(shared_data / "trials" / "schools.csv").read_bytes(),
    )
    assert (ready.study.split.group, "school" in ready.study.data.inputs) == ("school", False)


@pytest.mark.slow
@pytest.mark.parametrize("stated", [True, False])
def test_trials_with_no_effect_rarely_get_a_verdict(stated):
    assert verdict_rate(Schools(stated=stated), 400) <= 0.065


@pytest.mark.slow
@pytest.mark.parametrize("trial", HONEST.values(), ids=list(HONEST))
def test_honest_trials_are_almost_never_refused(trial):
    assert sum(map(trial.is_refused, range(300))) <= 2
