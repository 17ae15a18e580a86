"""Trees that many predicted columns share."""

import numpy as np
import pytest

from core.methods.pfl import Pfl
from core.predictors.trees import MOST_OWN_TREES, Trees
from tests.core.methods.small_studies import demands, fitted

COLUMNS = MOST_OWN_TREES + 1


def test_many_columns_share_one_tree_a_round_and_each_learns_its_own_step():
    rng = np.random.default_rng(0)
    x, heights = rng.normal(size=(400, 2)).round(), rng.normal(0, 3, COLUMNS)
    steps = 50 + np.outer(np.abs(x[:, 0]) > 0, heights)
    train, validation, test = demands(x, steps + rng.normal(0, 0.5, steps.shape))
    fit = fitted(Pfl(predictor=Trees()), train, validation)
    assert len(fit.policy.roots) == fit.chosen["predictor"]["rounds"]
    errors = fit.policy.predict(test.features) - steps[test.features.rows]
    assert np.abs(errors).mean() < 0.5 / np.sqrt(20)  # the noise in the mean of the smallest leaf


@pytest.mark.parametrize(("slope", "base"), [(0, "mean"), (5, "linear")])
def test_shared_trees_start_from_a_linear_fit_only_if_it_beats_the_mean(slope, base):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 20))
    train, validation, _ = demands(x, 50 + slope * x[:, :3] + rng.normal(size=(100, 3)))
    assert fitted(Pfl(predictor=Trees(shared=True)), train, validation).chosen["predictor"]["base"] == base
