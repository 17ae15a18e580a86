"""The forecasts that `auto` adds where no unknown has a safe side, and how it weighs them."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from core.methods.auto import log_linear, smooth_trees
from core.methods.auto.item_means import ItemMeans, items_recur, with_means_so_far
from core.methods.auto.tails import capped
from core.methods.auto.weights import plausible_weights, stacked_weights
from tests.core.studies import HISTORY, ORDERS, decided, metrics, prepared, run, sales

TOP_5 = {"template": "top_k", "benefits": "value", "k": 5}
PEOPLE, PLACES = {"cohort_size": 50}, {"instance": "week", "item": "place"}
SPLIT = {"fractions": [0.6, 0.1, 0.3]}


def tasks(table):
    return prepared(TOP_5, features=table, data=PEOPLE, split=SPLIT).tasks()


@pytest.fixture(scope="module")
def subgroup():
    """A third of the people have a mean of 1 and the others of 0, under noise of deviation 2."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(4_000, 3)), columns=list("xyz"))
    means = 1.0 * (table["x"].abs() > 1).to_numpy()
    train, _, test = tasks(table.assign(value=rng.normal(means, 2)))
    return train, test, means[test.features.rows, None]


@pytest.mark.parametrize(
    "fit",
    [
        smooth_trees.random_forest,
        lambda train, rng: [*islice(smooth_trees.randomly_boosted(train, rng), 8)][-1],
    ],
)
def test_the_trees_for_noisy_targets_find_a_subgroup(subgroup, fit):
    train, test, means = subgroup
    predictions = fit(train, np.random.default_rng(0)).predict(test.features)
    assert np.mean((predictions - means) ** 2) < 0.4 * means.var()


def test_inputs_that_cannot_be_split_leave_the_forest_at_the_mean(subgroup):
    train = subgroup[0]
    flat = replace(train, instances=replace(train.instances, features=train.features.average()))
    forest = smooth_trees.random_forest(flat, np.random.default_rng(0))
    np.testing.assert_allclose(forest.predict(flat.features), train.targets.mean(), atol=0.1)


@pytest.mark.parametrize(
    "draw", [lambda rng, means: rng.poisson(means), lambda rng, means: rng.gamma(3, means / 3)]
)
def test_log_linear_regression_recovers_effects_that_multiply(draw):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"size": rng.lognormal(0, 1, 4_000), "kind": rng.choice(["a", "b"], 4_000)})
    means = (table["size"] ** 0.5 * np.where(table["kind"] == "a", 1, 3)).to_numpy()
    train, _, test = tasks(table.assign(value=draw(rng, means)))
    model = [*log_linear.regressions(train)][-1]
    predictions = log_linear.LogLinear.restore(model.arrays()).predict(test.features)[:, 0]
    assert np.median(np.abs(predictions / means[test.features.rows] - 1)) < 0.07
    wild = replace(test.features, numbers=1e6 * test.features.numbers)
    assert model.predict(wild).max() <= 3.001 * train.targets.max()


@pytest.mark.filterwarnings("error")
def test_a_count_that_is_always_zero_is_predicted_as_zero(subgroup):
    train = replace(subgroup[0], targets=0 * subgroup[0].targets)
    np.testing.assert_allclose(next(log_linear.regressions(train)).predict(train.features), 0, atol=1e-6)


def test_only_a_heavy_tail_of_amounts_is_capped():
    amounts = np.append(np.zeros(10_000), np.arange(1.0, 102))[:, None]
    np.testing.assert_array_equal(capped(amounts), amounts)
    amounts[-1] = 1e6
    assert capped(amounts)[-3:, 0].tolist() == [99, 100, 100]
    np.testing.assert_array_equal(capped(amounts - 1), amounts - 1)


@pytest.fixture(scope="module")
def places():
    """Place n has a mean of n, and the only input says nothing."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"week": np.arange(14).repeat(20), "number": np.tile(np.arange(20), 14)})
    table = table.assign(place="Ward " + table["number"].astype(str), x=rng.normal(size=len(table)))
    table["value"] = rng.normal(table.pop("number"), 1)
    return table, prepared(TOP_5, features=table, data=PLACES, split=SPLIT, methods=["auto", "pfl"])


def test_an_items_mean_so_far_holds_only_earlier_instances(places):
    train = places[1].tasks()[0]
    by_week, overall = train.targets.reshape(-1, 20), train.targets.mean()
    expected = [(by_week[:week].sum(axis=0) + overall) / (week + 1) for week in range(len(by_week))]
    added = with_means_so_far(train)[0].features.numbers[:, -1]
    np.testing.assert_allclose(added, (np.ravel(expected) - overall) / np.std(expected), atol=1e-9)
    assert all(array.dtype.kind in "if" for array in ItemMeans.of(train).arrays().values())  # and no names


def test_items_are_known_again_by_name_in_a_new_file(places):
    ready = places[1]
    output = run(ready)
    assert metrics(output)["regret"] < 0.1 * metrics(run(ready, 1))["regret"]
    names = ["Ward 99", *(f"WARD {number}" for number in (19, 0, 18, 1, 17, 2, 3, 4, 16))]
    new = decided(ready, output, pd.DataFrame({"week": 20, "place": names, "x": 0.0})).table
    assert set(new.loc[new["decision"] == 1, "item"].str[5:].astype(int)) == {16, 17, 18, 19, 99}


def test_items_of_a_history_or_of_one_long_list_get_no_mean(subgroup):
    assert not items_recur(subgroup[0])
    assert not items_recur(prepared(ORDERS, features=sales(60), data=HISTORY).tasks()[0])


def test_stacking_weighs_independent_errors_by_their_precision_and_ignores_shared_ones(subgroup):
    train, rng = subgroup[0], np.random.default_rng(1)
    predictions = train.targets + rng.normal(size=(2, *train.targets.shape)) * [[[1]], [[2]]]
    predictions[0] += rng.normal(0, 10, (len(train), 1))[train.features.owners]
    np.testing.assert_allclose(stacked_weights(train, predictions), [0.8, 0.2], atol=0.03)


def test_a_candidate_loses_weight_with_the_standard_errors_by_which_it_is_behind():
    best, noise = np.full(100, 5.0), np.tile([1.0, -1.0], 50)  # the standard error is 0.1
    weights = plausible_weights(np.array([best, best, best + noise + 0.15, best + noise + 1, best + 1]))
    np.testing.assert_allclose(weights / weights[0], [1, 1, np.exp(-0.5), 0, 0])
