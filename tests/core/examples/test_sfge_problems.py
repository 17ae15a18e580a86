import numpy as np
import pytest

from core.examples import knapsack, set_cover
from core.examples.polynomial import draw_targets


def test_the_polynomial_by_hand():
    """With inputs (√5, 0, 0, 0, 0), Bx/√5 is 0 or 1, as the coin fell."""
    inputs = np.array([[np.sqrt(5), 0, 0, 0, 0]])
    exact = draw_targets(inputs, 1_000, np.random.default_rng(0), noise=0.0)
    assert np.unique(exact) * 3.5**5 == pytest.approx([3**5 + 1, 4**5 + 1])
    factors = draw_targets(inputs, 1_000, np.random.default_rng(0)) / exact
    assert (factors.min(), factors.max()) == pytest.approx((0.5, 1.5), abs=0.01)


def test_a_far_input_gives_no_negative_target():
    assert draw_targets(np.full((1, 5), -4.0), 50, np.random.default_rng(0)).min() == 0


def test_the_capacity_is_a_quarter_of_the_true_weight():
    data = knapsack.generate(75, seed=1, instances=20)
    assert data["weights.csv"].shape == (20, 75)
    np.testing.assert_allclose(
        4 * data["features.csv"]["capacity"], data["weights.csv"].sum(axis=1), atol=1e-4
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("products", "sets"), [(5, 25), (10, 50)])
def test_every_product_is_in_two_sets_and_no_set_is_empty(products, sets, seed):
    cover = set_cover.generate(products, sets, seed, instances=5)["sets.csv"].filter(like="product_")
    assert cover.shape == (sets, products)
    assert cover.sum(axis=0).min() >= 2
    assert cover.sum(axis=1).min() >= 1


def test_demand_has_the_authors_scale():
    """With s = Bx/√5 of variance v, E[(s + 3)⁵] + 1 = 244 + 270v + 45v², and v = Binomial(5, ½)/5."""
    demands = set_cover.generate(200, 400, instances=2_000)["demands.csv"].to_numpy()
    assert demands.mean() == pytest.approx(244 + 270 * 0.5 + 45 * 0.3, rel=0.1)
