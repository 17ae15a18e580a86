"""Inputs that are steps to or from a trial's outcome, as a visit comes before a purchase and a payment after it.

Such a column takes the treatment's effect for its own. In a small trial, its arms need not differ beyond chance.
"""

from collections.abc import Iterator

import numpy as np

from core.arrays import Bools
from core.data.checks.suspects import Handling, Suspect
from core.data.dataset import Dataset
from core.rows.encoding import Input

LOG_CHANCE = np.log(1e-9)  # an unrelated column leaves a combination out less often than this
MOST_LEVELS = 3  # yes, no and blank


def outcome_steps(dataset: Dataset) -> Iterator[Suspect]:
    """Yield a `Suspect` for each input that seems to be another outcome of a trial, and not known before it.

    That is so if one kind of its values (0, not 0, or a level such as yes) always goes with an outcome of 0,
    or never does.
    """
    estimated = (one for _, one in dataset.targets if not one.observed)
    outcomes = [name for one in estimated for name in one.observed_columns if name in one.outcome_columns]
    for outcome in outcomes:
        happened = dataset.layout.rows.numbers(outcome) != 0
        for one in dataset.inputs:
            if one.name in dataset.kinds and any(_settles(side, happened) for side in _sides(one)):
                finding = (
                    f"The input '{one.name}' alone tells for some rows whether '{outcome}' is 0, without "
                    "exception, as another outcome of the trial would."
                )
                yield Suspect((one.name,), finding, Handling.ASK)


def _sides(column: Input) -> list[Bools]:
    if column.levels is None:
        present = np.nan_to_num(column.values) != 0
        return [present, ~present]
    count = len(column.levels)
    return [column.values == code for code in range(count)] if count <= MOST_LEVELS else []


def _settles(side: Bools, happened: Bools) -> bool:
    """Tell whether the outcome `happened` on all or none of the rows in `side`, and chance can hardly explain that."""
    own = happened[side]
    if not len(own) or own.any() != own.all():
        return False
    agreeing = np.count_nonzero(happened == own[0]) - np.arange(len(own))
    return bool(np.log(agreeing / (len(happened) - np.arange(len(own)))).sum() < LOG_CHANCE)
