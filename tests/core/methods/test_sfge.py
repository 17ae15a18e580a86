from itertools import islice
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from core.data.task import Task
from core.methods import sfge
from core.methods.loop import Training
from core.methods.sfge import Sfge, estimate, task_loss
from core.options.validation import explained
from core.predictors.linear import Linear
from core.predictors.scaling import Scaling
from tests.core.methods.small_studies import demands, fitted, parts, picking, sharing, tasks
from tests.refusals import refused

NORMAL = NormalDist()


def two_items(benefits):
    """Ten alike instances, in each of which one of two items is picked."""
    rows = pd.DataFrame({"x": np.arange(10.0), "a": benefits[0], "b": benefits[1]})
    problem = {"template": "top_k", "benefits": ["a", "b"], "k": 1}
    return tasks({"data": {"features": "rows.csv"}, "problem": problem}, rows=rows)[0]


@pytest.mark.parametrize("chunk", [2**20, 2**11])
def test_the_estimate_matches_the_closed_form_for_a_choice_between_two(chunk, monkeypatch):
    """The worse item is picked with chance Φ(z), z = (μ₂ - μ₁)/s and s² = σ₁² + σ₂², at a regret of 3."""
    monkeypatch.setattr(sfge, "CHUNK", chunk)
    task = two_items([5.0, 2.0])
    mean, deviation = np.tile([1.0, 0.0], (8, 1)), np.tile([0.6, 0.8], (8, 1))
    in_mean, in_log = estimate(task, mean, deviation, Task.regret, 20_001, np.random.default_rng(0))
    slope = 3 * NORMAL.pdf(-1.0)
    assert in_mean.mean(axis=0) == pytest.approx([-slope, slope], rel=0.04)
    assert in_log.mean(axis=0) == pytest.approx([slope * 0.6**2, slope * 0.8**2], rel=0.08)


@pytest.mark.parametrize("samples", [2, 3, 4, 16])
def test_both_gradients_are_unbiased_with_few_samples(samples):
    """With the loss 5 + y² for one unknown y, E = 5 + μ² + σ². Its gradient is 2μ in μ, and 2σ² in log σ."""
    task = two_items([5.0, 2.0]).take(np.zeros(100_000, dtype=int))
    mean, deviation = np.full(task.targets.shape, 0.7), np.full(task.targets.shape, 1.5)
    in_mean, in_log = estimate(
        task, mean, deviation, lambda _, sampled: 5 + sampled[..., 0] ** 2, samples, np.random.default_rng(0)
    )
    assert in_mean.mean(axis=0) == pytest.approx([2 * 0.7, 0], abs=0.05)
    assert in_log.mean(axis=0) == pytest.approx([2 * 1.5**2, 0], abs=0.15)


def test_one_sample_per_instance_points_the_same_way():
    task = two_items([5.0, 2.0]).take(np.zeros(20_000, dtype=int))
    mean, deviation = np.tile([1.0, 0.0], (20_000, 1)), np.tile([0.6, 0.8], (20_000, 1))
    in_mean, _ = estimate(task, mean, deviation, Task.regret, 1, np.random.default_rng(0))
    wrong = NORMAL.cdf(-1.0)
    slope = NORMAL.pdf(-1.0) / np.sqrt(wrong * (1 - wrong))  # the losses are standardised
    assert in_mean.mean(axis=0) == pytest.approx([-slope, slope], rel=0.06)


def test_rows_that_predict_one_number_share_its_gradient():
    """With the capacity squared as the loss, E = μ² + σ² for the mean μ of an instance's rows."""
    task = parts(sharing)[0].take(np.arange(3))
    column = next(unknown.outputs for unknown in task.instances.unknowns if unknown.name == "capacity").start

    def loss(batch, sampled):
        return batch.instances.assume(sampled)["capacity"].reshape(len(sampled), -1) ** 2

    mean, sizes = np.full(task.targets.shape, 3.0), task.truth.sizes[task.features.owners]
    in_mean, in_log = estimate(task, mean, mean, loss, 40_000, np.random.default_rng(0))
    np.testing.assert_allclose(in_mean[:, column], 2 * 3 / sizes, rtol=0.05)
    np.testing.assert_allclose(in_log[:, column], 2 * 3**2 / sizes, rtol=0.15)


