"""Sharing out what the test decisions achieved among the groups that their rows belong to."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, owners
from core.data.parts import Part
from core.data.task import Task
from core.problems.batch import Decisions


@dataclass(frozen=True)
class Grouping:
    """The group, such as a school, of each row of one test part, and the groups' sizes.

    Groups are numbered across all folds, so some may have no row here.
    """

    of_row: Ints  # (test rows,)
    sizes: Floats  # (groups,) in instances, of which a group may hold a fraction

    @classmethod
    def of(cls, test: Part, groups: Ints) -> Self:
        """Find the groups of a test part's rows. `groups` has an entry for every row of the study."""
        of_row, weights = groups[test.rows], 1 / np.diff(test.offsets)[owners(test.offsets)]
        return cls(of_row, np.bincount(of_row, weights, groups.max() + 1).astype(float))

    def parts(self, test: Task, decisions: Decisions) -> Floats:
        """Return each group's contribution to the total objective of the `decisions`, (groups,).

        If an instance mixes groups, it is how much the total would fall with the group's targets set to the
        mean ones.
        """
        problem, features = test.problem, test.features
        achieved = problem.outcome(decisions, test.truth).objective
        of_instance = self.of_row[features.offsets[:-1]]
        if np.array_equal(of_instance[features.owners], self.of_row):
            return np.bincount(of_instance, achieved, len(self.sizes)).astype(float)
        parts, usual = np.zeros(len(self.sizes)), test.targets.mean(axis=0)
        for group in np.flatnonzero(self.sizes):
            levelled = np.where((self.of_row == group)[:, None], usual, test.targets)
            without = problem.outcome(decisions, test.instances.assume(levelled)).objective
            parts[group] = (achieved - without).sum()
        return parts
