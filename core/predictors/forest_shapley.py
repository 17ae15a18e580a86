"""Exact Shapley values of a forest against one reference row (interventional TreeSHAP, Lundberg et al. 2020).

Mix a row with the reference, input by input. A leaf is reached by the mixtures that take certain a inputs from the
row and certain b from the reference. Each of the a gains the leaf's value times (a - 1)! b! / (a + b)!, and each of
the b loses it times a! (b - 1)! / (a + b)!. This needs no counts of training rows, which a stored forest lacks.
"""

import math

import numpy as np

from core.arrays import Floats, Ints
from core.jit import njit

ROW, REFERENCE = 1, -1  # where an input is taken from. 0 is undecided


@njit(cache=True)
def add_shapley_values(
    totals: Floats,
    inputs: Floats,
    reference: Floats,
    roots: Ints,
    tests: Ints,
    children: Ints,
    values: Floats,
) -> None:
    """Add to `totals` (rows, inputs) each input's Shapley value for the trees' sum, against the `reference` row.

    `Forest` describes the arrays of nodes.
    """
    source = np.zeros(len(reference), np.int64)
    # At each fork the row's branch is walked first. These hold the fork's input, and the reference's branch.
    forks, waiting = np.zeros(len(reference), np.int64), np.zeros(len(reference), np.int64)
    for row in range(len(inputs)):
        for node in roots:
            depth = from_row = 0
            while node >= 0:
                while tests[node] >= 0:
                    test = tests[node]
                    own = children[node, 0 if inputs[row, test] <= values[node] else 1]
                    other = children[node, 0 if reference[test] <= values[node] else 1]
                    if own != other and source[test] == 0:
                        source[test], forks[depth], waiting[depth] = ROW, test, other
                        depth, from_row = depth + 1, from_row + 1
                    node = other if source[test] == REFERENCE else own

                from_reference = depth - from_row
                orders = math.lgamma(from_row + 1) + math.lgamma(from_reference + 1) - math.lgamma(depth + 1)
                share = values[node] * math.exp(orders)
                for fork in range(depth):
                    test = forks[fork]
                    totals[row, test] += share / (from_row if source[test] == ROW else -from_reference)

                while depth > 0 and source[forks[depth - 1]] == REFERENCE:
                    depth -= 1
                    source[forks[depth]] = 0
                node = -1
                if depth > 0:
                    source[forks[depth - 1]], node = REFERENCE, waiting[depth - 1]
                    from_row -= 1
