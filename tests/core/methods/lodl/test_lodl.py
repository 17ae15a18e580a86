import tracemalloc
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from core.data.instances import Features, Instances, Unknown
from core.data.task import Task
from core.examples import cubic
from core.methods.lodl import Lodl
from core.methods.lodl.losses import learn
from core.methods.lodl.sampling import Sampler
from core.methods.lodl.unknowns import Unknowns
from core.methods.loop import Training
from core.methods.pfl import Pfl
from core.predictors.least_squares import least_squares
from core.predictors.scaling import Scaling
from core.problems.registry import TEMPLATES
from core.study.file import parse_study
from tests.core.methods.small_studies import demands, fitted, packing, parts, picking, sharing, tasks
from tests.refusals import refused

FAMILIES = ["weighted_mse", "directed_weighted_mse", "quadratic", "directed_quadratic", "nn"]


def training_on(task):
    scaling = Scaling.of(task)
    start = least_squares(task.features, task.targets, scaling)
    return Training(task, scaling, start, np.random.default_rng(0), lambda step: None)


def cubic_parts(scale=1):
    table = cubic.generate(sizes=(200, 50, 400))["cubic.csv"]
    return tasks(cubic.TABLES, cubic=table.assign(benefit=scale * table.benefit))


def quality(test, predictions):
    """With k = 1, a random choice is worth the mean benefit."""
    benefits = test.targets.reshape(len(test), -1)
    achieved = benefits[np.arange(len(test)), predictions.reshape(benefits.shape).argmax(axis=1)]
    return (achieved.mean() - benefits.mean()) / (benefits.max(axis=1).mean() - benefits.mean())


@pytest.mark.parametrize("scale", [1, 1_024])
def test_on_the_cubic_the_directed_losses_find_the_best_line_and_least_squares_the_worst(scale):
    train, validation, test = cubic_parts(scale)
    best_line = max(quality(test, sign * test.features.numbers) for sign in (1, -1))

    def reached(method):
        return quality(test, fitted(method, train, validation).policy.predict(test.features))

    assert best_line == pytest.approx(0.958, abs=0.01)
    assert reached(Pfl()) < -0.9
    assert reached(Lodl(family="weighted_mse", sampler="all", noise=1, epochs=5)) < -0.9
    assert reached(Lodl(family="directed_weighted_mse", epochs=5)) > best_line - 0.01
    assert reached(Lodl(family="directed_quadratic", epochs=5)) > best_line - 0.01


@pytest.mark.parametrize("family", ["directed_weighted_mse", "directed_quadratic"])
@pytest.mark.parametrize(
    ("scale", "slope", "items"), [(700, 0.66, 40), (1, 0.7, 30), (0.02, 0.63, 25), (50, 0.71, 50)]
)
def test_the_directed_losses_find_the_best_line_on_a_range_of_cubics(family, scale, slope, items):
    rounds = np.arange(200).repeat(items)
    x = np.random.default_rng(items).uniform(-1, 1, len(rounds))
    table = {
        "round": rounds,
        "option": np.tile(np.arange(items), 200),
        "part": np.select([rounds < 70, rounds < 110], ["train", "validation"], "test"),
        "x": x,
        "benefit": scale * (x**3 - slope * x),
    }
    train, validation, test = tasks(cubic.TABLES, cubic=pd.DataFrame(table))
    rising_line = quality(test, test.features.numbers)
    assert quality(test, fitted(Pfl(), train, validation).policy.predict(test.features)) < 0 < rising_line
    learned = fitted(Lodl(family=family), train, validation).policy
    assert quality(test, learned.predict(test.features)) == rising_line


def test_the_chosen_neighbourhood_is_the_best_on_validation_and_gives_the_same_fit_when_stated():
    train, validation, _ = parts(packing)
    method = Lodl(samples=30, epochs=4)

    def regret(fit):
        return validation.regret(fit.policy.predict(validation.features)).mean()

    stated = {
        (kind, noise): regret(
            fitted(Lodl(samples=30, epochs=4, sampler=kind, noise=noise), train, validation)
        )
        for kind, noise in method.neighbourhoods()
    }
    fit = fitted(method, train, validation)
    assert len(set(stated.values())) > 1
    assert regret(fit) == stated[fit.chosen["sampler"], fit.chosen["noise"]] == min(stated.values())


def test_a_stated_sampler_or_noise_is_kept():
    assert {kind for kind, _ in Lodl(sampler="two").neighbourhoods()} == {"two"}
    assert {noise for _, noise in Lodl(noise=2).neighbourhoods()} == {2}


def test_a_newsvendors_weights_are_in_the_ratio_of_its_costs():
    rng = np.random.default_rng(0)
    train, *_ = demands(rng.normal(size=(10, 1)), rng.normal(100, 3, (10, 1)), underage=4, overage=1)
    sampler = Sampler("all", 5_000, 1.0, Scaling.of(train).scale)
    over, under = learn(Lodl().loss_family(), sampler, training_on(train)).coefficients.per_number.T
    np.testing.assert_allclose(under / over, 4, rtol=0.15)


@pytest.mark.parametrize("case", [picking, packing, sharing])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_gradient_in_the_predictions_matches_finite_differences(family, case):
    train = parts(case)[0]
    training, batch = training_on(train), train.take(np.array([7, 2, 11]))
    sampler = Sampler("all", 40, 1.0, training.scaling.scale)
    losses = learn(Lodl(family=family, fit_steps=3).loss_family(), sampler, training)
    at, direction = training.rng.normal(size=(2, *batch.targets.shape))
    up, down = (losses.evaluate(batch, batch.targets + at + move * direction)[0] for move in (1e-6, -1e-6))
    gradient = losses.evaluate(batch, batch.targets + at)[1]
    assert np.vdot(gradient, direction) == pytest.approx((up - down).sum() / 2e-6, rel=1e-5)


