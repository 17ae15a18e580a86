"""Maximise returns.z - z'Hz / 2 over 0 <= z <= caps and Σ z = 1, by a primal active-set method.

H is 2 x risk aversion x Q, plus a ridge for the relaxation. Stocks are freed from their bounds one at a time, and
each adds a row to a Cholesky factor, so the work follows the number of stocks held.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.jit import njit

STEPS_PER_STOCK = 20
TOLERANCE = 1e-11  # on the optimality conditions, relative to the largest gradient

_compiled = njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
_inlined = njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy", inline="always")


@_compiled
def best_shares(
    returns: Floats, caps: Floats, risk: Floats, aversion: Floats, ridge: float
) -> tuple[Floats, Bools]:
    """Return the optimal shares, and which instances are proven optimal.

    `returns`, `caps` and the shares are (instances, stocks), and `risk` is (stocks, stocks).
    """
    shares, proven = np.zeros_like(returns), np.ones(len(returns), dtype=np.bool_)
    stocks = len(risk)
    factor, work, free = np.empty((stocks, stocks)), np.empty((4, stocks)), np.empty(stocks, dtype=np.int64)
    for instance in range(len(returns)):
        held, scale = shares[instance], 2.0 * aversion[instance]
        free[0] = _fill(returns[instance], caps[instance], held)
        if scale > 0.0 or ridge > 0.0:
            proven[instance] = _improve(
                returns[instance], caps[instance], risk, scale, ridge, held, free, factor, work
            )
    return shares, proven


@_compiled
def backpropagate(
    shares: Floats, caps: Floats, upstream: Floats, risk: Floats, aversion: Floats, ridge: float
) -> Floats:
    """Turn a gradient in the optimal shares into one in the returns. All are (instances, stocks).

    Free stocks satisfy Hz + λ = returns with a fixed sum, a symmetric system: so solve it for the gradient.
    """
    gradient = np.zeros_like(shares)
    factor, (ones, step) = np.empty_like(risk), np.empty((2, len(risk)))
    for instance in range(len(shares)):
        free = np.flatnonzero((shares[instance] > 0.0) & (shares[instance] < caps[instance]))
        if len(free) > 1 and _extend(factor, ones, free, 0, len(free), risk, 2.0 * aversion[instance], ridge):
            _newton_step(factor, ones, free, len(free), upstream[instance], step)
            for position, stock in enumerate(free):
                gradient[instance, stock] = step[position]
    return gradient


@_inlined
def _fill(returns: Floats, caps: Floats, shares: Floats) -> int:
    """Fill `shares` with the stocks of highest return, each up to its cap, as is optimal without risk.

    Returns the index of the last stock bought.
    """
    left, last = 1.0, 0
    while left > 1e-12:
        best = -1
        for stock in range(len(returns)):
            if shares[stock] < caps[stock] and (best < 0 or returns[stock] > returns[best]):
                best = stock
        if best < 0:
            break
        shares[best] = min(caps[best], left)
        left, last = left - shares[best], best
    return last


@_inlined
def _improve(
    returns: Floats,
    caps: Floats,
    risk: Floats,
    scale: float,
    ridge: float,
    shares: Floats,
    free: Ints,
    factor: Floats,
    work: Floats,
) -> bool:
    """Move `shares` to the optimum by the active-set method, in place, and return whether it was reached.

    At the start every stock but `free[0]` is at a bound. `side` is 1 for a stock at 0, -1 at its cap, and
    else 0.
    """
    gradient, side, ones, step = work[0], work[1], work[2], work[3]
    for stock in range(len(shares)):
        gradient[stock] = returns[stock]
        side[stock] = -1.0 if shares[stock] > 0.0 else 1.0 if caps[stock] > 0.0 else 0.0
    for stock in range(len(shares)):
        if shares[stock] > 0.0:
            _update_gradient(gradient, risk, scale, ridge, stock, shares[stock])
    largest = 0.0
    for stock in range(len(shares)):
        largest = max(largest, abs(returns[stock]), abs(gradient[stock]))
    side[free[0]] = 0.0
    size, factored, blocker = 1, 0, -1
    for _ in range(STEPS_PER_STOCK * len(shares)):
        if blocker < 0 or size == 1:
            entering = _entering_stock(gradient, side, gradient[free[0]], TOLERANCE * largest)
            if entering < 0:
                return _gradients_equal(gradient, free, size, 100 * TOLERANCE * largest)
            free[size], side[entering] = entering, 0.0
            size += 1
        if not _extend(factor, ones, free, factored, size, risk, scale, ridge):
            return False
        _newton_step(factor, ones, free, size, gradient, step)
        length, blocker = _longest_step(shares, caps, free, size, step)
        for position in range(size):
            stock = free[position]
            shares[stock] = min(max(shares[stock] + length * step[position], 0.0), caps[stock])
            _update_gradient(gradient, risk, scale, ridge, stock, length * step[position])
        factored = size
        if blocker >= 0:
            stock = free[blocker]
            shares[stock], side[stock] = (0.0, 1.0) if step[blocker] < 0.0 else (caps[stock], -1.0)
            size, factored = size - 1, blocker
            for position in range(blocker, size):
                free[position] = free[position + 1]
    return False


@_inlined
def _update_gradient(
    gradient: Floats, risk: Floats, scale: float, ridge: float, stock: int, bought: float
) -> None:
    for other in range(len(gradient)):
        gradient[other] -= scale * bought * risk[stock, other]
    gradient[stock] -= ridge * bought


@_inlined
def _entering_stock(gradient: Floats, side: Floats, level: float, tolerance: float) -> int:
    """Return the stock that gains most by leaving its bound (0 or its cap), or -1 if none gains."""
    wanted = -1
    for stock in range(len(gradient)):
        if side[stock] * (gradient[stock] - level) > tolerance:
            wanted, tolerance = stock, side[stock] * (gradient[stock] - level)
    return wanted


@_inlined
def _gradients_equal(gradient: Floats, free: Ints, size: int, tolerance: float) -> bool:
    """Tell whether the stocks `free[:size]` have equal gradients, as they must at the optimum.

    A nearly singular risk matrix can prevent it.
    """
    level = True
    for position in range(size):
        level &= abs(gradient[free[position]] - gradient[free[0]]) <= tolerance
    return level


@_inlined
def _longest_step(shares: Floats, caps: Floats, free: Ints, size: int, step: Floats) -> tuple[float, int]:
    """Return the share of `step`, at most 1, that keeps every stock between 0 and its cap.

    Also returns the position in `free` of the stock that limits it, or -1 if none does.
    """
    length, blocker = 1.0, -1
    for position in range(size):
        room = (
            shares[free[position]] if step[position] < 0.0 else caps[free[position]] - shares[free[position]]
        )
        if room < length * abs(step[position]):
            length, blocker = room / abs(step[position]), position
    return length, blocker


@_inlined
def _extend(
    factor: Floats, ones: Floats, free: Ints, start: int, size: int, risk: Floats, scale: float, ridge: float
) -> bool:
    """Add rows `start` to `size` to `factor`, the Cholesky factor L of the Hessian on the `free` stocks.

    `ones`, which is L⁻¹1, is extended too, and L's diagonal is stored inverted. Returns False if the Hessian
    is not positive definite.
    """
    for row in range(start, size):
        pivot, one = scale * risk[free[row], free[row]] + ridge, 1.0
        for column in range(row):
            entry = scale * risk[free[row], free[column]]
            for inner in range(column):
                entry -= factor[row, inner] * factor[column, inner]
            factor[row, column] = entry = entry * factor[column, column]
            pivot, one = pivot - entry * entry, one - entry * ones[column]
        if not pivot > 0.0:
            return False
        factor[row, row] = 1.0 / np.sqrt(pivot)
        ones[row] = one * factor[row, row]
    return True


@_inlined
def _newton_step(factor: Floats, ones: Floats, free: Ints, size: int, gradient: Floats, step: Floats) -> None:
    """Write the Newton step for the stocks `free[:size]` to `step`, keeping the sum of their shares.

    It solves H step + λ = gradient with Σ step = 0, where `factor` is the Cholesky factor of the Hessian H.
    """
    along, norm = 0.0, 0.0
    for row in range(size):
        entry = gradient[free[row]] - gradient[free[0]]  # λ absorbs the shift, which keeps precision
        for column in range(row):
            entry -= factor[row, column] * step[column]
        step[row] = entry * factor[row, row]
        along, norm = along + step[row] * ones[row], norm + ones[row] * ones[row]
    for row in range(size):
        step[row] -= along / norm * ones[row]
    for row in range(size - 1, -1, -1):
        step[row] = entry = step[row] * factor[row, row]
        for column in range(row):
            step[column] -= factor[row, column] * entry
