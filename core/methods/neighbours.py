"""The k-nearest-neighbour loss. Schutte, Postek and Yorke-Smith (2024), Robust Losses for Decision-Focused Learning.

The best decision for one noisy c is a poor guide to the best decision for its inputs. So blend c with the
coefficients cₖ of each of its nearest neighbours, and train on the means:

    c    <- mean of (w c + (1 - w) cₖ)
    z(c) <- mean of z(w c + (1 - w) cₖ)
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.data.instances import Features
from core.data.task import Task
from core.errors import InputError, Key
from core.options import limits

DISTANCES = 2**21  # the most that are held at once


@dataclass(frozen=True)
class BlendedTask(Task):
    """A task whose targets and solutions are means over each row's blends with its neighbours."""

    means: Floats | None = None  # (rows, outputs) of the blends' solutions. A batch finds them in its origin

    @cached_property
    def solutions(self) -> Floats:
        return super().solutions if self.means is None else self.means


def with_neighbours(train: Task, count: int, own_weight: float) -> Task:
    """Return the task with each row's targets blended with those of its `count` nearest rows, and averaged.

    A row's own targets get `own_weight` in each blend. The task's solutions are the mean of the blends' best
    decisions.
    """
    features = train.features
    theirs = features.transform.undo(features.transform.apply(train.targets)[nearest(features, count).T])
    blends = own_weight * train.targets + (1 - own_weight) * theirs
    means = np.mean([train.slope(train.decide(blend))[0] for blend in blends], axis=0)
    return BlendedTask(train.problem, train.instances, blends.mean(axis=0), train.tally, means=means)


def nearest(features: Features, count: int) -> Ints:
    """Return the indices of each row's `count` nearest other rows, (rows, count), in no particular order.

    Distance is Euclidean in the standardised inputs, with categories one-hot.
    """
    numbers, rows = features.numbers, len(features.numbers)
    limits.NEIGHBOUR_ROWS.check(rows, f"A training part of {rows:,} rows")
    if count >= rows:
        raise InputError(
            Key("neighbours", count),
            f" needs more than {count} training rows, and there are {rows}.",
            code="too_little_data",
        )
    found, squares = [], np.vecdot(numbers, numbers)
    for some in np.array_split(np.arange(rows), -(-(rows**2) // DISTANCES)):
        distances = (
            squares - 2 * numbers[some] @ numbers.T
        )  # squared, less what is the same for all the others
        for codes in features.codes.T:
            distances += 2 * (codes[some, None] != codes)
        distances[np.arange(len(some)), some] = np.inf
        found.append(distances.argpartition(count - 1, axis=1)[:, :count].copy())
    return np.vstack(found)
