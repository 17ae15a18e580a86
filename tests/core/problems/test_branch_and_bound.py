import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from core.problems.solvers import branch_and_bound
from core.problems.solvers.dual_simplex import FAR


def random_model(rng, share_whole, ties):
    """Rows and variables of every kind. Some models are infeasible, and some are unbounded."""
    rows, variables = rng.integers(0, 7), rng.integers(1, 9)
    matrix = rng.normal(0, 1, (rows, variables)) * (rng.random((rows, variables)) < 0.7)
    costs, whole = rng.normal(0, 1, variables), rng.random(variables) < share_whole
    if ties:
        matrix, costs = (2 * matrix).round(), costs.round()
    point = rng.integers(-3, 4, variables)
    centre = np.r_[point, matrix @ point + (rng.random(rows) < 0.1)]
    below, above = rng.choice([0, 1, 3, np.inf], (2, rows + variables), p=[0.2, 0.3, 0.3, 0.2])
    below[:variables][whole], above[:variables][whole] = rng.integers(0, 5, (2, whole.sum()))
    return matrix, whole, costs, centre - below, centre + above


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("share_whole", [0, 0.5, 1])
def test_what_the_kernel_proves_is_the_optimum_and_it_proves_nearly_all(share_whole, ties):
    rng, solvable, proofs = np.random.default_rng(0), 0, 0
    for _ in range(120):
        matrix, whole, costs, lower, upper = random_model(rng, share_whole, ties)
        count = len(costs)
        reference = milp(
            costs,
            integrality=whole,
            bounds=Bounds(lower[:count], upper[:count]),
            constraints=LinearConstraint(matrix, lower[count:], upper[count:]),
            options={"mip_rel_gap": 0, "presolve": False},
        )
        (values,), (work,) = branch_and_bound.optima(
            matrix, whole, costs[None], lower[None], upper[None], 10**8
        )
        proven = work >= 0
        solvable, proofs = solvable + reference.success, proofs + proven
        if proven:
            assert reference.success
            assert costs @ values == pytest.approx(reference.fun, abs=1e-5)
            assert (values[whole] == values[whole].round()).all()
            assert (np.r_[values, matrix @ values].clip(lower, upper)) == pytest.approx(
                np.r_[values, matrix @ values], abs=1e-8
            )
    assert proofs >= 0.95 * solvable > 50


@pytest.mark.parametrize("step", [0, 1, 2.5, 0.1])
def test_a_search_under_guesses_finds_the_knapsack_that_enumeration_does(step):
    """Values close to the weights make the search outlast its first part, which has no guess."""
    size = 24
    rng, half = np.random.default_rng(0), 1.0 * (np.arange(2**12)[:, None] >> np.arange(12) & 1)
    weights = rng.integers(1, 100, (3, size)) / 128
    costs = -40 * weights.sum(axis=0) - rng.uniform(0, 10, (6, size))
    costs, room = (costs / step).round() * step if step else costs, weights.sum(axis=1) / 2
    bounds = np.r_[np.zeros(size), np.full(3, -np.inf)], np.r_[np.ones(size), room]
    values, work = branch_and_bound.optima(
        weights, np.ones(size, dtype=bool), costs, *(np.tile(side, (6, 1)) for side in bounds), 10**9
    )
    fits = np.all(
        [
            (half @ row[:12])[:, None] <= most - half @ row[12:]
            for row, most in zip(weights, room, strict=True)
        ],
        axis=0,
    )
    least = [((half @ one[:12])[:, None] + half @ one[12:])[fits].min() for one in costs]
    assert (costs * values).sum(axis=1) == pytest.approx(least, abs=1e-9)
    assert work.min() > branch_and_bound.FIRST_PASSES * 11 * 32


def test_an_optimum_beyond_the_stand_in_bound_is_not_cut_off():
    bounds = np.array([[0.0, -np.inf]]), np.array([[np.inf, 5 * FAR]])
    values, work = branch_and_bound.optima(
        np.ones((1, 1)), np.zeros(1, dtype=bool), -np.ones((1, 1)), *bounds, 10**6
    )
    assert work[0] < 0 or values[0, 0] == 5 * FAR
