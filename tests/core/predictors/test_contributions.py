"""Each model's contributions against their definition, computed by brute force."""

from dataclasses import replace
from itertools import islice, permutations

import numpy as np
import pytest

from core.data.instances import Features
from core.history.inputs.own_scale import OwnScale
from core.predictors.descent import Schedule, squared_error
from core.predictors.forest import Forest
from core.predictors.network import Network
from core.predictors.policy import Model
from core.predictors.scaling import Scaling
from core.predictors.trees import Trees
from tests.core.methods.small_studies import demands

ROWS, LEVELS = 12, 3
SCALING = Scaling(np.array([1.0, -2.0]), np.array([3.0, 0.5]), np.ones(2))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def features(rng):
    """Three numbers and a category, with each row on a scale of its own as in a history."""
    rows, own_scale = np.arange(ROWS), rng.uniform(1, 9, (2, ROWS, 1))
    codes = rng.integers(LEVELS + 1, size=(ROWS, 1))
    return Features(
        rng.normal(size=(ROWS, 3)), codes, LEVELS, np.arange(ROWS + 1), rows, None, rows, OwnScale(*own_scale)
    )


def network(features, hidden, rng):
    model = Network.random(features, hidden, SCALING, rng)
    model.table[:-1] = rng.normal(size=model.table[:-1].shape)
    return model


def tree(depth, rng):
    if depth == 0:
        return {"leaf_value": rng.normal()}
    children = {side: tree(depth - 1, rng) for side in ("left_child", "right_child")}
    return {"split_feature": rng.integers(4), "threshold": rng.normal(0, 0.5), **children}


def shapley_values(model, features):
    average, orders = features.average(), list(permutations(range(4)))

    def predicted(columns):
        numbers = np.where(np.isin(range(3), columns), features.numbers, average.numbers)
        return model.predict(replace(features if 3 in columns else average, numbers=numbers))

    values = np.zeros((ROWS, 4, 2))
    for order in orders:
        for place, column in enumerate(order):
            values[:, column] += (predicted(order[: place + 1]) - predicted(order[:place])) / len(orders)
    return values


def test_a_linear_model_and_the_default_for_plug_ins_give_the_shapley_values(features, rng):
    model = network(features, (), rng)
    np.testing.assert_allclose(model.contributions(features), shapley_values(model, features), atol=1e-12)
    by_default = Model.standardised_contributions(model, features)
    np.testing.assert_allclose(by_default, model.standardised_contributions(features), atol=1e-12)


def test_trees_on_a_linear_base_give_the_shapley_values(features, rng):
    model = Forest.without_trees(features, rng.normal(0, 5, (ROWS, 2)), SCALING, network(features, (), rng))
    for depth in (0, 1, 3, 6):
        model = model.grown([tree(depth, rng), tree(depth, rng)])
    np.testing.assert_allclose(model.contributions(features), shapley_values(model, features), atol=1e-10)


def test_shared_trees_give_the_shapley_values(rng):
    x = rng.normal(size=(300, 3))
    train = demands(x, 50 + np.column_stack([x[:, 0] * x[:, 1], np.abs(x[:, 2])]))[0]
    trees = Trees(shared=True, base="linear", leaf_rows=5)
    models = trees.descend(trees.untrained(train, rng), train, squared_error(np.ones(2)), Schedule(0.1), rng)
    model, features = next(islice(models, 5, None)), train.features.of_rows(np.arange(ROWS))
    assert len(model.leaves) == 5
    np.testing.assert_allclose(
        model.contributions(features), shapley_values(model, features)[:, :3], atol=1e-10
    )


@pytest.mark.parametrize(("hidden", "tolerance"), [((8,), 0.002), ((8, 6, 5), 0.02)])
def test_a_network_gives_integrated_gradients(features, rng, hidden, tolerance):
    model, steps = network(features, hidden, rng), 1_000

    def predicted(shares):
        scaled = replace(features, numbers=features.numbers * shares[:3])
        return replace(model, table=model.table * shares[3]).predict(scaled)

    expected = sum(
        np.stack([predicted(middle + half) - predicted(middle - half) for half in np.eye(4) / steps / 2], 1)
        for middle in (np.arange(steps) + 0.5) / steps
    )
    added = model.contributions(features)
    np.testing.assert_allclose(added, expected, atol=tolerance * np.abs(expected).max())
    np.testing.assert_allclose(added.sum(axis=1), model.predict(features) - model.predict(features.average()))
