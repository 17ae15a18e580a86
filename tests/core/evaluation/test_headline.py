import numpy as np
import pytest
from scipy import stats

from core.evaluation.headline import headline
from core.evaluation.scale import Scale
from core.study.file import parse_study
from tests.core.evaluation.summaries import data_summary
from tests.core.evaluation.test_verdict import judged, symmetric

MONTHLY = Scale("visits", "more visits", "month", 20)
TRIAL = {"treatment": "called", "outcome": "attended"}
ORDERS = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1}


def said(rival, leads=True, **more):
    verdict = judged({"base": np.full(len(rival), 20.0), "new": rival}, {1: 1.0 if leads else 9.0}, **more)
    return headline(verdict, {"base": "Old", "new": "New"}, MONTHLY)


def test_a_proven_gain_is_one_figure_one_action_and_students_interval():
    gains = 5 + symmetric(40, 2)
    low, high = stats.ttest_1samp(20 * gains, 0).confidence_interval(0.95)
    found = said(20 - gains)
    assert (found.result, found.action) == ("100 more visits per month", "Use “New” in place of “Old”.")
    assert found.certainty == f"The gain is very likely between {low:.3g} and {high:.3g}."


@pytest.mark.parametrize(
    ("gain", "leads", "result", "action", "certainty"),
    [
        (0.25, True, "Perhaps 5 more visits per month", "“New” is a better bet than “Old”.", "not proven"),
        (0.25, False, "No proven gain", "Keep “Old”.", "worse and"),
        (-5, True, "No method does better", "Keep “Old”.", "very likely worse by 87"),
    ],
)
def test_what_is_unproven_never_reads_as_a_gain(gain, leads, result, action, certainty):
    found = said(20 - gain + symmetric(40, 2), leads)
    assert (found.result, found.action, found.is_proven) == (result, action, False)
    assert certainty in found.certainty


def test_without_a_verdict_it_says_why():
    assert "only 8 of the 10" in said(np.full(8, 3.0)).certainty
    assert said(np.full(40, 3.0), statuses={1: "failed"}).certainty == "A run of “new” failed."


@pytest.mark.parametrize(
    ("problem", "data", "brief", "written"),
    [
        ({"benefits": TRIAL}, {"cohort_size": 30}, {}, "0.21 more “attended” per list of 30"),
        ({"benefits": TRIAL | {"better": "lower"}}, {}, {}, "0.21 fewer “attended” per decision"),
        ({}, {"cohort_size": 10, "population": 2_000}, {}, "43 more “profit” per list of 2,000"),
        ({}, {}, {"units": "euros", "period": "week", "per_period": 7}, "1.5 more euros per week"),
        ({}, {}, {"per_period": 10}, "2.14 more “profit” per 10 decisions"),
        (ORDERS, {}, {}, "0.214 saved in cost per decision"),
        (ORDERS, {}, {"units": "euros"}, "0.214 euros saved per decision"),
        (ORDERS, {}, {"units": "euros saved"}, "0.214 euros saved per decision"),
    ],
)
def test_a_gain_is_written_in_the_users_terms(problem, data, brief, written):
    given = problem if problem is ORDERS else {"template": "top_k", "benefits": "profit", "k": 2} | problem
    study = parse_study(
        {"data": {"features": "f"} | data, "problem": given, "methods": ["pfl"], "brief": brief}
    )
    assert Scale.of(study, data_summary(maximise=problem is not ORDERS)).gain(0.214) == written


@pytest.mark.parametrize(
    ("brief", "scope"),
    [
        ({}, ""),
        ({"period": "week", "per_period": 25}, "These figures are for 5,000 to choose from per week."),
    ],
)
def test_a_period_of_several_lists_says_how_many_rows_it_has(brief, scope):
    problem, data = {"template": "top_k", "benefits": "profit", "k": 2}, {"features": "f", "cohort_size": 200}
    study = parse_study({"data": data, "problem": problem, "methods": ["pfl"], "brief": brief})
    assert Scale.of(study, data_summary()).scope == scope
