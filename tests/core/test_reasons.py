"""Ranks, reasons, kept columns and items left out, on simulated people whose benefit has a known cause."""

import re

import numpy as np
import pandas as pd
import pytest

from core.decisions.kinds.choice import ranking
from core.examples.registry import EXAMPLES
from core.runs.importance import input_importance
from core.runs.prepare import prepare
from core.runs.replay import Replay
from core.study.file import parse_study
from core.tables import Files
from tests.core.studies import decided, prepared, run
from tests.refusals import refused

LIST = {"item": "id", "cohort_size": 40, "inputs": ["Age", "noise", "Region"]}


def people(count, seed=0):
    rng = np.random.default_rng(seed)
    age, region = rng.integers(20, 90, count), rng.choice(["North", "South"], count)
    return pd.DataFrame(
        {
            "id": [f"p{number}" for number in range(count)],
            "phone": [f"0044 {number:07}" for number in range(count)],
            "Age": age,
            "noise": rng.normal(size=count).round(2),
            "Region": region,
            "cost": rng.integers(1, 4, count),
            "benefit": 0.5 * age + 2 * (region == "North") + rng.normal(0, 0.1, count),
        }
    )


def trained(method="pfl", problem=None):
    problem = problem or {"template": "top_k", "benefits": "benefit", "k": 4}
    ready = prepared(problem, data=LIST, features=people(400), methods=[method])
    return ready, run(ready)


@pytest.fixture(scope="module")
def linear():
    return trained()


def reasons_of(made):
    return made.reasons.of(made.table.index)


def effects(reasons):
    return reasons.map(lambda text: float(re.search(r"\(([-+][^(]+)\)$", text)[1]) if text else 0.0)


def test_reasons_give_the_true_effects_in_the_users_words(linear):
    new = people(40, 1).assign(Age=90, Region="North")
    reasons = reasons_of(decided(*linear, new))
    assert reasons.iloc[0].str.partition(" (")[0].tolist() == [
        "Age = 90",
        "Region = North",
        f"noise = {new['noise'][0]}",
    ]
    assert effects(reasons).iloc[0].tolist() == pytest.approx([0.5 * (90 - 54.5), 1, 0], rel=0.1, abs=0.05)


@pytest.mark.parametrize(
    "method",
    [
        {"name": "pfl", "predictor": "trees"},
        {"name": "mle"},
        pytest.param({"name": "auto"}, marks=pytest.mark.slow),
    ],
)
def test_other_policies_name_the_true_driver(method):
    new = people(40, 1).assign(Age=[25, 85] * 20)
    reasons = reasons_of(decided(*trained(method), new))
    assert reasons["reason_1"].str.match(r"Age = 25 \(-|Age = 85 \(\+").all()


def test_a_rule_says_that_it_has_no_reasons():
    made = decided(*trained({"name": "rule", "column": "Age"}), people(40), explain=True)
    assert [warning.code for warning in made.warnings] == ["no_reasons"]


def test_a_history_gives_earlier_values_in_their_own_units():
    """Each day's sales are those of a week before, give or take a little."""
    rng = np.random.default_rng(0)
    sold = (500 + rng.normal(0, 15, (40, 7)).cumsum(axis=0)).ravel().round()
    history = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=280), "product": "bun", "sold": sold})
    problem = {"template": "newsvendor", "demands": "sold", "underage": 2, "overage": 1}
    data = {"instance": "day", "item": "product", "history": {"lags": [1, 7]}}
    ready = prepared(problem, data=data, features=history)
    reasons = reasons_of(decided(ready, run(ready), history))
    assert reasons["reason_1"][0].startswith("Sold ")
    assert not reasons.iloc[0, 1:].str.contains("Sold").any()


@pytest.mark.parametrize("scale", ["own", "shared"])
def test_the_inputs_from_one_columns_past_are_one_reason_with_their_whole_effect(scale):
    """Each day's sales are those of four weeks before, give or take a little."""
    rng = np.random.default_rng(0)
    sold = (rng.integers(100, 900, 28) + rng.normal(0, 5, (12, 28)).cumsum(axis=0)).ravel().round()
    history = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=336), "buns": sold})
    problem = {"template": "newsvendor", "demands": "buns", "underage": 2, "overage": 1}
    data = {"instance": "day", "history": {"lags": [1, 28], "scale": scale}}
    ready = prepared(problem, data=data, features=history)
    made = decided(ready, run(ready), history)
    reasons = reasons_of(made)
    (of_past,) = [reason for reason in reasons.iloc[0] if reason.startswith(("Buns", "Sold"))]
    assert f" {sold[-28]:.0f} four weeks ago (" in of_past
    assert effects(reasons).iloc[0].sum() == pytest.approx(sold[-28] - sold.mean(), rel=0.15)


