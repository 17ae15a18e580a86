from statistics import NormalDist

import numpy as np
import pytest

from core.methods.margin import Margin
from core.methods.pfl import Pfl
from core.study.file import parse_study
from tests.core.methods.small_studies import demands, fitted, parts, picking, sharing
from tests.refusals import refused


@pytest.mark.parametrize(("underage", "overage"), [(9, 1), (1, 3)])
def test_a_newsvendors_margin_is_the_normal_quantile_of_the_critical_ratio(underage, overage):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2_000, 1))
    train, validation, _ = demands(
        x, 50 + 3 * x + rng.normal(size=(2_000, 4)) * [1, 2, 3, 4], underage, overage
    )
    expected = NormalDist().inv_cdf(underage / (underage + overage))
    assert fitted(Margin(), train, validation).chosen["margin"] == pytest.approx(expected, abs=0.15)


def test_a_given_margin_raises_weights_and_lowers_the_capacity():
    train, validation, _ = parts(sharing)
    plain, safe = (
        train.instances.assume(fitted(method, train, validation).policy.predict(train.features))
        for method in (Pfl(), Margin(margin=2))
    )
    deviation = (train.truth["weights"] - plain["weights"]).std()
    np.testing.assert_allclose(safe["weights"] - plain["weights"], 2 * deviation)
    assert (safe["capacity"] < plain["capacity"]).all()


def test_it_is_refused_where_no_side_is_safe():
    with refused("not_applicable", "safe side"):
        parse_study(picking()[0] | {"methods": ["margin"]})
