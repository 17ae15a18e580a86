"""What every predictor must do."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from core.predictors.descent import Schedule
from core.predictors.network import Network
from core.predictors.predictor import GradientPredictor
from core.predictors.registry import PREDICTORS
from core.predictors.scaling import Scaling
from tests.core.methods.small_studies import demands

SCHEDULE = Schedule(0.02, epochs=30, patience=10)
VARIANTS = {name: kind() for name, kind in PREDICTORS.items()} | {
    "shared trees": PREDICTORS["trees"](shared=True, base="mean")
}


@pytest.fixture(scope="module")
def tasks():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 2))
    return demands(x, 50 + x @ [[5, 0], [1, -3]] + rng.normal(0, 0.5, (500, 2)))


@pytest.fixture(scope="module", params=VARIANTS)
def predictor(request):
    return VARIANTS[request.param]


def regressed(predictor, tasks):
    return predictor.regress(*tasks[:2], SCHEDULE, np.random.default_rng(0), lambda step: None).policy


@pytest.fixture(scope="module")
def model(predictor, tasks):
    return regressed(predictor, tasks)


def test_it_describes_itself_and_its_options(predictor):
    assert PREDICTORS[predictor.name] is type(predictor)
    assert predictor.title
    assert predictor.summary
    assert all(field.title and field.description for field in type(predictor).model_fields.values())


def test_it_explains_most_of_each_targets_variance(model, tasks):
    test = tasks[2]
    errors = np.square(model.predict(test.features) - test.targets).mean(axis=0)
    assert (errors < 0.2 * test.targets.var(axis=0)).all()


def test_the_same_seed_and_the_stored_arrays_give_the_same_predictions(predictor, model, tasks):
    features = tasks[2].features
    for again in (regressed(predictor, tasks), predictor.restore(model.arrays())):
        np.testing.assert_array_equal(again.predict(features), model.predict(features))


@pytest.mark.parametrize(
    "name", [name for name, one in VARIANTS.items() if isinstance(one, GradientPredictor)]
)
def test_it_descends_on_a_loss_other_than_squared_error(name, tasks):
    """The pinball loss at 0.9 is least where nine targets in ten lie below their prediction."""
    predictor, train, rng = VARIANTS[name], tasks[0], np.random.default_rng(0)

    def gradient(batch, predictions):
        return (predictions > batch.targets) - 0.9

    start = regressed(predictor, tasks)
    first, *_, last = islice(predictor.descend(start, train, gradient, SCHEDULE, rng), 40)
    np.testing.assert_array_equal(first.predict(train.features), start.predict(train.features))
    assert (last.predict(train.features) > train.targets).mean() == pytest.approx(0.9, abs=0.05)


def test_contributions_add_up_to_the_prediction_less_that_of_an_average_row(predictor, model, tasks):
    features = tasks[2].features
    added = predictor.restore(model.arrays()).contributions(features)
    expected = model.predict(features) - model.predict(features.average())
    np.testing.assert_allclose(added.sum(axis=1), expected, atol=1e-9)


def test_contributions_add_up_where_the_last_layer_is_clipped_at_zero(tasks):
    features, scaling = tasks[2].features, Scaling(np.zeros(2), np.ones(2), np.ones(2))
    model = Network.random(features, [8], scaling, np.random.default_rng(0))
    model = replace(model, biases=(model.biases[0], np.zeros(2)), rectified=True)
    predicted = model.predict(features)
    assert 0 < (predicted == 0).mean() < 1
    expected = predicted - model.predict(features.average())
    np.testing.assert_allclose(model.contributions(features).sum(axis=1), expected, atol=1e-9)


def test_contributions_name_the_true_driver_of_each_target(model, tasks):
    """The first target is 5 times the first input, and the second one is mostly -3 times the second."""
    features = tasks[2].features
    added = model.contributions(features)
    assert np.abs(added).mean(axis=0).argmax(axis=0).tolist() == [0, 1]
    assert np.corrcoef(added[:, 1, 1], features.numbers[:, 1])[0, 1] < -0.9
