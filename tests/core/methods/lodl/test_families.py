import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from core.methods.lodl.network import NetworkLoss
from core.methods.lodl.quadratic import QuadraticLoss
from core.methods.lodl.weighted import WeightedLoss

CONVEX = [WeightedLoss(False), WeightedLoss(True), QuadraticLoss(False, 5, 10), QuadraticLoss(True, 5, 10)]
ALL = [*CONVEX, NetworkLoss(20)]


def fitted(family, errors, regrets):
    return family.fit(errors.astype(np.float32), regrets.astype(np.float32), np.random.default_rng(0))


def evaluated(family, coefficients, errors):
    """At one error (instances, numbers) per instance."""
    count, numbers = errors.shape
    return family.evaluate(coefficients, errors.ravel(), np.arange(count + 1) * numbers)


def losses_at(family, coefficients, errors):
    return np.stack([evaluated(family, coefficients, one)[0] for one in errors.swapaxes(0, 1)], axis=1)


@st.composite
def samples(draw):
    """Regrets that have nothing to do with the errors, and that may all be 0."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 3)), draw(st.integers(1, 40)), draw(st.integers(1, 12))
    errors = rng.normal(0, draw(st.sampled_from([1e-3, 1, 100])), shape)
    errors *= rng.random(shape) < draw(st.sampled_from([0.2, 1]))
    regrets = rng.exponential(1, shape[:2]) * (rng.random(shape[:2]) < draw(st.sampled_from([0, 0.1, 1])))
    return errors, regrets, rng


@pytest.mark.parametrize("family", CONVEX, ids=repr)
@given(samples())
def test_a_convex_loss_is_zero_at_the_truth_and_never_negative(family, drawn):
    errors, regrets, rng = drawn
    coefficients = fitted(family, errors, regrets)
    at_truth, slope = evaluated(family, coefficients, np.zeros_like(errors[:, 0]))
    assert not at_truth.any()
    assert not slope.any()
    elsewhere = losses_at(family, coefficients, rng.standard_cauchy(errors.shape))
    assert np.isfinite(elsewhere).all()
    assert (elsewhere >= 0).all()


@pytest.mark.parametrize("family", CONVEX, ids=repr)
@given(samples())
def test_a_convex_loss_lies_below_its_chords(family, drawn):
    errors, regrets, rng = drawn
    coefficients = fitted(family, errors, regrets)
    first, second = rng.standard_normal((2, *errors.shape))
    if family == CONVEX[-1]:  # the directed quadratic is convex within an orthant only
        second = np.copysign(second, first)
    chord = (losses_at(family, coefficients, first) + losses_at(family, coefficients, second)) / 2
    assert (losses_at(family, coefficients, (first + second) / 2) <= chord * (1 + 1e-9)).all()


@pytest.mark.parametrize("family", ALL, ids=repr)
def test_the_gradient_matches_finite_differences(family):
    rng = np.random.default_rng(1)
    coefficients = fitted(family, rng.standard_normal((2, 60, 4)), rng.exponential(1, (2, 60)))
    at, step = rng.standard_normal((2, 4)), 1e-6
    differences = [
        (evaluated(family, coefficients, at + move)[0] - evaluated(family, coefficients, at - move)[0]).sum()
        for move in step * np.eye(8).reshape(8, 2, 4)
    ]
    gradient = evaluated(family, coefficients, at)[1]
    np.testing.assert_allclose(gradient, np.divide(differences, 2 * step), rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize("directed", [False, True])
def test_the_weights_are_those_of_scipys_non_negative_least_squares(directed):
    rng = np.random.default_rng(2)
    errors = rng.standard_normal((3, 400, 20))
    regrets = np.maximum(errors[:, :, :3].max(axis=2) - 1, 0)
    weights = fitted(WeightedLoss(directed), errors, regrets).per_number.reshape(3, 20, -1)
    for own, regret, found in zip(errors, regrets, weights, strict=True):
        columns = np.hstack([own.clip(min=0), own.clip(max=0)]) if directed else own
        expected = nnls(columns**2, regret)[0]
        assert (expected == 0).any()
        np.testing.assert_allclose(found.T.ravel(), expected, atol=2e-4)


@pytest.mark.parametrize("directed", [False, True])
def test_a_quadratic_regret_is_recovered_once_the_samples_outweigh_the_ridge(directed):
    rng = np.random.default_rng(3)
    errors = rng.standard_normal((2, 20_100, 6))
    inputs = np.concatenate([errors.clip(min=0), -errors.clip(max=0)], axis=2) if directed else errors
    regrets = np.square(inputs @ rng.normal(0, 0.3, (2, inputs.shape[2], 2))).sum(axis=2)
    family = QuadraticLoss(directed, rank=4, steps=100)
    coefficients = fitted(family, errors[:, :-100], regrets[:, :-100])
    np.testing.assert_allclose(
        losses_at(family, coefficients, errors[:, -100:]), regrets[:, -100:], atol=0.05
    )


def test_a_network_learns_a_regret_that_no_convex_loss_could():
    errors = np.random.default_rng(4).standard_normal((1, 1_100, 2))
    regrets = 2.0 * (np.abs(errors[:, :, 0] - 1) < 0.6)
    family = NetworkLoss(300)
    coefficients = fitted(family, errors[:, :1_000], regrets[:, :1_000])
    misfit = losses_at(family, coefficients, errors[:, 1_000:]) - regrets[:, 1_000:]
    assert np.mean(misfit**2) < 0.25 * regrets.var()


@pytest.mark.parametrize(
    "family", [QuadraticLoss(False, 20, 40), QuadraticLoss(True, 20, 40), NetworkLoss(200)], ids=repr
)
def test_a_fit_does_not_amplify_rounding(family):
    """The regret is a step in a sum, and there are fewer samples than coefficients."""
    rng = np.random.default_rng(5)
    errors, fresh = rng.standard_normal((2, 8, 300, 30))
    regrets = 5.0 * (errors[:, :, :10].sum(axis=2) > 3)
    rounded = errors * (1 + 1e-7 * rng.standard_normal(errors.shape))
    first, second = (losses_at(family, fitted(family, one, regrets), fresh) for one in (errors, rounded))
    assert np.abs(first - second).max() < 1e-4 * first.mean()
