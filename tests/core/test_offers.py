"""Studies with several offers, from their files to their lists."""

import numpy as np
import pytest

from core.errors import Key
from core.evaluation.contenders import Entry
from core.evaluation.verdict import verdicts
from core.examples import offers as clinic
from core.methods.registry import METHODS
from tests.core.studies import LONG, TOP_2, decided, long_table, prepared, run
from tests.refusals import refused

STUDY = clinic.EXAMPLE.study
TRIAL, COSTS = STUDY["problem"]["benefits"], STUDY["problem"]["costs"]
SMALL, NEW = clinic.trial(600), clinic.patients(500, seed=2)


def study(table=SMALL, methods=("pfl",), **changes):
    data = STUDY["data"] | {"features": "features.csv"}
    return prepared(
        STUDY["problem"] | changes, features=table, data=data, split=STUDY["split"], methods=methods
    )


def true_gain(people, table):
    gets = table["offer"].to_numpy()[:, None] == np.array(clinic.OFFERS)
    return (gets * clinic.true_effects(people)).sum()


@pytest.fixture(scope="module")
def programme():
    table = clinic.trial()
    ready = study(table, STUDY["methods"][:2])
    return table, ready, [run(ready, number) for number in (0, 1)]


def test_the_list_names_each_offer_and_keeps_the_scaled_budget_and_the_quota(programme):
    _, ready, outputs = programme
    made = decided(ready, outputs[1], NEW)
    offer, rural = made.table["offer"], NEW["area"] == "rural"
    assert list(made.table)[:5] == ["instance", "item", "decision", "offer", "predicted_benefits"]
    assert set(offer) == {"", *clinic.OFFERS}
    assert made.table["decision"].tolist() == (offer != "").astype(int).tolist()
    spent = 0.2 * (offer == "text") + 3 * (offer == "call") + NEW["visit_cost"] * (offer == "visit")
    assert 990 < spent.sum() <= 1_000 + 1e-6
    assert made.known["costs"].tolist() == spent.tolist()
    shares = made.groups.set_index("group").loc["rural"]
    assert shares["served"] == pytest.approx(rural[offer != ""].mean())
    assert shares["served"] >= 0.35
    assert shares["offer_visit"] == pytest.approx((offer[rural] == "visit").mean())
    assert ready.warnings == made.warnings == []


def test_the_verdict_covers_the_true_gain_over_todays_rule(programme):
    table, ready, outputs = programme
    entries = [
        Entry(number, key.label, 0, {}, None, "done", 0.0, output.results[0].outcomes)
        for number, (key, output) in enumerate(zip(ready.study.runs(), outputs, strict=True))
    ]
    (compared,) = verdicts(ready.study, entries, ready.summary)[0].comparisons
    tested = table.iloc[ready.folds[0].test.rows]
    rule, model = (decided(ready, output, tested).table for output in outputs)
    assert set(rule["offer"]) == {"", "call"}
    assert compared.outcome == "better"
    assert -compared.high <= (true_gain(tested, model) - true_gain(tested, rule)) / 30 <= -compared.low


def test_the_most_per_offer_grows_with_the_list_and_0_stays_0():
    ready = study(most={"Text": 4, "visit": 0}, budget=600, quotas={})
    offer = decided(ready, run(ready), NEW).table["offer"]
    assert [(offer == name).sum() for name in ("text", "visit")] == [20, 0]


def test_new_costs_cannot_reorder_or_add_offers(programme):
    _, ready, outputs = programme
    again = decided(ready, outputs[1], NEW, changes={"costs": dict(reversed(COSTS.items()))})
    assert again.table.equals(decided(ready, outputs[1], NEW).table)
    with refused("bad_option", "'letter'", at=("costs",)):
        decided(ready, outputs[1], NEW, changes={"costs": {"letter": 1}})


def test_each_offers_score_is_unbiased_under_unequal_chances():
    table, rng = clinic.patients(8_000, seed=3), np.random.default_rng(0)
    old = table["age"] > 50
    table["chance"] = np.where(old, 0.5, 0.1)
    arm = (rng.random(len(table))[:, None] > np.add.outer(table["chance"].to_numpy(), [0, 0.2, 0.3])).sum(
        axis=1
    )
    table["arm"] = np.array([*clinic.OFFERS, "nothing"])[arm]
    # The outcome models are straight lines, so only the right chances undo the step at 50.
    table["attended"] = 4 * old * (arm == 0) + np.array([1, 2, 3, 0])[arm] + rng.normal(0, 0.5, len(table))
    ready = study(table, benefits=TRIAL | {"propensity": {"visit": 0.1, "text": "chance", "call": 0.2}})
    assert ready.targets[old].mean(axis=0) == pytest.approx([5, 2, 3], abs=0.12)
    assert ready.targets[~old].mean(axis=0) == pytest.approx([1, 2, 3], abs=0.12)
    assert "chance" not in ready.study.data.inputs


def test_arms_may_be_spelled_in_any_case_or_numbered():
    scores = study().targets
    shouted = SMALL["arm"].where(SMALL.index % 3 > 0, " " + SMALL["arm"].str.upper())
    assert np.array_equal(study(SMALL.assign(arm=shouted)).targets, scores)
    numbers = SMALL["arm"].map({"nothing": 9.0, "text": 1, "call": 2, "visit": 3})
    costs = dict(zip("123", COSTS.values(), strict=True))
    ready = study(SMALL.assign(arm=numbers), benefits=TRIAL | {"control": 9}, costs=costs)
    assert np.array_equal(ready.targets, scores)