def test_each_instance_of_a_ragged_batch_gets_the_loss_of_its_own_regret():
    rng = np.random.default_rng(0)
    days = np.repeat(np.arange(30), rng.integers(1, 4, 30))
    rows = pd.DataFrame({"day": days, "x": rng.normal(size=len(days)), "cost": 2.0 ** (days % 10)})
    contents = {
        "data": {"features": "rows.csv", "instance": "day"},
        "problem": {"template": "newsvendor", "demands": "sold", "underage": "cost", "overage": "cost"},
    }
    train = tasks(contents, rows=rows.assign(sold=rng.normal(100, 3, len(days))))[0]
    training, batch = training_on(train), train.take(rng.permutation(len(train)))
    sampler = Sampler("one", 3_000, 1.0, training.scaling.scale)
    losses = learn(Lodl(family="weighted_mse").loss_family(), sampler, training)
    # The best multiple of e² for |e| under standard normal noise is E|e|³ / Ee⁴ = √(8/π) / 3.
    predictions = batch.targets + training.scaling.scale
    expected = np.sqrt(8 / np.pi) / 3 * batch.regret(predictions)
    np.testing.assert_allclose(losses.evaluate(batch, predictions)[0], expected, rtol=0.15)


def test_a_number_that_every_row_predicts_counts_once():
    batch = parts(sharing)[0].take(np.array([0, 1]))
    first, second = batch.truth.sizes
    unknowns = Unknowns.of(batch.instances)
    assert unknowns.offsets.tolist() == [0, first + 1, first + second + 2]
    errors = np.random.default_rng(0).normal(size=batch.targets.shape)
    assumed = batch.instances.assume(errors)
    assert sorted(unknowns.gather(errors)) == pytest.approx(
        sorted([*assumed["weights"], *assumed["capacity"]])
    )


@pytest.mark.parametrize(("kind", "moved"), [("one", 1), ("two", 2), ("all", 6)])
def test_a_sampler_moves_so_many_numbers_and_finds_their_regret(kind, moved):
    batch = parts(packing)[0].take(np.arange(3))
    scale = Scaling.of(batch).scale
    errors, regrets = Sampler(kind, 600, 0.5, scale).draw(batch, np.random.default_rng(0))
    assert (np.count_nonzero(errors, axis=2) == moved).all()
    assert errors[errors != 0].std() == pytest.approx(0.5, rel=0.05)
    np.testing.assert_allclose(np.count_nonzero(errors, axis=(0, 1)), 300 * moved, rtol=0.15)
    np.testing.assert_allclose(regrets[:, -1], batch.regret(batch.targets + scale * errors[:, -1]))


def test_the_model_samplers_errors_lie_around_the_models():
    train = parts(packing)[0]
    training, batch = training_on(train), train.take(np.arange(3))
    scale = training.scaling.scale
    errors, _ = Sampler("model", 50, 1e-3, scale, [training.start]).draw(batch, training.rng)
    missed = training.start.predict(batch.features) - batch.targets
    np.testing.assert_allclose(scale * errors.mean(axis=1), missed, atol=1e-3)


def task_of(case):
    """A template's test case in the long layout, with one input that says nothing."""
    known, unknowns, columns = case.parameters, [], []
    for name in case.template.predict:
        parameter = case.template.parameters()[name]
        values = known[name] if parameter.per == "item" else known[name].repeat(known.sizes, axis=0)
        start = sum(column.shape[1] for column in columns)
        columns.append(values.reshape(len(values), -1))
        unknowns.append(Unknown(name, parameter, slice(start, start + columns[-1].shape[1])))
    rows = np.arange(known.offsets[-1])
    names = np.arange(len(known)).astype(object)
    features = Features(
        np.cos(rows)[:, None], np.empty((len(rows), 0), int), 0, known.offsets, names, None, rows
    )
    return Task(case.build(), Instances(features, known, tuple(unknowns), wide=False), np.hstack(columns))


@pytest.mark.parametrize("name", [name for name in TEMPLATES if not TEMPLATES[name].carries_over])
def test_every_family_and_sampler_trains_on_every_template(name):
    task = task_of(next(import_module(f"tests.core.problems.cases.{name}").cases(np.random.default_rng(0))))
    for family, sampler in zip(FAMILIES, ["all", "one", "two", "model", "all"], strict=True):
        fit = fitted(Lodl(family=family, sampler=sampler, samples=6, fit_steps=2, epochs=1), task, task)
        assert np.isfinite(fit.policy.predict(task.features)).all()
        assert np.isfinite([fit.figures["gaussian_error"], fit.figures["empirical_error"]]).all()


def peak_bytes(instances, items, samples):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(instances * items, 2)), columns=["x", "benefit"])
    contents = {
        "data": {"features": "rows.csv", "cohort_size": items},
        "problem": {"template": "top_k", "benefits": "benefit", "k": 5},
    }
    training, method = training_on(tasks(contents, rows=rows)[0]), Lodl(samples=samples)
    method.warm_up()
    training.train.regret(training.train.targets)
    tracemalloc.start()
    try:
        method.gradient(training)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_instances_times_samples():
    assert peak_bytes(100, 50, 2_000) < 1.5 * peak_bytes(50, 50, 200)


def test_memory_is_linear_in_the_size_of_an_instance():
    assert peak_bytes(10, 8_000, 50) < 5 * peak_bytes(10, 2_000, 50)


def test_too_many_samples_are_refused_with_the_way_out():
    with refused("past_limit", "50,001", "DFLBOARD_MAX_SAMPLES", at=("methods", 0, "samples")):
        parse_study(cubic.TABLES | {"methods": [{"name": "lodl", "samples": 50_001}]})
