"""The shortcuts for long files give what the plain way does."""

from itertools import pairwise

import numpy as np
import pytest

from core.history.entries.reading import _by_item
from core.rows import keys
from core.rows.extreme_values import extreme_value, widely_spread


@pytest.mark.parametrize("count", [0, 3, 40, 400])
def test_first_rows_are_found_in_any_block(count, monkeypatch):
    monkeypatch.setattr(keys, "_BLOCK_ROWS", 8)
    codes = np.random.default_rng(count).integers(-100, -100 + max(count // 2, 1), count).astype(np.int8)
    assert keys.first_rows(codes).tolist() == np.unique(codes, return_index=True)[1].tolist()


@pytest.mark.parametrize("listed", [[0], [2, 0, 1], [0, 3, 0, 3], [1, 2], [0, 1, 2, 2, 1, 0]])
@pytest.mark.parametrize("periods", [[0, 1, 2, 3], [3, 2, 1, 0], [0, 0, 1, 1]])
def test_rows_are_in_order_of_item_and_period(listed, periods):
    items, times = np.tile(listed, len(periods)), np.repeat(periods, len(listed))
    assert _by_item(items, times).tolist() == np.lexsort((times, items)).tolist()


@pytest.mark.parametrize("rare", [0.0, np.nan, 1e-5, -1e-5, 1e5, -1e5])
@pytest.mark.parametrize("usual", [0.0, 1e-4, 1.0, -3.0])
def test_no_group_with_an_extreme_value_is_passed_over(usual, rare):
    values, offsets = (
        np.array([1, 2, np.nan, *[usual] * 20, rare, 0, *[usual] * 20, 1]),
        np.array([0, 2, 3, 25, 46]),
    )
    extreme = [any(extreme_value(values[start:end], 1_000, str)) for start, end in pairwise(offsets)]
    assert set(np.flatnonzero(extreme)) <= set(widely_spread(values, offsets, 1_000)) <= {2, 3}
