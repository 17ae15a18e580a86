from dataclasses import replace
from itertools import islice, repeat
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from core.data.task import Task
from core.methods.auto import Auto, ratio_trees
from core.methods.auto.folds import Folds
from core.methods.auto.pruning import pruned
from core.methods.auto.report import without_result
from core.methods.auto.weights import cautious_weights, greedy_weights, standard_weights
from core.predictors.mlp import Mlp
from core.predictors.trees import Trees
from core.runs.train import refit
from tests.core.studies import (
    HISTORY,
    LONG,
    ORDERS,
    TOP_2,
    decided,
    long_table,
    metrics,
    prepared,
    run,
    sales,
)
from tests.refusals import refused

WIDE_TEST = {"fractions": [0.3, 0.05, 0.65]}


@pytest.fixture(scope="module")
def orders():
    ready = prepared(
        ORDERS, features=sales(300), data=HISTORY, methods=["auto", "pfl", "last"], split=WIDE_TEST
    )
    return ready, run(ready)


def test_it_orders_better_than_the_forecast_and_last_week(orders):
    ready, output = orders
    assert metrics(output)["regret"] < 0.7 * min(metrics(run(ready, number))["regret"] for number in (1, 2))


def test_it_says_what_it_tried_and_chose(orders):
    choice, *lines = orders[1].diagnostics["notes"]
    tried = {one["title"]: one for one in orders[1].diagnostics["tried"]}
    assert choice.startswith(f"It tried {len(tried)} ways")
    assert sum(one["share"] for one in tried.values()) == pytest.approx(1)
    assert "on 105 past decisions" in choice
    assert tried["the same as last time"]["behind"] > 0
    assert not any(line.startswith("No result") for line in lines)


def test_it_can_be_retrained_on_all_rows_and_decides_from_what_is_stored(orders):
    ready, output = orders
    again = refit(ready, output.policy)
    assert "on 300 past decisions" in again.diagnostics["notes"][0]
    assert (decided(ready, again, sales(300)).table["decision"] > [15, 30, 45]).all()  # the means of a Sunday


def test_every_instance_is_held_out_once_from_models_that_did_not_see_it(orders):
    train, validation, _ = orders[0].tasks()
    folds, names = Folds.of(train.joined(validation)), [*train.features.names, *validation.features.names]
    assert [name for part in folds.held_outs for name in part.features.names] == names
    for learned, judged in zip(folds.trains, folds.held_outs, strict=True):
        assert sorted([*learned.features.names, *judged.features.names]) == names
    np.testing.assert_array_equal(folds.whole.best, np.append(train.best, validation.best))


def test_a_large_study_is_judged_on_its_last_rows_and_learned_from_all_of_them():
    pooled = prepared(TOP_2, features=long_table(150), data=LONG).tasks()[0]
    folds, names = Folds.of(pooled, rows=6 * 60), pooled.features.names.tolist()
    assert [name for part in folds.held_outs for name in part.features.names] == names[-60:]
    for learned, judged in zip(folds.trains, folds.held_outs, strict=True):
        assert len(learned) == 45
        assert set(learned.features.names).isdisjoint(judged.features.names)
    assert {name for part in folds.trains for name in part.features.names} >= set(names[:-60])


def test_only_a_history_is_sampled_by_default(orders):
    listed = prepared(TOP_2, features=long_table(150), data=LONG, methods=["auto"])
    assert [ready.study.method("auto").rows for ready in (orders[0], listed)] == [200_000, None]


def test_a_category_of_dates_is_left_out_only_if_it_fits_noise():
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=200)
    by_day = pd.DataFrame(
        {
            "date": days.strftime("%Y-%m-%d"),
            "sky": rng.choice(["sun", "rain"], 200),
            "manager": rng.choice(list("abcdefghijklmnopqrst"), 200),
            "luck": rng.normal(0, 5, 200),
        }
    )
    table = by_day.merge(pd.DataFrame({"product": list("uvwxyz")}), how="cross")
    table["sold"] = 50 + 20 * (table["sky"] == "sun") + table.pop("luck") + rng.normal(0, 1, len(table))
    known_ahead = HISTORY | {"inputs": ["sky", "manager"]}
    train, validation, _ = prepared(ORDERS, features=table, data=known_ahead).tasks()
    seen = [
        len(np.unique(codes))
        for codes in pruned(Folds.of(train.joined(validation))).trains[0].features.codes.T
    ]
    assert seen[:3] == [2, 1, 6]  # sky, manager and product


