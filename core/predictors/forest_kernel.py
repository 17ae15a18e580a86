"""The walk down every tree of a forest, compiled."""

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
