import numpy as np
import pytest

from core.data.task import DivergenceError
from core.methods.pfl import Pfl
from core.methods.sfge import Sfge
from core.options.validation import explained
from core.predictors import descent
from core.predictors.descent import Schedule, batches, keep_best
from tests.core.methods.small_studies import fitted, packing, parts, picking
from tests.refusals import refused


@pytest.mark.parametrize(
    ("epochs", "patience", "kept", "run"), [(9, 2, 1, 3), (9, 3, 4, 7), (3, 9, 1, 3), (0, 9, 0, 0)]
)
def test_early_stopping_keeps_the_first_best_epoch(epochs, patience, kept, run):
    scores, steps = [5, 3, 4, 3, 2, 6, 2, 7, 1, 1], []
    result = keep_best(
        iter(range(10)),
        scores.__getitem__,
        Schedule(1, epochs=epochs, patience=patience),
        steps.append,
        "regret",
    )
    assert (result.policy, result.chosen["epochs"], result.epochs) == (kept, kept, run)
    assert [step.validation for step in steps] == scores[: run + 1]


@pytest.mark.parametrize(("size", "rows", "count"), [(10, 10**6, 4), (100, 10**6, 1), (100, 1, 36)])
def test_batches_hold_every_instance_once_in_even_sizes(size, rows, count, monkeypatch):
    monkeypatch.setattr(descent, "BATCH_ROWS", rows)
    train = parts(picking)[0]
    numbers = [batch.origin[1] for batch in batches(train, size, np.random.default_rng(0))]
    assert sorted(np.concatenate(numbers)) == list(range(36))
    assert [len(some) for some in numbers] == [36 // count] * count


@pytest.mark.parametrize("make", [picking, packing])
@pytest.mark.parametrize("alike", [False, True])
def test_a_batch_is_the_same_as_its_instances_taken_by_themselves(make, alike):
    def arrays(task):
        known, features = task.instances.known, task.features
        own = (
            task.targets,
            task.optimum.values,
            features.numbers,
            features.codes,
            features.offsets,
            features.rows,
        )
        return *own, features.names, known.offsets, *known.per_item.values(), *known.per_instance.values()

    train = parts(make)[0]
    train = train.take(np.zeros(len(train), int)) if alike else train
    assert train.instances.known.are_alike or not alike
    for batch in batches(train, 7, np.random.default_rng(0)):
        for found, expected in zip(arrays(batch), arrays(train.take(batch.origin[1])), strict=True):
            np.testing.assert_array_equal(found, expected)


def test_the_curve_starts_at_least_squares_and_the_policy_is_its_lowest_point():
    train, validation, _ = parts(packing)
    steps = []
    fit = Sfge(epochs=15).fit(train, validation, 0, steps.append)
    curve = [step.validation for step in steps]
    start, kept = fitted(Pfl(), train, validation).policy, fit.policy
    assert curve[0] == pytest.approx(validation.regret(start.predict(validation.features)).mean())
    assert min(curve) == pytest.approx(validation.regret(kept.predict(validation.features)).mean())
    assert min(curve) < curve[0]
    assert (fit.chosen["epochs"], fit.epochs) == (np.argmin(curve), len(curve) - 1)


def test_training_for_the_chosen_epochs_gives_the_same_policy():
    train, validation, test = parts(packing)
    method = Sfge(predictor="mlp", epochs=8, start_epochs=30)
    first = fitted(method, train, validation)
    again = fitted(method.model_copy(update=first.chosen), train, validation)
    np.testing.assert_array_equal(again.policy.predict(test.features), first.policy.predict(test.features))


def test_a_wild_learning_rate_is_reported_as_divergence():
    train, validation, _ = parts(picking)
    with pytest.raises(DivergenceError):
        fitted(Pfl(predictor="mlp", learning_rate=1e200), train, validation)


@pytest.mark.parametrize(
    ("predictor", "refusal"),
    [
        ("mpl", refused("unknown_name", "mean 'mlp'", at=("predictor",))),
        ({"name": "mlp", "hiden": [4]}, refused("unknown_name", "mean 'hidden'", at=("predictor",))),
        ({"hidden": [4]}, refused("missing_option", "'name'", at=("predictor",))),
    ],
)
def test_a_wrong_predictor_is_refused_with_advice(predictor, refusal):
    with refusal, explained():
        Sfge(predictor=predictor)
