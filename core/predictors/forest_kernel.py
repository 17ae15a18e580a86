"""The walk down every tree of a forest, and the sums over a shared tree's leaves, compiled."""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit


@njit(cache=True)
def add_leaves(
    totals: Floats, inputs: Floats, roots: Ints, tests: Ints, children: Ints, values: Floats
) -> None:
    """Add to `totals` (rows,) the value of the leaf that each row of `inputs` reaches in each tree.

    `Forest` describes the arrays of nodes.
    """
    for row in range(len(inputs)):
        for node in roots:
            while tests[node] >= 0:
                node = children[node, 0 if inputs[row, tests[node]] <= values[node] else 1]
            totals[row] += values[node]


@njit(cache=True)
def add_leaf_rows(totals: Floats, leaves: Floats, reached: Ints) -> None:
    """Add to each row of `totals` (rows, outputs) the values of the leaf that it `reached`, from (leaves, outputs)."""
    for row, leaf in enumerate(reached):
        for output in range(totals.shape[1]):
            totals[row, output] += leaves[leaf, output]


@njit(cache=True)
def sum_by_leaf(slope: Floats, weights: Floats, reached: Ints, leaves: int) -> tuple[Floats, Floats]:
    """Sum the gradient `slope` (rows, outputs) over the rows that `reached` each leaf, (leaves, outputs).

    Also returns the sum over all the rows of its square divided by their `weights`, (outputs,).
    """
    sums, squares = np.zeros((leaves, slope.shape[1])), np.zeros(slope.shape[1])
    for row, leaf in enumerate(reached):
        per_weight = 1 / weights[row] if weights[row] else 0.0
        for output in range(slope.shape[1]):
            sums[leaf, output] += slope[row, output]
            squares[output] += per_weight * slope[row, output] ** 2
    return sums, squares
