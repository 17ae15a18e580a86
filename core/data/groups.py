"""The groups of rows that share their luck, such as the pupils of a school. The verdict counts each as one unit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Ints, owners
from core.data.dataset import Dataset
from core.data.parts import Fold
from core.data.splits import blocks_of
from core.rows.keys import key_codes
from core.rows.options import Split

MOST_GROUPS = (
    100  # more are dealt into this many, which bounds the work of scoring and hardly widens an interval
)


def assigned_group(dataset: Dataset) -> str | None:
    """Return the column that names the groups, such as schools, which a trial randomised as a whole, or None."""
    found = (targets.assigned_group(dataset.layout.rows, dataset.template) for _, targets in dataset.targets)
    return next(filter(None, found), None)


def tested_groups(dataset: Dataset, split: Split, folds: Sequence[Fold]) -> Ints | None:
    """Number each test row's group for the verdict, (rows,), with -1 for other rows and at most MOST_GROUPS groups.

    Groups come from `split.group` or a trial's randomisation. None if there are none, or no fewer than
    instances.
    """
    layout, groupings = dataset.layout, []
    if split.group:
        groupings.append(blocks_of(layout, split)[owners(layout.offsets)])
    if column := assigned_group(dataset):
        groupings.append(key_codes([layout.rows], [column], fold=True))
    if not groupings or (coarsest := min(groupings, key=np.max)).max() + 1 >= len(layout):
        return None
    tested = np.concatenate([fold.test.rows for fold in folds])
    groups = np.full(len(layout.rows), -1)
    groups[tested] = pd.factorize(coarsest[tested])[0] % MOST_GROUPS
    return groups
