import numpy as np
import pytest

from core.evaluation.contenders import Entry
from core.evaluation.verdict import verdicts
from core.examples import outreach
from tests.core.studies import LONG, TOP_2, decided, long_table, prepared, run
from tests.refusals import refused

STUDY = outreach.EXAMPLE.study
TRIAL = STUDY["problem"]["benefits"]


def study(table, trial=TRIAL):
    problem, data = STUDY["problem"] | {"benefits": trial}, {"item": "mother", "cohort_size": 200}
    return prepared(problem, features=table, data=data, split=STUDY["split"], methods=STUDY["methods"][:2])


@pytest.fixture(scope="module")
def programme():
    table = outreach.trial()
    ready = study(table)
    return table, ready, [run(ready, number) for number in (0, 1)]


def test_the_reported_gain_agrees_with_the_true_gain(programme):
    table, ready, outputs = programme
    entries = [
        Entry(number, key.label, 0, {}, None, "done", 0.0, output.results[0].outcomes)
        for number, (key, output) in enumerate(zip(ready.study.runs(), outputs, strict=True))
    ]
    (compared,) = verdicts(ready.study, entries, ready.summary)[0].comparisons
    lists = np.split(ready.folds[0].test.rows, ready.folds[0].test.offsets[1:-1])
    effect = outreach.true_effect(table)
    rule, model = (
        np.mean([effect[rows] @ decided(ready, output, table.iloc[rows]).table["decision"] for rows in lists])
        for output in outputs
    )
    assert compared.outcome == "better"
    assert -compared.high <= model - rule <= -compared.low


def test_the_list_favours_those_whom_a_call_helps(programme):
    _, ready, outputs = programme
    new = outreach.mothers(1_000, seed=2)
    listed = decided(ready, outputs[1], new).table["decision"].to_numpy() == 1
    effect, anyway = outreach.true_effect(new), outreach.chance_without_call(new)
    assert (
        listed[effect > np.quantile(effect, 0.8)].mean()
        > 2 * listed[anyway > np.quantile(anyway, 0.8)].mean()
    )
    assert new["call_minutes"][listed].sum() <= 1_500 + 1e-6
    assert (new["area"][listed] == "rural").mean() >= 0.4


def test_treatment_and_outcome_are_no_inputs_and_test_outcomes_teach_nothing(programme):
    table, ready, outputs = programme
    assert not {"called", "stayed"} & set(ready.study.data.inputs)
    tested = table.index.isin(ready.folds[0].test.rows)
    assert run(study(table.assign(stayed=table["stayed"] ^ tested)), 1).policy == outputs[1].policy


def test_scores_are_unbiased_under_known_unequal_propensities():
    table, rng = outreach.mothers(20_000, seed=3), np.random.default_rng(0)
    table["chance"] = np.where(table["age"] > 26, 0.8, 0.2)
    table["called"] = (rng.random(len(table)) < table["chance"]).astype(int)
    table["stayed"] = 5.0 * (table["age"] > 26) + 2 * table["called"] + rng.normal(size=len(table))
    for better, effect in (("higher", 2), ("lower", -2)):
        test = study(table, TRIAL | {"propensity": "chance", "better": better}).tasks()[2]
        assert test.targets.mean() == pytest.approx(effect, abs=0.1)


def test_a_trial_that_cannot_be_scored_is_refused():
    table = outreach.trial(2_000)
    with refused("not_randomised", "0.02", "0.98"):
        study(table, TRIAL | {"propensity": 0.99})
    with refused("bad_value", "be 1", "or 0", row=2, column="called"):
        study(table.assign(called=table["called"].where(table.index > 0, 2)))
    with refused("too_little_data", "5 untreated"):
        study(table.assign(called=1))


def test_the_arms_may_be_named():
    table, called = long_table(), np.random.default_rng(0).random(360) < 1 / 3
    problem = TOP_2 | {"benefits": {"treatment": "arm", "outcome": "value"}}

    def scores(arm):
        return prepared(problem, features=table.assign(arm=arm), data=LONG).tasks()[0].targets

    assert np.array_equal(scores(np.where(called, "Call", "Control")), scores(called * 1))
    with refused("missing_option", "'a', 'b'", column="arm", keys=["control"]):
        scores(np.where(called, "A", "B"))