def test_a_control_can_be_named_in_a_trial_of_two_arms():
    called = np.random.default_rng(0).random(360) < 1 / 3

    def scores(arm, **control):
        problem = TOP_2 | {"benefits": {"treatment": "arm", "outcome": "value", **control}}
        return prepared(problem, features=long_table().assign(arm=arm), data=LONG).targets

    assert np.array_equal(scores(np.where(called, "A", "B"), control="b"), scores(called * 1))
    assert np.array_equal(scores(~called * 1, control=1), scores(called * 1))
    with refused("not_applicable", keys=[Key("template", "offers")]):
        scores(np.resize(["a", "b", "control"], 360))


@pytest.mark.parametrize(
    "benefits",
    [["gain_visit", "gain_text", "gain_call"], {"Call": "b", "visit": "c", "text": "a"}, ["a", "b", "c"]],
)
def test_a_column_per_offer_goes_to_its_offer(benefits):
    effects = clinic.true_effects(SMALL)
    columns = [f"gain_{offer}" for offer in clinic.OFFERS] if "gain_text" in benefits else "abc"
    table = SMALL.drop(columns=["arm", "attended"]).assign(**dict(zip(columns, effects.T, strict=True)))
    ready = study(table, benefits=benefits)
    assert ready.targets == pytest.approx(effects)
    assert not set(columns) & set(ready.study.data.inputs)


def with_arm(rows, name):
    return SMALL.assign(arm=SMALL["arm"].mask(rows, name))


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        (
            {"table": with_arm((SMALL["arm"] == "visit") & (SMALL.index > 8), "call")},
            refused("too_little_data", "at least 5", "'visit'"),
        ),
        ({"table": with_arm(SMALL.index == 3, "cal")}, refused("missing_option", "'arm'", "'cal'")),
        ({"table": with_arm(SMALL.index == 3, "")}, refused("blank_value", row=5, column="arm")),
        (
            {"table": SMALL.assign(visit_cost=-1)},
            refused("bad_value", "-1", "at least 0", row=2, column="visit_cost"),
        ),
        ({"costs": {"text": 1, "call": 3}}, refused("missing_option", "'visit'")),
        ({"costs": COSTS | {"letter": 1}}, refused("unknown_name", "'letter'", keys=["costs"])),
        ({"costs": COSTS | {"nothing": 0}}, refused("conflicting_options", "'nothing'")),
        ({"costs": COSTS | {"Text": 1}}, refused("bad_option", "'text'", "'Text'", at=("problem", "costs"))),
        ({"costs": COSTS | {"text": -1}}, refused("bad_option", "'text'", at=("problem", "costs"))),
        ({"costs": COSTS | {"text": "attended"}}, refused("leak", at=("problem", "costs"))),
        ({"costs": 3}, refused("bad_option", at=("problem", "costs"))),
        ({"most": {"visits": 3}}, refused("bad_option", "'visits'", "mean 'visit'", at=("problem", "most"))),
        ({"quotas": {"rurall": 0.3}}, refused("unknown_name", "quota")),
        ({"benefits": TRIAL | {"control": "nothin"}}, refused("unknown_name", "'nothin'", "mean 'nothing'")),
        ({"benefits": TRIAL | {"propensity": 0.33}}, refused("not_randomised", "'nothing'", "0.01")),
        ({"benefits": TRIAL | {"propensity": "age"}}, refused("bad_option", "chance")),
        ({"benefits": ["gain_text", "gain_call"]}, refused("mismatch", at=("problem", "benefits"))),
        (
            {"benefits": {"text": "age", "call": "distance_km"}},
            refused("missing_option", "'visit'", at=("problem", "benefits")),
        ),
        (
            {"methods": [{"name": "rule", "column": "age", "offer": "cal"}]},
            refused("unknown_name", "mean 'call'"),
        ),
    ],
)
def test_a_mistake_is_refused_by_name(changes, refusal):
    with refusal:
        study(**changes)


def test_an_offer_past_the_whole_budget_and_a_column_that_shows_an_arm_are_pointed_out():
    table = SMALL.assign(minutes=5 * (SMALL["arm"] == "call"))
    assert [notice.code for notice in study(costs=COSTS | {"visit": 500}).warnings] == ["offer_never_fits"]
    with refused("not_randomised", "'minutes'"):
        study(table)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in METHODS if name not in ("rule", "external")])
def test_every_method_that_accepts_the_problem_beats_chance(name, programme):
    table, ready, _ = programme
    if METHODS[name].objection(ready.study.situation):
        pytest.skip("it needs another kind of problem")
    small = {"epochs": 2, "samples": 8, "fit_steps": 5}
    ready = study(
        table[:4_000],
        [{"name": name} | {key: small[key] for key in small if key in METHODS[name].model_fields}],
    )
    listed = decided(ready, run(ready), NEW).table
    assert true_gain(NEW, listed) > 1.2 * true_gain(NEW, listed.sample(frac=1, random_state=0))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_list_chosen_on_validation_nears_the_best_and_beats_any_one_offer(seed):
    ready, new = study(clinic.trial(12_000, seed), STUDY["methods"]), clinic.patients(5_000, seed=9)
    outputs = [run(ready, number) for number in range(len(STUDY["methods"]))]
    chosen = min(outputs, key=lambda output: output.results[0].metrics["validation_regret"])
    gain = true_gain(new, decided(ready, chosen, new).table)

    columns = [f"true_{offer}" for offer in clinic.OFFERS]
    new[columns] = clinic.true_effects(new)
    oracle = study(SMALL.assign(**dict.fromkeys(columns, 1.0)), [{"name": "rule", "column": columns}])
    assert gain >= 0.85 * true_gain(new, decided(oracle, run(oracle), new).table)
    for offer in clinic.OFFERS:
        others = {other: 0 for other in clinic.OFFERS if other != offer}
        assert gain > true_gain(new, decided(oracle, run(oracle), new, changes={"most": others}).table)
