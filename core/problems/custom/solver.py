"""Which solver gets a model's instances. The built-in one and HiGHS race on a few from the training part.

Neither is always faster. HiGHS's cuts settle in milliseconds a lot-sizing model that plain branching never does, and
on a knapsack with several rows it takes a hundred times as long. The race counts work and not time, so a decision
does not depend on the machine's load or on the other instances of its batch.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from core.activity import counting
from core.arrays import Bools, Floats
from core.errors import InputError
from core.problems.custom.by_highs import WITHOUT_HEURISTICS, ColdStart, WarmStart
from core.problems.custom.dense import DenseModel
from core.problems.custom.standard_form import Numbers, StandardForm

RACES = 3
# Work is counted in tableau entries, of which a second updates one to five billion.
RACE_LIMITS = 3e6 * 4.0 ** np.arange(7)
LEAST_WORK, MOST_WORK = 5e7, 3e10  # that the built-in solver may spend on an instance
HARDER = 100  # at first it spends what HiGHS needed in a race or, where HiGHS did not finish, this many times its own
BRIEFLY = {**WITHOUT_HEURISTICS, "mip_max_nodes": 500}


class Choice(NamedTuple):
    """What the races settle."""

    work_limit: float  # for the built-in solver's first try. At 0, HiGHS gets every instance
    is_thorough: bool  # whether HiGHS uses its heuristics on a MILP

    @classmethod
    def by_racing(cls, form: StandardForm, samples: Numbers) -> Self:
        """Race the solvers on `samples`: the mean instance, and then `RACES` others."""
        if (dense := DenseModel.of(form)) is None:
            return cls(0, True)
        highs, races, wins = _highs(form, samples, is_thorough=False), list[tuple[float, float]](), 0
        for sample in counting(range(1, 1 + RACES), "solvers' race", RACES, solving=1):
            races.append(race := _race(dense, highs, samples, sample))
            wins += race[0] < race[1]
            if max(wins, len(races) - wins) > RACES // 2:
                break
        ours, theirs = np.transpose(races)
        if wins <= RACES // 2:
            return cls(0, bool(np.isinf([ours, theirs]).all(axis=0).any()))
        needed = np.where(np.isinf(theirs), HARDER * ours, theirs).max()
        return cls(float(np.clip(needed, LEAST_WORK, MOST_WORK)), True)


@dataclass(frozen=True)
class ModelSolver:
    dense: DenseModel | None  # the built-in solver, if it goes first
    work_limit: float
    highs: ColdStart | WarmStart

    @classmethod
    def of(cls, form: StandardForm, samples: Numbers, choice: Choice) -> Self:
        dense = DenseModel.of(form) if choice.work_limit else None
        return cls(dense, choice.work_limit, _highs(form, samples, is_thorough=choice.is_thorough))

    def solve(self, batch: Numbers) -> tuple[Floats, Floats, Bools]:
        """Return a batch's solutions (instances, variables), their gaps, and which instances have no optimum."""
        count = len(batch.costs)
        values, work = np.zeros_like(batch.costs), np.full(count, np.inf)
        if self.dense:
            values, work = self.dense.solve(batch, self.work_limit)
        gaps, unsolved = np.zeros(count), np.zeros(count, dtype=bool)
        for instance in np.flatnonzero(np.isinf(work)).tolist():
            if found := self._finish(batch.take(slice(instance, instance + 1))):
                values[instance], gaps[instance] = found
            else:
                unsolved[instance] = True
        return values, gaps, unsolved

    def _finish(self, alone: Numbers) -> tuple[Floats, float] | None:
        """Solve a batch of one that the first try left. Returns its solution and gap, or None if it has no optimum.

        Predictions can be far harder than the samples. Where a brief search by HiGHS fails too, the winner goes on.
        """
        if self.dense and self.dense.whole.any() and self.work_limit < MOST_WORK:
            with suppress(InputError):  # raised if the brief search finds no solution
                found = ColdStart(self.highs.form, BRIEFLY).solve(alone.take(0))
                if found is None or not found[1]:
                    return found
            (values,), (work,) = self.dense.solve(alone, MOST_WORK)
            if work < np.inf:
                return values, 0.0
        return self.highs.solve(alone.take(0))


def _highs(form: StandardForm, samples: Numbers, *, is_thorough: bool) -> ColdStart | WarmStart:
    if form.whole.any():
        return ColdStart(form, {} if is_thorough else WITHOUT_HEURISTICS)
    return WarmStart(form, samples.take(0))


def _race(dense: DenseModel, highs: ColdStart | WarmStart, samples: Numbers, one: int) -> tuple[float, float]:
    """Give both solvers ever more work until one solves a sample. Returns the work of each, infinite if unfinished."""
    theirs = np.inf
    for limit in RACE_LIMITS:
        (ours,) = dense.solve(samples.take(slice(one, one + 1)), min(limit, theirs))[1]
        if np.isinf(theirs):
            theirs = highs.work(samples.take(one), min(ours, limit))
        if ours < np.inf or theirs <= limit:
            break
    return ours, theirs
