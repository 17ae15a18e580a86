import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.problems.sorting import sort_descending

KEYS = st.sampled_from([0.0, -0.0, 1.0, 1 + 1e-12, 1 - 1e-12, -1.0, np.inf, -np.inf]) | st.floats(
    allow_nan=False
)


@given(st.lists(KEYS, min_size=1, max_size=30), st.integers(0, 300), st.integers(0, 99))
def test_it_sorts_as_numpys_stable_sort_does(values, count, seed):
    rng = np.random.default_rng(seed)
    keys, order = rng.choice(values, 300), rng.permutation(300)
    expected = order.copy()
    expected[:count] = order[:count][np.argsort(-keys[order[:count]], kind="stable")]
    sort_descending(keys, order, count, np.empty(count, np.int64))
    assert order.tolist() == expected.tolist()
