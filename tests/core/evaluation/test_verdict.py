import numpy as np
import pytest
from scipy import stats

import dflboard
from benchmarks.verdict import PROMISED, rates
from core.evaluation.contenders import Choice, Entry
from core.evaluation.interval import paired_interval
from core.evaluation.penalties import Corrections, Penalty
from core.evaluation.results import Outcomes
from core.evaluation.verdict import verdicts
from core.examples.registry import EXAMPLES
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import parse_study, read_study
from core.tables import Files
from tests.core.evaluation.summaries import data_summary
from tests.core.studies import KNAPSACK, LONG, TOP_2, long_table

NOISE = np.random.default_rng(0).normal(size=(4, 40))
PENALTY_CASE = "large penalty on 2% of instances"


def outcomes(regret):
    n = len(regret)
    return Outcomes(
        np.arange(n).astype(str).astype(object),
        np.full(n, 50.0),
        50 - regret,
        np.zeros(n),
        regret,
        np.zeros(n, bool),
        np.zeros(n),
    )


def judged(regrets, validation=None, statuses=None, problem=TOP_2, methods=None, **data):
    """`regrets` maps a label to its regret per instance, which both seeds share."""
    methods = [(methods or {}).get(label, {"name": "pfl"}) | {"label": label} for label in regrets]
    study = parse_study({"seeds": 2, "data": {"features": "f"}, "problem": problem, "methods": methods})
    entries = []
    for run, key in enumerate(study.runs()):
        status = (statuses or {}).get(run, "done")
        result = outcomes(regrets[key.label]) if status == "done" else None
        entries.append(
            Entry(run, key.label, key.seed, {}, None, status, (validation or {}).get(run, 5.0), result)
        )
    return verdicts(study, entries, data_summary(**data))[0]


def test_a_symmetric_sample_gets_students_interval():
    sample = 3 + np.concatenate([NOISE[0], -NOISE[0]])
    found = paired_interval(sample[None], comparisons=2, sequential=False)
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(sample, 0).confidence_interval(0.975))


def test_skew_widens_its_own_side_and_seeds_widen_both():
    sample, shifts = np.exp(NOISE[0]), np.array([-0.2, 0.0, 0.2])
    t, s = stats.t.ppf(0.975, 39), sample.std(ddof=1)
    plain, seeds = t * s / 40**0.5, stats.t.ppf(0.975, 2) * 0.2 / 3**0.5
    skewed = plain + (stats.skew(sample) + 1.5) * (2 * t**2 + 1) * s / 240
    found = paired_interval(sample + shifts[:, None], 1, sequential=False)
    assert found.low == pytest.approx(sample.mean() - np.hypot(plain, seeds))
    assert found.high == pytest.approx(sample.mean() + np.hypot(skewed, seeds))


def test_a_slow_drift_counts_as_few_observations():
    drift = np.linspace(-1, 2, 100)[None]
    assert paired_interval(drift, 1, sequential=False).outcome == "worse"
    assert paired_interval(drift, 1, sequential=True).outcome == "unclear"