def test_in_the_wide_layout_each_item_is_explained_by_its_own_driver():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["x", "y"])
    problem = {"template": "top_k", "benefits": ["a", "b"], "k": 1}
    ready = prepared(problem, features=rows.assign(a=3 * rows["x"], b=-rows["y"]))
    made = decided(ready, run(ready), "x,y,note\n2,3,first\n-2,-3,second\n", explain=True)
    assert reasons_of(made)["reason_1"].str.extract(r"(.*\(.)")[0].tolist() == [
        "x = 2 (+",
        "y = 3 (-",
        "x = -2 (-",
        "y = -3 (+",
    ]
    assert made.origin.columns(made.origin.others)["note"].tolist() == ["first", "first", "second", "second"]


def test_the_cut_lies_between_the_last_on_and_the_first_off():
    """In the second list, the 1 was chosen for a quota, and the item without a priority is ruled out."""
    priority = np.array([1, 9, 5, 1, np.nan, 8, 4, 3])
    ranks = ranking(np.array([0, 1, 1, 1, 0, 1, 0, 0.0]), priority, np.array([0, 3, 7, 8]))
    assert ranks["rank"].tolist() == [3, 1, 2, 2, 4, 1, 3, 1]
    np.testing.assert_equal(ranks["from_cut"].to_numpy(), [-2, 6, 2, -1.5, np.nan, 5.5, 1.5, np.nan])


def test_a_budget_is_spent_by_benefit_per_cost():
    new = people(40, 1)
    problem = {"template": "outreach", "benefits": "benefit", "costs": "cost", "budget": 8}
    made = decided(*trained(problem=problem), new)
    ratios = (made.table["predicted_benefits"] / new["cost"])[made.ranks["rank"].argsort()]
    assert ratios[made.table["decision"] == 0].is_monotonic_decreasing


def test_those_next_in_line_take_the_places_of_those_left_out(linear):
    new = people(40, 1)
    before = decided(*linear, new)
    by_rank = before.table["item"][before.ranks["rank"].argsort()].tolist()
    after = decided(*linear, new, skip=[by_rank[0].upper(), *by_rank[20:]])
    assert set(after.table.query("decision == 1")["item"]) == set(by_rank[1:5])
    phones = new.set_index("id")["phone"][after.table["item"]]
    assert after.origin.columns(["PHONE"])["phone"].tolist() == phones.tolist()


def test_an_item_that_cannot_be_left_out_is_refused(linear):
    with refused("unknown_name", "'p99'"):
        decided(*linear, people(3), skip=["p99"])
    with refused("no_data"):
        decided(*linear, people(1), skip=["p0"])


@pytest.mark.slow
def test_shuffling_the_true_driver_costs_what_a_random_choice_would():
    ready = prepared(
        {"template": "top_k", "benefits": "benefit", "k": 2},
        data=LIST | {"cohort_size": 10},
        features=people(30_000),
    )
    output = run(ready)
    table = input_importance(Replay(ready, output.policy), 0.0, False).set_index("input")
    outcomes = output.results[0].outcomes
    assert table.index.tolist() == ["Age", "Region", "noise"]
    assert table["loss"]["Age"] == pytest.approx((outcomes.achieved - outcomes.random).mean(), rel=0.1)
    assert table["low"]["Age"] > 0
    assert abs(table["loss"]["noise"]) < 0.01


def test_a_person_with_several_offers_is_explained_by_the_one_they_get():
    """A text helps the old, and a visit helps everyone more but costs too much."""
    table = people(200).assign(text=lambda rows: rows["Age"], visit=lambda rows: 200 + 9 * rows["noise"])
    costs = {"text": 1, "visit": 50}
    problem = {
        "template": "offers",
        "benefits": {"text": "text", "visit": "visit"},
        "costs": costs,
        "budget": 60,
    }
    ready = prepared(problem, data=LIST, features=table)
    made = decided(ready, run(ready), table[:40], changes={"budget": 10})
    given = made.table["offer"] == "text"
    assert given.sum() == 10
    assert reasons_of(made)["reason_1"].str.startswith("Age").tolist() == given.tolist()
    assert made.table["item"][made.ranks["rank"] == 1].item() == table["id"][table["Age"][:40].idxmax()]


def test_a_decision_that_is_no_item_keeps_its_own_row_in_the_wide_layout():
    files = EXAMPLES["set-cover"].files()
    study = parse_study(dict(EXAMPLES["set-cover"].study) | {"seeds": 1, "methods": ["pfl"]})
    ready = prepare(study, Files(contents=files))
    made = decided(ready, run(ready), b"".join(files[study.data.features].splitlines(keepends=True)[:4]))
    assert made.origin.lines.tolist() == [int(instance) + 1 for instance in made.table["instance"]]