@pytest.mark.parametrize(
    ("name", "benefits", "expected"),
    [
        ("regret", [5.0, 2.0], 3),
        ("relative_regret", [5.0, 2.0], 0.6),
        ("relative_regret", [0.0, -2.0], 2),
        ("hamming", [5.0, 2.0], 2),
    ],
)
def test_losses_of_the_right_and_the_wrong_choice(name, benefits, expected):
    task = two_items(benefits)
    sampled = np.stack([task.targets, -task.targets])
    np.testing.assert_allclose(task_loss(name, task)(task, sampled), [[0] * 8, [expected] * 8])


def test_an_optimum_near_zero_is_measured_against_the_floor():
    task = two_items([5.0, 2.0])
    near_zero = two_items([1e-9, -2.0])
    np.testing.assert_allclose(
        task_loss("relative_regret", task)(near_zero, -near_zero.targets[None]), 2 / 0.5
    )


@pytest.mark.parametrize("options", [{}, {"deviation": "contextual"}, {"loss": "regret", "predictor": "mlp"}])
def test_a_newsvendor_learns_the_critical_quantile(options):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, (1_500, 1))
    train, validation, test = demands(x, 20 + x * rng.normal(size=(1_500, 3)), underage=9)
    predictions = fitted(Sfge(**options), train, validation).policy.predict(test.features)
    assert np.abs(predictions - (20 + NORMAL.inv_cdf(0.9) * x[-150:])).mean() < 0.3


def test_every_sample_is_one_solve():
    train, validation, _ = parts(picking)
    fitted(Sfge(samples=5, epochs=2, start="accurate"), train, validation)
    assert train.tally.solves - (validation.tally is train.tally) * 4 * len(validation) == len(train) * (
        1 + 2 * 5
    )


def test_small_instances_train_alike_with_either_step_size():
    train, validation, test = parts(picking)
    scaled, fixed = (fitted(Sfge(steps=steps, epochs=3), train, validation) for steps in ("scaled", "fixed"))
    np.testing.assert_array_equal(scaled.policy.predict(test.features), fixed.policy.predict(test.features))


@pytest.mark.parametrize(
    ("options", "rate"),
    [
        ({"batch_size": 2}, 0.005),  # four times too many unknowns
        ({"batch_size": 6}, 0.01),  # only two steps in an epoch
        ({"batch_size": 2, "learning_rate": 0.02}, 0.02),
        ({"batch_size": 2, "preset": "paper"}, 0.005),
    ],
)
def test_large_instances_take_smaller_steps_unless_a_rate_is_given(options, rate):
    rng = np.random.default_rng(0)
    train, _, _ = demands(rng.normal(size=(20, 1)), rng.uniform(5, 10, (20, 2_048)), underage=5)

    def after_an_epoch(method):
        start = Linear().fitted(train)
        training = Training(train, Scaling.of(train), start, np.random.default_rng(0), lambda step: None)
        return next(islice(method.descent(training), 1, None)).predict(train.features)

    stored = Sfge.model_validate(Sfge(**options).model_dump(mode="json"))
    stated = Sfge(**options | {"learning_rate": rate, "steps": "fixed"})
    np.testing.assert_array_equal(after_an_epoch(stored), after_an_epoch(stated))


def test_the_papers_recipe_fills_only_what_is_left_out_and_survives_storage():
    method = Sfge(preset="paper", patience=3)
    assert (method.samples, method.batch_size, method.learning_rate, method.patience) == (1, 32, 0.005, 3)
    assert Sfge.model_validate(method.model_dump(mode="json")) == method


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"samples": 50_001}, refused("past_limit", "DFLBOARD_MAX_SAMPLES", at=("samples",))),
        ({"samples": 1, "batch_size": 1}, refused("conflicting_options", "batch of one")),
    ],
)
def test_impossible_samples_are_refused(options, refusal):
    with refusal, explained():
        Sfge(**options)
