"""`mle` and `saa`, whose scenarios show the fitted gaussian."""

import numpy as np
import pytest

from core.methods.saa import Saa
from core.options.validation import explained
from core.study.file import parse_study
from tests.core.methods.small_studies import demands, fitted, packing, parts, picking, sharing
from tests.refusals import refused


def one(task, number):
    return task.instances.take(np.array([number]))


def test_the_gaussian_has_the_mean_and_each_targets_deviation():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2_000, 1))
    train, validation, test = demands(x, 50 + 3 * x + rng.normal(size=(2_000, 2)) * [1, 5])
    scenarios = fitted(Saa(source="gaussian"), train, validation).policy.sample(one(test, 0), 2_000)[:, 0]
    assert scenarios.mean(axis=0) == pytest.approx([50 + 3 * x[1_800, 0]] * 2, abs=0.6)
    assert scenarios.std(axis=0) == pytest.approx([1, 5], rel=0.08)


def test_a_contextual_deviation_follows_the_inputs():
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, (2_000, 1))
    train, validation, test = demands(x, 50 + np.exp(x) * rng.normal(size=(2_000, 2)))
    gaussian = fitted(Saa(deviation="contextual"), train, validation).policy.gaussian
    np.testing.assert_allclose(
        gaussian.deviation(test.features), np.exp(x[1_800:]).repeat(2, axis=1), rtol=0.15
    )


def test_residual_scenarios_are_whole_rows_of_training_errors():
    train, validation, test = parts(packing)
    policy = fitted(Saa(source="residuals"), train, validation).policy
    errors = train.targets - policy.predict(train.features)
    drawn = policy.sample(one(test, 0), 30) - policy.predict(one(test, 0).features)
    assert np.abs(drawn - errors).max(axis=2).min(axis=1).max() < 1e-9


@pytest.mark.parametrize("source", ["calibrated", "gaussian", "residuals"])
def test_one_number_per_instance_keeps_its_spread_however_many_rows_predict_it(source):
    train, validation, test = parts(sharing)
    policy = fitted(Saa(source=source), train, validation).policy
    errors = train.truth["capacity"] - train.instances.assume(policy.predict(train.features))["capacity"]
    capacities = one(test, 0).assume(policy.sample(one(test, 0), 2_000))["capacity"]
    assert capacities.std() == pytest.approx(errors.std(), rel=0.15)


@pytest.mark.parametrize("source", ["gaussian", "residuals"])
def test_draws_depend_on_the_seed_and_the_instance_alone(source):
    train, validation, test = parts(packing)
    first, second = (fitted(Saa(source=source), train, validation, seed).policy for seed in (0, 1))

    def noise(policy, number, count):
        return policy.sample(one(test, number), count) - policy.predict(one(test, number).features)

    np.testing.assert_array_equal(noise(first, 3, 20)[:5], noise(first, 3, 5))
    assert not np.allclose(noise(first, 3, 5), noise(first, 4, 5))
    assert not np.allclose(noise(first, 3, 5), noise(second, 3, 5))


def test_a_study_that_sets_the_deviation_keeps_its_bell_curve():
    assert Saa().source == "calibrated"
    assert Saa(deviation="constant").source == Saa(deviation="contextual").source == "gaussian"
    assert Saa.model_validate(Saa().model_dump(mode="json")) == Saa()


def test_the_counts_come_from_the_template_unless_given():
    situation = parse_study(packing()[0] | {"methods": ["saa"]}).situation
    assert Saa().resolved(situation).counts == situation.template.scenario_counts
    assert Saa(scenarios=[5, 1, 5]).resolved(situation).counts == (1, 5)
    assert Saa(scenarios=7).counts == (7,)


def test_it_is_refused_where_the_outcome_is_linear():
    with refused("not_applicable", "'saa'"):
        parse_study(picking()[0] | {"methods": ["saa"]})


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"scenarios": [10, 2_001]}, refused("past_limit", "DFLBOARD_MAX_SCENARIOS", at=("scenarios",))),
        (
            {"source": "calibrated", "deviation": "contextual"},
            refused("conflicting_options", keys=["deviation", "source"]),
        ),
    ],
)
def test_impossible_options_are_refused(options, refusal):
    with refusal, explained():
        Saa(**options)