@pytest.mark.parametrize(
    ("problem", "hours"),
    [
        ({"template": "battery", "prices": "value", "power": 1, "energy": 2}, 1),
        (
            {
                "template": "shifts",
                "demands": "value",
                "starts": [0, 12],
                "length": 12,
                "wage": 1,
                "shortage_cost": 3,
            },
            24,
        ),
    ],
)
def test_the_hour_is_left_out_of_prices_whose_recent_values_show_their_shape(problem, hours):
    times = pd.date_range("2024-01-01", periods=24 * 120, freq="h")
    values = 50 + 20 * np.sin(times.hour / 4) + np.random.default_rng(0).normal(0, 3, len(times))
    data = {"instance": "time", "history": {"horizon": "day"}}
    ready = prepared(problem, features=pd.DataFrame({"time": times, "value": values}), data=data)
    whole = Folds.of(Task.joined(*ready.tasks()[:2]))
    (column,) = [at for at, codes in enumerate(whole.whole.features.codes.T) if len(set(codes)) == 24]
    assert len(set(pruned(whole).trains[0].features.codes[:, column])) == hours


@pytest.mark.parametrize(
    ("names", "weights"),
    [
        (["linear", "shrunk", "trees", "mlp"], [0.5, 0, 0.5, 0]),
        (["linear", "linear margin", "trees", "trees margin", "ratio trees"], [0, 0.5, 0, 0, 0.5]),
        (["linear", "last"], [1, 0]),
        (["last", "quantile"], [0.5, 0.5]),
    ],
)
def test_the_standard_blend_is_half_linear_and_half_trees(names, weights):
    assert standard_weights(names).tolist() == weights


@pytest.fixture(scope="module")
def promotions():
    """A promotion triples sales. Their 0.8 quantile is e^(0.2 × 0.8416) times their median."""
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=400)
    table = pd.DataFrame({"date": days}).merge(pd.DataFrame({"product": list("abcdef")}), how="cross")
    table["promoted"] = (rng.random(len(table)) < 0.15).astype(int)
    medians = np.tile([5, 10, 30, 100, 300, 1000], len(days)) * 3.0 ** table["promoted"]
    table["sold"] = medians * rng.lognormal(0, 0.2, len(table))
    data = HISTORY | {"inputs": ["promoted"]}
    train, _, test = prepared(ORDERS | {"underage": 4, "overage": 1}, features=table, data=data).tasks()
    model = [*islice(ratio_trees.boosted(train, 0.8, rng), 12)][-1]
    return train, test, model, medians.to_numpy()[test.features.rows, None] * np.exp(0.2 * 0.8416)


def test_the_quantile_to_plan_for_follows_from_the_costs(promotions):
    assert ratio_trees.critical_ratio(promotions[0]) == pytest.approx(4 / (4 + 1))


def test_ratio_trees_learn_the_quantile_of_sales_that_a_promotion_multiplies(promotions):
    _, test, model, best = promotions
    assert test.regret(model.predict(test.features)).mean() < 1.35 * test.regret(best).mean()
    assert np.mean(test.targets <= model.predict(test.features)) == pytest.approx(0.8, abs=0.07)


def test_ratio_trees_follow_an_item_that_is_larger_than_any_they_learned_from(promotions):
    _, test, model, best = promotions
    grown = replace(test.features, transform=test.features.transform.take(lambda values: 100 * values))
    assert np.median(model.predict(grown) / best) == pytest.approx(100, rel=0.1)


def test_ratio_trees_are_stored_whole_and_their_reasons_add_up(promotions):
    features, model = promotions[1].features, promotions[2]
    restored = ratio_trees.RatioForest.restore(model.arrays())
    np.testing.assert_array_equal(restored.predict(features), model.predict(features))
    added = model.contributions(features)
    moved = model.predict(features) - model.predict(features.average())
    np.testing.assert_allclose(added.sum(axis=1), moved, atol=1e-8)
    assert np.abs(added).sum(axis=(0, 2)).argmax() == 0  # the promotion


def test_trees_for_the_decision_start_from_the_linear_model_with_its_margin(orders, monkeypatch):
    def stay(self, start, *arguments):
        return repeat(start)

    monkeypatch.setattr(Trees, "descend", stay)
    monkeypatch.setattr(ratio_trees, "has_ratios", lambda task: False)
    behind = {one["title"]: one["behind"] for one in run(orders[0]).diagnostics["tried"]}
    trees, linear = (f"{one} trained for the decision (DFL)" for one in ("boosted trees", "a weighted sum"))
    assert behind[trees] == pytest.approx(behind[linear])


