"""How a solve can end without a proven optimum. This module loads no solver, so anything may import it."""

import math

from core.errors import InputError

TIME_LIMIT = 60.0  # seconds for one HiGHS solve, unless the caller gives another limit


class NoOptimumError(InputError):
    """A model is infeasible or unbounded."""

    code = "no_optimum"


def relative_gap(objective: float, bound: float) -> float:
    """Return |bound - objective| over the larger of their magnitudes, for a decision that is not proven optimal.

    It is never exactly 0, and is 1 if the bound is not finite.
    """
    if not math.isfinite(bound):
        return 1.0
    return max(abs(bound - objective) / (max(abs(bound), abs(objective)) or 1.0), math.ulp(1.0))
