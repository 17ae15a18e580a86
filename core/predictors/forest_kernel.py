"""The walk down every tree of a forest, and the sums over a shared tree's leaves, compiled."""

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

BLOCK = 128  # rows that go through a tree together


@njit(cache=True)
def add_leaves(
    totals: Floats, inputs: Floats, roots: Ints, tests: Ints, children: Ints, values: Floats
) -> None:
    """Add to `totals` (rows,) the value of the leaf that each row of `inputs` reaches in each tree.

    `Forest` describes the arrays of nodes. Every test of a tree is made for a block of rows at once, from the leaves
    up. That needs no branch for the processor to guess, and for 15 leaves is eight times as fast as leading each row
    down its own path.
    """
    order, deepest = _children_first(roots, tests, children)
    stack = np.empty((deepest, BLOCK))  # each row's value in the subtrees that wait for their parent
    columns, copied_at = np.zeros((inputs.shape[1], BLOCK)), np.full(inputs.shape[1], -1)
    for start in range(0, len(inputs), BLOCK):
        block, own = inputs[start : start + BLOCK], totals[start : start + BLOCK]
        tree, top = 0, -1
        for node in order:
            test, value = tests[node], values[node]
            top += 1 if test < 0 else -1
            if test < 0:
                for row in range(BLOCK):
                    stack[top, row] = value
            else:
                if copied_at[test] != start:
                    copied_at[test] = start
                    for row in range(len(block)):
                        columns[test, row] = block[row, test]
                for row in range(BLOCK):
                    below, above = stack[top, row], stack[top + 1, row]
                    stack[top, row] = below if columns[test, row] <= value else above
            if node == roots[tree]:
                for row in range(len(block)):
                    own[row] += stack[0, row]
                tree, top = tree + 1, -1


@njit(cache=True)
def _children_first(roots: Ints, tests: Ints, children: Ints) -> tuple[Ints, int]:
    """List the nodes tree by tree, each after its two subtrees. Also returns the most subtrees that wait at once."""
    order, waiting = np.empty(len(tests), np.int64), np.empty(len(tests), np.int64)
    first, count = len(order), len(roots)
    for tree, root in enumerate(roots):
        waiting[tree] = root
    deepest = 1
    for tree in range(len(roots) - 1, -1, -1):
        while count > tree:
            first, count = first - 1, count - 1
            order[first] = node = waiting[count]
            if tests[node] >= 0:
                waiting[count], waiting[count + 1] = children[node, 0], children[node, 1]
                count += 2
                deepest = max(deepest, count - tree)
    return order[first:], deepest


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
