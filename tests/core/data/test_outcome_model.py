import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from core.data.targets.outcome_model import OutcomeModel


@pytest.mark.parametrize("stored", [np.asarray, csr_array])
@pytest.mark.parametrize("rows", [1, 8, 500])
def test_it_predicts_as_scikit_learns_ridge_does(stored, rows):
    rng = np.random.default_rng(0)
    design = np.hstack([rng.normal(3, 2, (600, 4)), np.eye(30)[rng.integers(30, size=600)]])
    outcomes = design @ rng.normal(size=34) + rng.normal(50, 1, 600)
    model = OutcomeModel.fitted(stored(design[:rows]), outcomes[:rows], 10.0)
    expected = Ridge(10.0).fit(design[:rows], outcomes[:rows]).predict(design)
    np.testing.assert_allclose(model.predict(stored(design)), expected)