def test_it_finds_a_curve_that_no_line_fits():
    table = long_table(150).assign(value=lambda rows: 10 + rows["x"] ** 2)
    ready = prepared(
        TOP_2, features=table, data=LONG, methods=["auto", "pfl"], split={"fractions": [0.5, 0.1, 0.4]}
    )
    assert metrics(run(ready))["regret"] < 0.1 * metrics(run(ready, 1))["regret"]


def test_its_validation_regret_is_not_that_of_rows_it_has_fitted():
    """With 150 inputs of noise, a model that had seen the validation rows would do well on them."""
    rng = np.random.default_rng(0)
    table = pd.concat([long_table(40), pd.DataFrame(rng.normal(size=(240, 150))).add_prefix("noise")], axis=1)
    ready = prepared(TOP_2, features=table, data=LONG, methods=["auto"], split={"fractions": [0.5, 0.4, 0.1]})
    train, validation, _ = ready.tasks()
    fit = ready.study.methods[0].fit(train, validation, 0, lambda step: None)
    reported = metrics(run(ready))["validation_regret"]
    assert reported == pytest.approx(validation.regret(fit.held_out).mean())
    assert reported > 1.5 * validation.regret(fit.policy.predict(validation.features)).mean()


def test_a_blend_is_kept_only_as_far_as_its_lead_is_proven():
    task = prepared(ORDERS | {"underage": 1}, features=sales(200), data=HISTORY).tasks()[0]
    noises = task.targets + np.random.default_rng(0).normal(size=(3, *task.targets.shape))
    weights = greedy_weights(task, noises)
    assert (weights >= 0.25).all()  # independent errors cancel
    first, second = np.eye(3)[:2]
    np.testing.assert_allclose(cautious_weights(task, noises, first, weights), weights)
    noises[1] = noises[0]
    noises[1, -3:] = task.targets[-3:]  # a gain on one instance alone is one standard error
    assert cautious_weights(task, noises, first, second)[1] == pytest.approx(0.5, abs=0.01)
    assert cautious_weights(task, noises, second, first)[1] == 1


def test_a_candidate_that_fails_is_reported_and_the_others_go_on(orders, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("no memory")

    monkeypatch.setattr(Mlp, "descend", fail)
    output = run(orders[0])
    notes = output.diagnostics["notes"]
    assert "No result for an accurate forecast with a neural network, which failed: no memory" in notes
    assert "No result for a neural network plus a safety margin, since what it starts from failed" in notes
    assert metrics(output)["regret"] == pytest.approx(metrics(orders[1])["regret"], rel=0.2)


def test_a_failure_is_the_reason_for_all_that_build_on_it():
    needs = {"a": (), "b": ("a",), "c": ("b",), "d": ()}
    offered = [SimpleNamespace(name=name, title=name, needs=needs[name]) for name in needs]
    assert list(without_result(offered, [], {"a": RuntimeError("no memory")}))[1:] == [
        "No result for b, since what it starts from failed",
        "No result for c, since what it starts from failed",
        "No result for d, since the time ran out",
    ]


def test_with_no_time_it_still_gives_the_simplest_candidate(orders):
    fit = (
        Auto(seconds=1e-9)
        .resolved(orders[0].study.situation)
        .fit(*orders[0].tasks()[:2], 0, lambda step: None)
    )
    assert fit.notes[0].endswith("chose an accurate forecast with a weighted sum.")
    assert fit.notes[-1].endswith("the time ran out")


@pytest.mark.parametrize(
    ("problem", "options", "refusal"),
    [
        (TOP_2, {"pretrained": True}, refused("missing_option", keys=["pretrained", "history"])),
        (ORDERS | {"demands": "weight"}, {"losses": ["spo+"]}, refused("not_applicable")),
    ],
)
def test_options_that_do_not_fit_are_refused(problem, options, refusal):
    with refusal:
        prepared(problem, features=long_table(), data=LONG, methods=[{"name": "auto"} | options])


def test_the_quantile_to_plan_for_survives_rounding_to_whole_units():
    table = sales(60).assign(sold=lambda rows: np.random.default_rng(0).poisson(0.7, len(rows)))
    train = prepared(ORDERS | {"underage": 5, "overage": 1}, features=table, data=HISTORY).tasks()[0]
    assert ratio_trees.critical_ratio(train) == pytest.approx(5 / 6)
