"""A trial whose arms differ in an input is refused until the study says why they do."""

import numpy as np
import pandas as pd
import pytest

from core.data.targets.balance import UnevenArmsError
from tests.core.studies import prepared
from tests.refusals import refused

EFFECT = 0.1


def trial(chance=lambda people: 0.5, seed=0, size=4_000):
    """People come more often where they are likelier to be called, and a call adds EFFECT."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(
        {
            "age": rng.integers(20, 80, size),
            "risk": rng.uniform(size=size).round(3),
            "area": rng.choice(list("abcdefgh"), size),
            "site": rng.integers(1, 7, size),
            "cost": rng.integers(1, 4, size),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=size), "D"),
        }
    )
    called = rng.uniform(size=size) < chance(people)
    came = rng.uniform(size=size) < 0.1 + 0.8 * chance(people) + EFFECT * called
    return people.assign(called=called.astype(int), came=came.astype(int))


def study(table, data=None, **keys):
    benefits = {"treatment": "called", "outcome": "came"} | keys
    problem = {"template": "outreach", "benefits": benefits, "costs": "cost", "budget": 10}
    return prepared(problem, data=data or {"cohort_size": 40}, features=table)


def uneven(table, data=None, **keys):
    with pytest.raises(UnevenArmsError) as refusal:
        study(table, data, **keys)
    return refusal.value


def by_site(people):
    return np.array([0, 0.15, 0.8, 0.5, 0.5, 0.8, 0.15])[people["site"]]


def test_a_later_outcome_is_refused_until_it_is_excluded():
    rng, table = np.random.default_rng(1), trial()
    table["visit"] = (rng.uniform(size=len(table)) < 0.2 + 0.2 * table["called"]).astype(int)
    table["came"] = table["visit"] * rng.normal(10, 1, len(table))
    refusal = uneven(table)
    assert refusal.columns == ("visit",)
    assert {"exclude", "depends_on"} <= {key.name for key in refusal.keys}
    assert uneven(table, {"cohort_size": 40, "inputs": ["age", "visit"]}).columns == ("visit",)
    settled = study(table, {"cohort_size": 40, "exclude": "visit"})
    assert (settled.targets.mean(), settled.warnings) == (pytest.approx(2, abs=0.3), [])


@pytest.mark.parametrize(
    "step",
    [
        lambda came, luck: (came | luck).astype(int),
        lambda came, luck: np.where(came | luck, "yes", "no"),
        lambda came, luck: np.where(came & luck, 12.5, np.nan),
    ],
    ids=["a step before", "as yes or no", "a payment after"],
)
def test_a_step_of_the_outcome_is_asked_about_even_where_the_arms_are_even(step):
    table = trial(size=500)
    table["step"] = step(table["came"] == 1, table.index % 3 == 0)
    with refused("leak", "'step'", keys=["exclude"]):
        study(table)
    assert study(table, {"cohort_size": 40, "exclude": "step"}).warnings == []
    assert "step" in study(table, {"cohort_size": 40, "inputs": ["age", "step"]}).study.data.inputs


@pytest.mark.parametrize(
    ("column", "chance"),
    [
        ("site", by_site),
        ("area", lambda people: np.where(people["area"] < "d", 0.2, 0.7)),
        ("risk", lambda people: 0.1 + 0.8 * people["risk"]),
        ("age", lambda people: np.where((people["age"] - 50).abs() < 15, 0.8, 0.2)),
        ("joined", lambda people: np.where(people["joined"] < "2024-05-10", 0.1, 0.6)),
    ],
)
def test_chances_that_depended_on_a_column_are_estimated_from_it(column, chance):
    table = trial(chance, size=8_000)
    assert uneven(table).columns == (column,)
    settled = study(table, depends_on=column)
    assert settled.targets.mean() == pytest.approx(EFFECT, abs=0.035)
    assert column in settled.study.data.inputs


def test_many_small_blocks_are_noticed_together_and_an_instance_may_be_one():
    chances = np.random.default_rng(1).choice([0.3, 0.7], 100)
    table = trial(lambda people: chances[people.index // 40]).assign(clinic=np.arange(4_000) // 40)
    refusal = uneven(table, {"instance": "clinic"})
    assert refusal.columns == ("clinic",)
    assert "exclude" not in str(refusal)
    settled = study(table, {"instance": "clinic"}, depends_on="clinic")
    assert settled.targets.mean() == pytest.approx(EFFECT, abs=0.04)


def test_a_later_score_is_noticed_beside_the_earlier_one():
    rng, table = np.random.default_rng(1), trial()
    table["before"] = rng.normal(50, 20, len(table)).round(1)
    table["after"] = (table["before"] + rng.normal(0.5 * table["called"])).round(1)
    assert set(uneven(table).columns) == {"before", "after"}


def test_a_later_outcome_is_still_refused_in_a_blocked_trial():
    table = trial(by_site)
    table["visit"] = table["came"] | (np.arange(len(table)) % 3 == 0) & table["called"]
    assert uneven(table, depends_on="site").columns == ("visit",)


@pytest.mark.parametrize("data", [{}, {"exclude": "cost"}], ids=["as an input", "as the cost alone"])
def test_a_cost_of_0_for_every_control_is_refused(data):
    table = trial().assign(cost=lambda table: table["cost"] * table["called"])
    assert "what treating would cost" in str(uneven(table, {"cohort_size": 40} | data))


@pytest.mark.parametrize(("treated", "control"), [(["am", "pm"], ""), ([0, 0, 0, 5], 0), ([3, 9], np.nan)])
def test_so_is_any_column_that_only_the_treated_have(treated, control):
    table = trial(size=500)
    table["call"] = pd.Series(np.resize(treated, len(table))).where(table["called"] == 1, control)
    assert uneven(table).columns == ("call",)


def test_stated_chances_explain_a_difference_unless_they_are_wrong():
    table = trial(by_site).assign(chance=by_site)
    assert study(table, propensity="chance").warnings == []
    assert uneven(table.drop(columns="chance"), propensity=0.48).columns == ("site",)
    with refused("not_randomised", keys=["propensity"]):
        study(trial(), propensity=0.2)


def test_rows_that_never_had_a_chance_are_refused():
    table = trial(lambda people: np.where(people["site"] == 3, 0, 0.5))
    never = np.flatnonzero(table["site"] == 3)
    with refused(
        "not_randomised", f"{len(never) - 1} more", "being treated", row=never[0] + 2, column="site"
    ):
        study(table, depends_on="site")


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ({"depends_on": "sites"}, refused("missing_column", "mean 'site'", keys=["depends_on"])),
        ({"depends_on": "came"}, refused("not_applicable", at=("problem", "benefits"))),
        (
            {"depends_on": "site", "propensity": 0.5},
            refused("conflicting_options", at=("problem", "benefits")),
        ),
    ],
)
def test_a_mistake_in_depends_on_is_named(keys, refusal):
    with refusal:
        study(trial(size=500), **keys)


def test_a_log_of_chosen_calls_is_marked_as_no_trial():
    ready = study(trial(size=500), randomised=False)
    assert [notice.code for notice in ready.warnings] == ["not_randomised"]
    assert not ready.dataset.targets[0][1].by_chance


@pytest.mark.parametrize("size", [130, 1_000])
def test_randomised_trials_pass(size):
    assert [study(trial(seed=seed, size=size)).warnings for seed in range(10)] == [[]] * 10


def test_hillstroms_other_outcomes_are_refused_and_the_rest_gives_the_published_benefits(shared_data):
    def mailing(*excluded):
        benefits = {"treatment": "segment", "outcome": "spend", "control": "No E-Mail"}
        costs = {"Mens E-Mail": 1, "Womens E-Mail": 1}
        return prepared(
            {"template": "offers", "benefits": benefits, "costs": costs, "budget": 50},
            data={"cohort_size": 200, "exclude": excluded},
            features=(shared_data / "trials" / "hillstrom.csv").read_bytes(),
        )

    with refused("not_randomised", "'visit'", "'conversion'"):
        mailing()
    benefits = mailing("visit", "conversion").targets.mean(axis=0)
    assert benefits == pytest.approx([1.4226 - 0.6528, 1.0772 - 0.6528], abs=0.02)
