import numpy as np
import pytest

from core.arrays import Coded, offsets_of, order_by, picker


@pytest.mark.parametrize("values", [3, 12, 500], ids=["few rare values", "some", "many"])
def test_pruning_keeps_a_value_that_is_on_one_row_alone(values):
    codes = np.zeros(1_000, np.int16)
    codes[1:values] = np.arange(2, values + 1)
    pruned = Coded(np.arange(values + 2) * 10, codes).pruned()
    assert pruned.values.tolist() == [0, *range(20, 10 * values + 1, 10)]
    assert pruned.expanded().tolist() == (10 * codes).tolist()


@pytest.mark.parametrize("last", [np.sort, np.asarray], ids=["in order already", "shuffled"])
def test_rows_are_ordered_by_each_key_in_turn(last):
    first, second = np.random.default_rng(0).integers(-3, 9, (2, 200))
    rows = list(zip(first, last(second), range(200), strict=True))
    assert order_by(first, last(second)).tolist() == [row for _, _, row in sorted(rows)]


@pytest.mark.parametrize("sizes", [[3, 3, 3, 3], [3, 1, 5, 3], [1, 3, 3, 5], [2, 1, 1, 3], [0, 0, 0, 0]])
@pytest.mark.parametrize("groups", [[3, 0, 3], [1], [2, 1], [], slice(1, 3)])
@pytest.mark.parametrize("width", [(), (0,), (2,)])
def test_groups_are_picked_whole_and_in_order_whatever_their_sizes(sizes, groups, width):
    offsets, values = offsets_of(np.array(sizes)), np.random.default_rng(0).random((sum(sizes), *width))
    each = np.split(values, offsets[1:-1])
    wanted = each[groups] if isinstance(groups, slice) else [each[group] for group in groups]
    pick, picked = picker(offsets, groups if isinstance(groups, slice) else np.array(groups, dtype=int))
    np.testing.assert_array_equal(pick(values), np.concatenate([values[:0], *wanted]), strict=True)
    assert np.diff(picked).tolist() == [len(one) for one in wanted]