@pytest.mark.parametrize("rivals", [1, pytest.param(5, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", PROMISED)
def test_false_verdicts_are_rare_and_real_gains_are_found(case, rivals):
    false, found = rates(PROMISED[case], rivals)
    assert false <= 0.065
    assert found > 0.5 or case in ("seed effect of 5 standard errors", "autocorrelation 0.9", PENALTY_CASE)


def test_the_recommendation_is_the_best_on_validation_among_the_better():
    regrets = {"base": 9 + NOISE[0], "far": 3 + NOISE[1], "near": 6 + NOISE[2], "same": 9 + NOISE[3]}
    verdict = judged(regrets, validation={2: 4.0, 6: 3.0, 3: 0.0, 7: 0.0})
    assert [one.outcome for one in verdict.comparisons] == ["better", "better", "unclear"]
    assert (verdict.recommended.label, verdict.recommended.run) == ("near", 6)
    assert verdict.sentence.startswith("“near” makes better decisions than “base”")


def test_the_leader_is_the_one_to_decide_with_even_if_its_lead_is_unproven():
    verdict = judged({"base": 9 + NOISE[0], "rival": 8.91 + NOISE[0][::-1]}, validation={3: 1.0})
    assert (verdict.recommended.label, verdict.comparisons[0].outcome) == ("base", "unclear")
    assert verdict.leader == verdict.decide_with == Choice("rival", None, 3)
    assert verdict.comparisons[0].share == pytest.approx(-0.09 / (9 + NOISE[0].mean()))
    assert (
        "unproven. In the test it is ahead by 0.09 per decision (1.0% closer to the best in hindsight)"
        in verdict.advice
    )


@pytest.mark.parametrize(
    ("near", "far", "leader", "chosen", "why"),
    [
        (8.9, 3, "near", "far", ": of the methods with a proven gain, it did best"),
        (8.9, 3, "base", "far", ": of the methods with a proven gain, it did best"),
        (8.9, 8.8, "near", "near", ": it did best"),
        (8.9, 8.8, "base", "base", ": it did best"),
        (9.1, 8.8, "near", "base", ". “near” did best on the data set aside for choosing a method, but is behind"),
        (12, 8.8, "near", "base", ". “near” did best on the data set aside for choosing a method, but is behind"),
    ],
)  # fmt: skip
def test_a_proven_gain_comes_first_then_a_leader_that_is_not_behind(near, far, leader, chosen, why):
    regrets = {"base": 9 + NOISE[0], "near": near + NOISE[0][::-1], "far": far + NOISE[0][::-1]}
    verdict = judged(regrets, validation={list(regrets).index(leader): 1.0})
    assert (verdict.leader.label, verdict.decide_with.label) == (leader, chosen)
    assert verdict.advice.startswith(f"Decide with “{chosen}”{why}")
    assert {label for label in regrets if f"“{label}”" in verdict.sentence} == {"base", chosen}
    assert chosen == "base" or verdict.alternative == verdict.decide_with


def test_there_is_a_leader_without_a_verdict_but_never_one_without_a_finite_regret():
    regrets = {"base": 9 + NOISE[0, :9], "a": 3 + NOISE[1, :9], "b": 3 + NOISE[2, :9]}
    verdict = judged(regrets, validation={1: None, 4: None, 2: 4.0})
    assert (verdict.recommended, verdict.leader.label, verdict.decide_with.label) == (None, "b", "b")


def test_no_gain_beyond_the_baselines_whole_regret_is_called_detectable():
    spike = np.eye(40)[0]
    verdict = judged({"base": 40 * spike, "rival": 39 * spike[::-1]})
    assert (verdict.comparisons[0].outcome, verdict.comparisons[0].detectable) == ("unclear", None)
    assert "even a large gain could go unproven" in verdict.sentence
    perfect = judged({"base": 0 * spike, "rival": spike})
    assert perfect.comparisons[0].share is None
    assert "the best possible decision every time" in perfect.sentence


def symmetric(count, deviation):
    """Values with a mean of 0, no skew, and exactly this standard deviation."""
    values = np.linspace(-1, 1, count)
    return values * deviation / values.std(ddof=1)


@pytest.mark.parametrize(
    ("noise", "seed_noise", "more"), [(10, 0, (False, True)), (1, 1, (True, False)), (10, 1, (True, True))]
)
def test_a_study_of_the_size_needed_finds_the_gain_about_four_times_in_five(noise, seed_noise, more):
    differences = -1 + symmetric(40, noise) + symmetric(3, seed_noise)[:, None]
    needs = paired_interval(differences, 1, False).size_needed()
    assert (needs.seeds > 3, needs.instances > 40) == more
    rng = np.random.default_rng(1)
    repeats = rng.normal(-1, noise, (400, 1, needs.instances)) + rng.normal(
        0, seed_noise, (400, needs.seeds, 1)
    )
    assert 0.7 < np.mean([paired_interval(one, 1, False).outcome == "better" for one in repeats]) < 0.92


def test_the_size_needed_allows_for_how_fast_a_short_dated_test_improves():
    def waves(count):
        return (-1 + np.tile([2, 2, 0, 1, 1, -2, -2, 0, -1, -1], count))[None]

    needs = paired_interval(waves(2), 3, sequential=True).size_needed()
    assert paired_interval(waves(needs.instances // 10), 3, sequential=True).outcome == "better"
    assert paired_interval(waves(needs.instances // 40), 3, sequential=True).outcome == "unclear"


def test_an_unclear_verdict_says_what_would_settle_it():
    # The textbook's sample size is ((1.96 + 0.84) × 5 / 1)² = 196, and Student's t adds a little.
    verdict = judged({"base": np.full(40, 20.0), "rival": 19 + symmetric(40, 5)})
    needs = verdict.comparisons[0].needs
    assert needs.seeds == 2
    assert 196 < needs.instances < 1.15 * 196
    assert f"({needs.instances} test decisions instead of 40). More trainings alone" in verdict.notes[0]
    level = judged({"base": np.full(40, 20.0), "rival": 19.999 + symmetric(40, 5)})
    assert level.comparisons[0].needs is None
    assert "100 times the data might not tell “rival” and “base” apart" in level.notes[0]


def test_after_a_naive_rule_training_is_also_compared_with_the_forecast_that_validated_best():
    regrets = {
        "rule": 20 + NOISE[0],
        "lucky": 4 + NOISE[1],
        "sound": np.full(40, 10.0),
        "dfl": np.full(40, 8.0),
    }
    methods = {"rule": {"name": "rule", "column": "x"}, "dfl": {"name": "sfge"}}
    verdict = judged(regrets, validation={2: 1.0}, methods=methods)
    found = verdict.versus_forecast
    assert (found.forecast.label, found.comparison.label, found.comparison.outcome) == (
        "sound",
        "dfl",
        "better",
    )
    assert verdict.notes == [
        "“dfl” beat “sound”, the best of the methods that start from a forecast trained only for accuracy. "
        "It is ahead by 2 per decision (20% closer to the best in hindsight)."
    ]
    assert judged(regrets, methods={"dfl": {"name": "sfge"}}).versus_forecast is None


def test_a_penalty_that_only_the_earlier_parts_show_withholds_a_small_win():
    def outcome(gain, earlier):
        ours = Penalty.of(np.ones((1, 40)), np.zeros((1, 40), bool), [earlier])
        theirs = Penalty.of(np.ones((1, 40)), np.zeros((1, 40), bool), [Corrections(400)])
        return paired_interval(symmetric(40, 1)[None] - gain, 1, False, penalties=(ours, theirs)).outcome

    struck = Corrections(400, 8, 8 * 51.0)  # it costs 1 per decision on average
    assert [outcome(1, Corrections(400)), outcome(1, struck), outcome(3, struck)] == [
        "better",
        "unclear",
        "better",
    ]


def test_an_unclear_verdict_says_how_large_a_gain_would_have_shown():
    verdict = judged({"base": 9 + NOISE[0], "rival": 9 + NOISE[0][::-1]})
    (compared,) = verdict.comparisons
    assert (compared.outcome, verdict.recommended.label) == ("unclear", "base")
    assert compared.detectable > compared.high
    assert (
        f"No detectable gain over “base”: this data would most likely have proven a gain of {compared.detectable:.3g}"
        in verdict.sentence
    )


def test_a_gain_is_named_after_the_users_column():
    sentence = judged({"base": np.full(40, 10.0), "rival": np.full(40, 4.0)}).sentence
    assert f": 6 more “{TOP_2['benefits']}” per decision, and very likely" in sentence


def test_rounding_is_no_difference():
    assert judged({"base": 9 + NOISE[0], "rival": 9 + NOISE[0] - 1e-12}).comparisons[0].outcome == "unclear"


def test_no_verdict_without_enough_instances_or_from_a_failed_run():
    few = judged({"base": 9 + NOISE[0, :9], "rival": 3 + NOISE[1, :9]})
    assert (few.recommended, few.comparisons[0].outcome, few.comparisons[0].low) == (None, None, None)
    assert "only 9 of the 10" in few.reason
    regrets = {"base": 9 + NOISE[0], "a": 3 + NOISE[1], "b": 6 + NOISE[2]}
    partly = judged(regrets, statuses={4: "failed"})
    assert [(one.outcome, one.reason) for one in partly.comparisons] == [
        (None, "a run of “a” failed"),
        ("better", None),
    ]
    assert judged(regrets, statuses={0: "running"}).reason == "a run of “base” has not finished"


def test_a_rare_penalty_is_noted():
    regrets = {"base": 9 + NOISE[0], "rival": 3 + NOISE[1]}
    assert judged(regrets).notes == []
    assert (
        "fewer than 5 test decisions" in judged(regrets, problem=KNAPSACK | {"predict": ["weights"]}).notes[0]
    )


@pytest.mark.parametrize(("decisions", "outcome"), [(40, None), (320, "better")])
def test_no_win_counts_on_too_few_decisions_to_have_met_the_penalty(decisions, outcome):
    noise = np.tile(NOISE, decisions // 40)
    verdict = judged({"base": 9 + noise[0], "rival": 3 + noise[1]}, corrects=True)
    assert verdict.comparisons[0].outcome == outcome
    assert verdict.sentence.startswith("No verdict: no decision broke a limit") == (outcome is None)


def test_a_method_and_its_twin_are_unclear():
    twins = [{"name": "sfge", "epochs": 2, "label": label} for label in ("one", "twin")]
    study = {
        "seeds": 2,
        "data": LONG,
        "split": {"fractions": [0.5, 0.2, 0.3]},
        "problem": TOP_2,
        "methods": twins,
    }
    (compared,) = dflboard.run_study(study, features=long_table()).verdicts[0].comparisons
    assert (compared.outcome, compared.difference) == ("unclear", 0)


def test_on_set_cover_sfge_is_better_and_pfl_is_worse():
    files = EXAMPLES["set-cover"].files()
    given = read_study(files["study.toml"]).to_dict() | {"seeds": 2, "sweep": {"penalty": [10]}}
    ready = prepare(parse_study(given | {"methods": ["pfl", "sfge"]}), Files(contents=files))
    results = [(key, execute(ready, key).results[0]) for key in ready.study.runs()]
    entries = [
        Entry(0, key.label, key.seed, key.setting, None, "done", 0.0, result.outcomes)
        for key, result in results
    ]
    backwards = parse_study(given | {"methods": ["sfge", "pfl"]})
    assert [
        verdicts(study, entries, ready.summary)[0].comparisons[0].outcome
        for study in (ready.study, backwards)
    ] == ["better", "worse"]


def test_a_method_without_a_result_is_not_called_worse():
    regrets = {"base": 3 + NOISE[0], "a": 9 + NOISE[1], "b": 9 + NOISE[2]}
    assert "every other method makes worse" in judged(regrets).sentence
    assert "every other method with a result" in judged(regrets, statuses={4: "cancelled"}).sentence


def test_a_large_unproven_lead_is_not_called_no_gain():
    verdict = judged(
        {"base": np.full(40, 40.0), "level": 40 + symmetric(40, 20), "rival": 34 + symmetric(40, 20)},
        validation={2: 1.0},
    )
    assert [one.outcome for one in verdict.comparisons] == ["unclear", "unclear"]
    assert verdict.sentence.startswith(
        "No proven gain over “base”: “rival” is ahead in the test, but that could be chance. This data would"
    )


def test_no_gain_above_the_baselines_whole_regret_is_quoted_but_the_interval_is_kept():
    regret = 10 + symmetric(40, 5)
    low, high = stats.ttest_1samp(regret, 0).confidence_interval(0.95)
    perfect = judged({"base": regret, "rival": 0 * regret})
    assert f"and very likely at least {low:.3g}." in perfect.sentence
    assert (perfect.comparisons[0].low, perfect.comparisons[0].high) == pytest.approx((-high, -low))
    halved = judged({"base": regret, "rival": regret / 2})
    assert f"very likely between {low / 2:.3g} and {high / 2:.3g}." in halved.sentence


@pytest.mark.parametrize("instances", [9, 40])
def test_advice_to_use_folds_names_their_key_and_is_not_given_twice(instances):
    regrets = {"base": np.full(instances, 20.0), "rival": 19 + symmetric(instances, 5)}
    assert judged(regrets).notes[-1].endswith('set kind = "folds" in [split].')
    in_folds = judged(regrets, folds=5)
    assert "folds" not in " ".join([in_folds.sentence, *in_folds.notes])
