"""How a log's rows came by their treatments, and on which of them the treated and the untreated can be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints

LEAST = 0.02  # the smallest chance of an arm, below which a few rows would decide every estimate
RAREST = 0.2  # where few are treated, a chance may be under LEAST if it is this share of the usual one


@dataclass(frozen=True)
class Assignment:
    """Each row's arm, and its chance of every arm."""

    arms: Ints  # (rows,)
    chances: Floats  # (arms, rows) NaN for a row that was never in the running, or whose chance is not known
    overlap: Bools  # (rows,) whether the row could well have been in any arm, and so can be judged

    @classmethod
    def of(cls, arms: Ints, chances: Floats) -> Self:
        usual = np.bincount(arms, minlength=len(chances)) / len(arms)
        least = np.clip(RAREST * usual, 1e-9, LEAST) - 1e-12
        return cls(arms, chances, np.asarray((chances >= least[:, None]).all(axis=0)))

    @property
    def in_running(self) -> Bools:
        return ~np.isnan(self.chances[0])
