"""A stable sort for kernels. It allocates no memory, since that takes longer than sorting a small instance."""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

RUN = 64  # counting beats merging up to about this length
_MAGNITUDE = 2**31 - 1  # all the bits of a float32 but its sign
_LANES = 16  # the compiled loop makes this many comparisons at a time, and any rest one by one


@njit(cache=True, allocates=False)
def sort_descending(keys: Floats, order: Ints, count: int, spare: Ints) -> None:
    """Sort the indices `order[:count]` in place, by their `keys` from high to low. Ties keep their order.

    `spare` is scratch space.
    """
    for start in range(0, count, RUN):
        _sort_by_counting(keys, order[start : min(start + RUN, count)], spare)
    width = RUN
    while width < count:
        for start in range(0, count - width, 2 * width):
            right, stop = start + width, min(start + 2 * width, count)
            if keys[order[right]] <= keys[order[right - 1]]:  # in order already, as when many keys tie
                continue
            for left in range(width):
                spare[left] = order[start + left]
            left, place = 0, start
            while left < width:
                if right < stop and keys[order[right]] > keys[spare[left]]:
                    order[place] = order[right]
                    right += 1
                else:
                    order[place] = spare[left]
                    left += 1
                place += 1
        width *= 2


@njit(cache=True, inline="always")
def _sort_by_counting(keys: Floats, run: Ints, spare: Ints) -> None:
    """Sort the few indices in `run` in place, highest key first, by counting how many come before each.

    That takes more comparisons than insertion, but the CPU makes many at once and has no branch to guess. They are made
    on rough keys of 32 bits, so a pass of insertion ends it, which seldom has anything to move.
    """
    size, rough = len(run), spare.view(np.int32)
    padded = min(-(-size // _LANES) * _LANES, len(rough))
    for one in range(size):
        bits = np.float32(keys[run[one]] + 0.0).view(np.int32)  # adding 0 turns -0 into 0
        # Whole numbers in the order of the keys. Their last digits break ties by position.
        rough[one] = (bits ^ (_MAGNITUDE & (bits >> 31))) // RUN * RUN + RUN - 1 - one
    for one in range(size, padded):
        rough[one] = -_MAGNITUDE - 1
    for one in range(size):
        key, place = rough[one], np.int32(0)
        for other in range(padded):
            place = np.int32(place + np.int32(rough[other] > key))
        run[one] = run[one] * RUN + place
    for one in range(size):
        spare[run[one] % RUN] = run[one] // RUN
    for one in range(size):
        index, gap = spare[one], one
        while gap and keys[run[gap - 1]] < keys[index]:
            run[gap] = run[gap - 1]
            gap -= 1
        run[gap] = index
