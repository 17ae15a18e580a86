import numpy as np
import pytest

from core.methods.pfl import Pfl
from core.methods.saa import Saa
from core.methods.sfge import Sfge
from core.runs import tuning
from core.runs.tuning import require_optuna, tune
from tests.core.methods.small_studies import fitted, ordering, parts
from tests.refusals import refused


@pytest.fixture(scope="module")
def task():
    pytest.importorskip("optuna")
    return parts(ordering)[:2]


def tuned(method, trials, task, seed=0):
    return tune(method, trials, *task, seed, lambda step: None)


def predictions(fit, task):
    return fit.policy.predict(task[1].features)


def test_the_first_trial_has_the_methods_own_options_even_outside_their_range(task):
    method = Sfge(epochs=3, learning_rate=0.9)
    fit = tuned(method, 1, task)
    assert fit.chosen["learning_rate"] == 0.9
    np.testing.assert_array_equal(predictions(fit, task), predictions(fitted(method, *task), task))


def test_it_mends_a_poor_option_and_reports_only_the_winners_curve(task):
    method, steps = Sfge(epochs=3, learning_rate=1e-5), []
    fit = tune(method, 6, *task, 0, steps.append)
    regret = task[1].regret(predictions(fit, task)).mean()
    assert regret < 0.95 * task[1].regret(predictions(fitted(method, *task), task)).mean()
    curve = [step.validation for step in steps if step.epoch is not None]
    assert (len(curve), min(curve), fit.epochs) == (4, regret, 6 * 3)


@pytest.mark.parametrize(
    "method", [Sfge(epochs=3), Pfl(predictor="trees"), Saa(predictor="mlp", epochs=3, scenarios=[1, 3])]
)
def test_the_chosen_options_and_the_seed_give_the_same_policy_again(method, task):
    fit = tuned(method, 4, task)
    assert tuned(method, 4, task).chosen == fit.chosen
    again = fitted(method.model_validate(dict(method) | dict(fit.chosen)), *task)
    np.testing.assert_array_equal(predictions(again, task), predictions(fit, task))


def test_a_trial_that_diverges_is_passed_over(task):
    fit = tuned(Pfl(predictor="mlp", epochs=2, learning_rate=1e200), 6, task)
    assert fit.chosen["learning_rate"] < 1e200


def test_least_squares_has_nothing_to_tune(task):
    assert tuned(Pfl(), 5, task).chosen == {}


def test_a_missing_optuna_is_named(monkeypatch):
    monkeypatch.setattr(tuning, "find_spec", lambda name: None)
    with refused("unavailable", "'dflboard[tune]'"):
        require_optuna()
