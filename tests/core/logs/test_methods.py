"""The methods that a log has of its own, and all the others on a log."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.logs.worlds import Minutes, Relapse
from core.methods.method import Situation
from core.methods.registry import METHODS
from core.methods.whittle.for_decision import weights_gradient
from core.methods.whittle.index import whittle_index
from core.runs.replay import Replay
from dflboard.testing.labels import check_it_is_labelled
from tests.core.logs.logs import LOG_METHODS, TRIAL, by_week, log, study
from tests.core.studies import decided, run


def index_by_bisection(chances, state, discount):
    """The subsidy for resting at which both actions are equally good. The values are the best policy's."""

    def advantage(subsidy):
        values = []
        for actions in product((0, 1), repeat=2):
            up = chances[actions, (0, 1)]
            moves = np.eye(2) - discount * np.column_stack([1 - up, up])
            values.append(np.linalg.solve(moves, np.arange(2) + subsidy * (1 - np.array(actions))))
        low, high = np.max(values, axis=0)
        return discount * (chances[1, state] - chances[0, state]) * (high - low) - subsidy

    low, high = -100.0, 100.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if advantage(middle) > 0 else (low, middle)
    return low


@given(st.lists(st.floats(0.01, 0.99), min_size=4, max_size=4), st.integers(0, 1), st.floats(0.5, 0.99))
def test_the_index_is_the_subsidy_at_which_resting_is_as_good(chances, state, discount):
    chances = np.reshape(chances, (2, 2))
    index, _ = whittle_index(chances[..., None], state, discount)
    assert index[0] == pytest.approx(index_by_bisection(chances, state, discount), abs=1e-8)


@pytest.mark.slow
def test_the_index_equals_that_of_markovianbandit():
    import markovianbandit

    chances = np.random.default_rng(0).uniform(0.01, 0.99, (2, 2, 500))
    ours = np.array([whittle_index(chances, state, 0.95)[0] for state in (0, 1)])
    for person in range(500):
        passive, active = (np.column_stack([1 - up, up]) for up in chances[..., person])
        bandit = markovianbandit.restless_bandit_from_P0P1_R0R1(
            passive, active, np.arange(2.0), np.arange(2.0)
        )
        assert ours[:, person] == pytest.approx(bandit.whittle_indices(discount=0.95), abs=1e-9)


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_the_gradient_through_the_index_is_its_finite_difference(better):
    ready = study(methods=["whittle"], better=better)
    train = ready.tasks()[0]
    policy, rng = ready.study.methods[0].fitted(train, np.random.default_rng(0)), np.random.default_rng(1)
    weights, loss = policy.dynamics.weights, rng.normal(size=train.targets.shape)
    way = 1e-7 * rng.normal(size=weights.shape)
    up, down = (
        replace(policy, dynamics=policy.dynamics.with_weights(weights + sign * way)).predict(train.features)
        for sign in (1, -1)
    )
    assert (weights_gradient(policy, train, loss) * way).sum() == pytest.approx(
        (loss * (up - down)).sum() / 2, rel=1e-3
    )


@pytest.mark.parametrize(
    ("kind", "method"), [(Relapse, "whittle"), (Relapse, "whittle-dfl"), (Minutes, "lasting")]
)
def test_a_fitted_step_ranks_people_much_as_the_truth_does(kind, method):
    table = log(kind, people=1_500, calls=450, weeks=24)
    ready = study(table, methods=[method], lasts=4)
    listed = decided(ready, run(ready), table).table.astype({"item": int}).sort_values("item")
    true = kind(1_500, 0).priority(table["outcome"].to_numpy()[-1_500:])
    assert np.corrcoef(listed["predicted_benefits"], true)[0, 1] > 0.7


def newest_list(method, **options):
    ready = study(methods=[method], **options)
    return decided(ready, run(ready), log()).table.query("decision > 0")["item"].astype(int).to_numpy()


def test_the_least_engaged_have_the_lowest_recent_outcomes():
    recent = by_week(log(), "outcome").tail(4).mean()
    listed = newest_list({"name": "least_engaged", "periods": 4}, budget=150)
    assert len(listed) == 150
    assert recent[listed].max() <= recent.drop(listed).min()


def test_in_turn_lists_those_who_have_waited_longest():
    calls = by_week(log(), "called").reset_index(drop=True)
    last = calls.eq(1).mul(calls.index + 1, axis=0).max()
    listed = newest_list("in_turn")
    assert len(listed) == 30
    assert last[listed].max() <= last.drop(listed).min()


