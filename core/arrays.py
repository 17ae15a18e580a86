"""Array types, and operations on groups of unequal size that are stored flat.

Group g is `offsets[g]:offsets[g + 1]`.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating]
Ints: TypeAlias = NDArray[np.integer]
Bools: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[np.object_]
Arrays: TypeAlias = dict[str, np.ndarray]
Selection: TypeAlias = Ints | slice  # positions, or `slice(start, stop)`, which selects without copying

_STRIDE, _FEW = 17, 8  # a prime stride seldom falls in step with a column that repeats


class Coded(NamedTuple):
    """A column stored as its distinct values and a code for each row. Row r holds `values[codes[r]]`."""

    values: np.ndarray
    codes: Ints  # (rows,) in a narrow type, so widen them before multiplying

    def expanded(self) -> np.ndarray:
        return self.values[self.codes]

    def pruned(self) -> "Coded":
        """Return the column without the values that no row holds."""
        if (used := _occurring(self.codes, len(self.values))).all():
            return self
        return Coded(self.values[used], narrowed(used.cumsum() - 1)[self.codes])


def _occurring(codes: Ints, count: int) -> Bools:
    """Mark which of the codes from 0 to `count - 1` occur in `codes`, (count,).

    A sample of the rows finds nearly all of them, so only the rest are searched for.
    """
    found = np.zeros(count, bool)
    found[codes[::_STRIDE]] = True
    if np.count_nonzero(~found) > _FEW:
        found[codes] = True
    else:
        found[~found] = [(codes == code).any() for code in np.flatnonzero(~found).tolist()]
    return found


def narrowed(codes: Ints) -> Ints:
    """Convert codes, which are -1 or more, to the smallest integer type that holds them."""
    return codes.astype(np.min_scalar_type(-2 - int(codes.max(initial=0))), copy=False)


def order_by(*keys: Ints) -> Ints:
    """Return the positions that sort the rows stably by the first array of `keys`, then by the next.

    Each array is narrowed first, since NumPy sorts two-byte integers in linear time.
    """
    if len(keys) > 1 and (keys[-1][1:] >= keys[-1][:-1]).all():  # as the dates of most files are
        return order_by(*keys[:-1])
    return np.lexsort([_from_zero(key) for key in reversed(keys)])


def _from_zero(key: Ints) -> Ints:
    least, most = (int(key.min()), int(key.max())) if len(key) else (0, 0)
    return np.subtract(key, least, out=np.empty(len(key), np.min_scalar_type(most - least)), casting="unsafe")


def offsets_of(sizes: Ints) -> Ints:
    """Turn the groups' sizes, (groups,), into their offsets, (groups + 1,)."""
    offsets = np.zeros(len(sizes) + 1, dtype=np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def owners(offsets: Ints) -> Ints:
    """Return the number of the group that each element belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), offsets[1:] - offsets[:-1])


def select(offsets: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Find the elements of some groups, in the order in which `groups` lists them.

    Returns their positions in the flat array, and the offsets of the selection, (len(groups) + 1,).
    """
    starts = offsets[groups]
    sizes = offsets[groups + 1] - starts
    selected = offsets_of(sizes)
    return (starts - selected[:-1]).repeat(sizes) + np.arange(selected[-1]), selected


def picker(offsets: Ints, groups: Selection) -> tuple[Callable[[np.ndarray], np.ndarray], Ints]:
    """Return a function that takes some groups out of any array with these offsets, and their new offsets.

    A slice of the groups is a view. Groups of one size are copied whole, which is quicker than row by row.
    """
    if isinstance(groups, slice):
        first, last = offsets.item(groups.start), offsets.item(groups.stop)
        return itemgetter(slice(first, last)), offsets[groups.start : groups.stop + 1] - first
    count = len(offsets) - 1
    size, uneven = divmod(offsets.item(-1), count or 1)
    starts = groups * np.int64(size)
    if uneven or np.count_nonzero((offsets[groups] != starts) | (offsets[groups + 1] != starts + size)):
        elements, selected = select(offsets, groups)
        return lambda values: values.take(elements, axis=0), selected

    def whole_groups(values: np.ndarray) -> np.ndarray:
        width = values.shape[1:]
        return values.reshape(count, size, *width).take(groups, axis=0).reshape(len(groups) * size, *width)

    return whole_groups, size * np.arange(len(groups) + 1)


def as_slice(positions: Ints) -> Selection:
    """Turn positions that rise in steps of 1 into a slice, which indexes without copying.

    Any other positions are returned as they are.
    """
    spans_them = len(positions) > 0 and positions[-1] - positions[0] + 1 == len(positions)
    if spans_them and (positions[1:] > positions[:-1]).all():
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions


def all_finite(values: Floats) -> bool:
    return all_true(np.isfinite(values))


def all_true(values: Bools) -> bool:
    """Tell whether all the values are true. On a small batch, counting is several times faster than `all`."""
    return np.count_nonzero(values) == values.size


def side_by_side(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Stack columns as `np.column_stack` does, but without copying when there is only one."""
    return columns[0].reshape(len(columns[0]), -1) if len(columns) == 1 else np.column_stack(columns)


def sums(values: np.ndarray, offsets: Ints, axis: int = 0) -> Floats:
    """Sum each group along an axis. No group may be empty."""
    return np.add.reduceat(values, offsets[:-1], axis=axis, dtype=np.float64)


def sorted_distinct(values: np.ndarray) -> np.ndarray:
    """Return the distinct values, sorted. A bare `np.unique` is 40 times slower on a long series."""
    if values.dtype.kind == "i" and len(values):
        least, most = int(values.min()), int(values.max())
        if most - least < 8 * len(values):  # so close together that marking them is quicker than sorting
            present = np.zeros(most - least + 1, bool)
            present[values - least] = True
            return np.flatnonzero(present) + least
    return np.unique(values, return_counts=True)[0]


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    """Put a prefix before each array's name, so that several sets can be stored together. `unprefixed` undoes it."""
    return {prefix + name: array for name, array in arrays.items()}


def unprefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
