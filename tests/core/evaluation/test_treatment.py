from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.evaluation.contenders import Entry
from core.evaluation.verdict import verdicts
from core.study.file import parse_study
from tests.core.evaluation.summaries import data_summary
from tests.core.evaluation.test_verdict import NOISE, outcomes
from tests.core.studies import TOP_2, prepared, run
from tests.refusals import refused


def judged(random, rule, model, randomised=True, **data):
    """Each is what lists achieve over treating nobody. The model leads on validation."""
    methods = [{"name": "pfl", "label": label} for label in ("rule", "model")]
    problem = TOP_2 | {"benefits": {"treatment": "called", "outcome": "stayed", "randomised": randomised}}
    study = parse_study({"seeds": 1, "data": {"features": "f"}, "problem": problem, "methods": methods})
    entries = [
        Entry(run, label, 0, {}, None, "done", -run, replace(outcomes(50 - achieved), random=random))
        for run, (label, achieved) in enumerate({"rule": rule, "model": model}.items())
    ]
    return verdicts(study, entries, data_summary(**data))[0]


@pytest.mark.parametrize(
    ("random", "model", "said"),
    [
        (-5, np.zeros(40), "harm on average. “model” treats nobody: its list is empty."),
        (-5, NOISE[2] - NOISE[2].mean(), "harm on average. A list that only avoids that harm"),
        (0, NOISE[2] - NOISE[2].mean(), "harm those whom “rule” chooses."),
    ],
)
def test_a_list_that_only_withholds_a_harmful_treatment_is_no_gain(random, model, said):
    verdict = judged(random + NOISE[0], -9 + NOISE[1], model)
    assert verdict.sentence.startswith("No gain over “rule” can be claimed.")
    assert said in verdict.sentence
    assert "consider stopping" in verdict.advice
    assert verdict.comparisons[0].outcome is None
    assert verdict.decide_with.label == verdict.recommended.label == "rule"


def test_an_empty_list_is_not_the_better_bet_even_where_no_harm_is_proven():
    verdict = judged(NOISE[0], NOISE[1] - NOISE[1].mean() - 0.1, np.zeros(40))
    assert verdict.doubts == ["“model” treats nobody: its list is empty."]
    assert verdict.decide_with.label == "rule"


def test_finding_those_whom_a_harmful_treatment_helps_is_a_gain_and_the_harm_is_still_said():
    verdict = judged(-5 + NOISE[0], -9 + NOISE[1], 4 + NOISE[2])
    assert (verdict.comparisons[0].outcome, verdict.decide_with.label) == ("better", "model")
    assert verdict.notes[0] == "The treatment seems to do harm on average."


def test_a_gain_counts_only_if_chance_decided_who_was_treated():
    lists = 2 + NOISE[0], 3 + NOISE[1], 9 + NOISE[2]
    trial, log = judged(*lists), judged(*lists, randomised=False)
    assert (trial.decide_with.label, trial.doubts) == ("model", [])
    assert trial.sentence.startswith("As trained here, “model” makes better decisions")
    assert (log.decide_with.label, log.comparisons[0].outcome) == ("rule", None)
    assert "This was no trial" in log.sentence


def staff_calls(exclude=(), **keys):
    """The verdict on a log in which every call helps, but calls went to those at risk."""
    rng = np.random.default_rng(0)
    risk, seen = rng.uniform(size=(2, 4_000))
    called = rng.uniform(size=4_000) < 0.05 + 0.5 * risk + 0.4 * seen  # staff also go by what they see
    stayed = rng.uniform(size=4_000) < 0.95 - 0.3 * risk - 0.6 * seen + 0.05 * called
    log = pd.DataFrame(
        {"age": rng.integers(18, 45, 4_000), "risk": risk, "called": called, "stayed": stayed * 1}
    )
    ready = prepared(
        {
            "template": "outreach",
            "budget": 10,
            "benefits": {"treatment": "called", "outcome": "stayed"} | keys,
        },
        data={"cohort_size": 50, "exclude": exclude},
        methods=[{"name": "rule", "column": "risk", "label": "rule"}, "pfl"],
        split={"fractions": [0.5, 0.1, 0.4]},
        features=log,
    )
    entries = [
        Entry(number, key.label, 0, {}, None, "done", -number, run(ready, number).results[0].outcomes)
        for number, key in enumerate(ready.study.runs())
    ]
    return verdicts(ready.study, entries, ready.summary)[0]


def test_calls_that_staff_chose_endorse_no_gain_however_the_refusal_is_answered():
    with refused("not_randomised", "'risk'"):
        staff_calls()
    for verdict in (staff_calls(depends_on="risk", randomised=False), staff_calls(exclude="risk")):
        assert (verdict.comparisons[0].outcome, verdict.decide_with.label) == (None, "rule")