def test_a_rule_may_go_by_the_outcome_since_that_is_known():
    listed = newest_list({"name": "rule", "column": "outcome", "better": "lower"})
    assert not by_week(log(), "outcome").iloc[-1][listed].any()


@pytest.mark.parametrize("name", LOG_METHODS)
def test_it_describes_itself_repeats_itself_and_needs_a_log(name):
    check_it_is_labelled(METHODS[name])
    ready = study(methods=[name])
    first, again = (run(ready) for _ in range(2))
    np.testing.assert_array_equal(first.results[0].outcomes.achieved, again.results[0].outcomes.achieved)
    restored = Replay(ready, first.policy).achieved
    np.testing.assert_allclose(restored, first.results[0].outcomes.achieved[-len(restored) :])
    assert METHODS[name].objection(Situation(ready.study.problem))


def with_offers(table):
    offer = np.where(table["person"] % 2 == table["week"].dt.day % 2, "text", "call")
    return table.assign(called=table["called"].map({0: "none", 1: ""}).mask(table["called"] == 1, offer))


PROBLEMS = {
    "outreach": (log, {"template": "outreach", "budget": 30}),
    "top_k": (log, {"template": "top_k", "share": 0.1}),
    "offers": (
        lambda: with_offers(log()),
        {"template": "offers", "budget": 60, "costs": {"text": 2, "call": 2}, "most": {"call": 20}},
    ),
}
NEEDS_OPTIONS = ("rule", "external")
FEW = {"epochs": 2, "start_epochs": 2, "deviation_epochs": 2, "fit_epochs": 2}


def methods_for(template):
    situation = study(
        PROBLEMS[template][0](), given=PROBLEMS[template][1] | {"benefits": TRIAL}
    ).study.situation
    return [name for name in METHODS if name not in NEEDS_OPTIONS and not METHODS[name].objection(situation)]


@pytest.mark.parametrize("template", PROBLEMS)
@pytest.mark.parametrize("every_method", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_each_template_keeps_the_rest_in_its_replay_and_in_its_list(template, every_method):
    table, given = PROBLEMS[template][0](), PROBLEMS[template][1] | {"benefits": TRIAL, "rest": 2}
    calls = by_week(log(), "called").fillna(0)
    for name in methods_for(template) if every_method else ["whittle"]:
        options = {key: FEW[key] for key in FEW if key in METHODS[name].model_fields}
        ready = study(table, methods=[{"name": name, **options}], given=given)
        replay = Replay(ready, (output := run(ready)).policy)
        rows = ready.dataset.layout.rows.take(replay.part.rows)
        chosen = replay.decisions.values != 0
        weeks = calls.index.get_indexer(rows.dates("week")[chosen])
        people = rows.numbers("person")[chosen].astype(int)
        assert len(people), name
        lists = np.zeros(calls.shape)
        lists[weeks, people] = 1
        for back in (1, 2):
            assert not (lists + calls.to_numpy())[weeks - back, people].any(), name
        listed = decided(ready, output, table).table.query("decision > 0")["item"].astype(int)
        assert 0 < len(listed) <= 30, name
        assert not calls.iloc[-3:][listed].any(axis=None), name


def test_the_least_engaged_get_the_offer_that_works_and_not_just_the_cheapest():
    table = log(people=1_000, calls=200)
    texted = (table["called"] == 0) & (np.random.default_rng(0).random(len(table)) < 0.25)
    table["called"] = table["called"].map({0: "none", 1: "call"}).mask(texted, "text")  # a text does nothing
    given = {"template": "offers", "benefits": TRIAL, "budget": 100, "costs": {"text": 1, "call": 2}}
    ready = study(table, methods=["least_engaged"], given=given)
    assert decided(ready, run(ready), table).table["decision"].sum() == 50  # calls, and not 100 texts


def share_of_lasting(table):
    return run(study(table, methods=["auto"], budget=100, lasts=3)).diagnostics["tried"][0]["share"]


@pytest.mark.slow
def test_auto_leaves_the_step_model_for_an_effect_that_comes_late():
    table, rng = log(people=1_000, calls=300), np.random.default_rng(0)
    effect = (table["called"] * table["a"].clip(0) * 3).groupby(table["person"]).shift(2, fill_value=0)
    assert share_of_lasting(table) > 0.5
    assert share_of_lasting(table.assign(outcome=effect + rng.normal(size=len(table)))) < 0.1
