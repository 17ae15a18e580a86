"""The mean shortage over demand scenarios is convex and piecewise linear in the supply. These are its pieces."""

import numpy as np

from core.arrays import Floats
from core.jit import njit


@njit(cache=True)
def shortage_pieces(demands: Floats, whole: bool, ends: Floats, used: Floats) -> int:
    """Find the linear segments of the mean shortage as a function of the supply, and return their number.

    `demands` are the sorted scenarios. The segments run from 0 to the greatest, and are written to `ends` and
    `used`: segment k stops at `ends[k]`, and on average the share `used[k]` of it meets demand. With `whole`
    they end on whole numbers, which gives the tightest linear model. Both arrays need twice the length of
    `demands`.
    """
    count, start, met = 0, 0.0, 0
    while True:
        while met < len(demands) and demands[met] <= start:
            met += 1
        if met == len(demands):
            return count
        end = min(max(np.floor(demands[met]), start + 1), np.ceil(demands[met])) if whole else demands[met]
        partly = 0.0
        while met < len(demands) and demands[met] < end:
            partly += (demands[met] - start) / (end - start)
            met += 1
        ends[count], used[count] = end, (partly + len(demands) - met) / len(demands)
        count, start = count + 1, end
