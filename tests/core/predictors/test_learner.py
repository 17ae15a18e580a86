from dataclasses import replace

import numpy as np
import pytest

from core.data.task import DivergenceError
from core.predictors.descent import Schedule
from core.predictors.learner import Adam, Learner
from core.predictors.network import Network
from core.predictors.scaling import Scaling
from tests.core.methods.small_studies import parts, picking


@pytest.fixture(scope="module")
def train():
    return parts(picking)[0]


def network_of(train, hidden):
    rng = np.random.default_rng(0)
    network = Network.random(train.features, hidden, Scaling.of(train), rng)
    return network.with_weights([rng.normal(size=array.shape) for array in network.trainable])


def learner_of(network, rate, averaging=False):
    return Learner(network, Schedule(rate, averaging=averaging))


def test_adam_follows_torch():
    import torch
    from torch.optim.adam import adam

    rng = np.random.default_rng(0)
    ours = Adam(rng.normal(size=5), 0.1)
    theirs, mean, square = torch.tensor(ours.values), torch.zeros(5).double(), torch.zeros(5).double()
    options = {"amsgrad": False, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0, "maximize": False}
    steps = torch.tensor(0.0)
    for gradient in rng.normal(size=(20, 5)):
        ours.step(gradient)
        adam([theirs], [torch.tensor(gradient)], [mean], [square], [], [steps], lr=0.1, eps=1e-8, **options)
    np.testing.assert_allclose(ours.values, theirs.numpy(), atol=1e-6)


@pytest.mark.parametrize("hidden", [(), (5,), (4, 3)])
def test_a_learner_predicts_as_its_network_does(train, hidden):
    network = network_of(train, hidden)
    np.testing.assert_allclose(
        learner_of(network, 0.1).predict(train.features), network.predict(train.features)
    )


@pytest.mark.parametrize(("hidden", "rectified"), [((), False), ((4, 3), False), ((4,), True)])
def test_a_first_step_goes_against_the_finite_difference_in_every_weight(train, hidden, rectified):
    network = replace(network_of(train, hidden), rectified=rectified)
    slope = np.random.default_rng(1).normal(size=train.targets.shape)
    learner = learner_of(network, 0.01)
    learner.predict(train.features)
    learner.step(slope)
    for before, after in zip(network.trainable, learner.network.trainable, strict=True):
        for index in np.ndindex(before.shape):
            value, base = before[index], network.predict(train.features)
            before[index] = value + 1e-6
            change = ((network.predict(train.features) - base) * slope).sum()
            before[index] = value
            assert after[index] - value == pytest.approx(-0.01 * np.sign(change), abs=1e-4)


def test_the_average_weighs_recent_steps_most(train):
    network = network_of(train, ())
    learner = learner_of(network, 1.0, averaging=True)
    for _ in range(3):
        learner.predict(train.features)
        learner.step(np.ones_like(train.targets))
    moved = network.biases[0] - learner.network.biases[0]
    assert moved == pytest.approx(np.average([1, 2, 3], weights=[1, 4, 10]))


def test_a_gradient_that_is_no_number_is_divergence():
    with pytest.raises(DivergenceError):
        Adam(np.zeros(2), 0.1).step(np.array([1.0, np.nan]))
