import numpy as np
import pytest

from core.plans.holdout import compare_groups, difference_on
from core.plans.lots import draw_holdout


def draws(sizes, quotas, share, count):
    strata = np.repeat(np.arange(len(sizes)), sizes)
    keys = np.arange(len(strata)).astype(str).astype(object)
    held, chances = zip(
        *(draw_holdout(keys, strata, np.array(quotas), share, str(seed)) for seed in range(count)),
        strict=True,
    )
    return strata, np.array(held), chances[0]


@pytest.mark.parametrize(
    ("sizes", "quotas", "share"),
    [
        ([7], [0], 0.1),
        ([61, 41], [0, 0.4], 0.1),
        ([12, 8], [0, 0.4], 0.1),
        ([3, 2], [0, 0.4], 0.3),
        ([0, 15, 15], [0, 0.5, 0.5], 0.25),
        ([20, 13, 9], [0, 0.3, 0.2], 0.5),
    ],
)
def test_every_draw_keeps_the_quotas_and_the_stated_chances_are_the_true_ones(sizes, quotas, share):
    strata, held, chances = draws(sizes, quotas, share, 500)
    for stratum in np.unique(strata):
        own = strata == stratum
        assert ((~held[:, own]).sum(axis=1) >= quotas[stratum] * (~held).sum(axis=1) - 1e-9).all()
        assert held[:, own].mean() == pytest.approx(chances[own][0], abs=0.03)
    assert chances.min() > 0
    assert chances.sum() == pytest.approx(share * sum(sizes), abs=1)


def test_the_effect_weighs_each_group_by_its_own_chance():
    """The offer does nothing, but one group has far higher outcomes, and a quota keeps it on the list."""
    strata, held, chances = draws([12, 8], [0, 0.4], 0.1, 300)
    assert np.ptp(chances) > 0.02
    outcomes, held, chances = np.tile(10.0 * strata, 300), held.ravel(), np.tile(1 - chances, 300)
    assert abs(outcomes[~held].mean() - outcomes[held].mean()) > 0.7
    assert difference_on(compare_groups(outcomes, chances, held)) == pytest.approx(0, abs=0.3)
