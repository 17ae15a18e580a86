"""Instances with their targets and their problem: all that a method may ask about the quality of a prediction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, all_finite, picker
from core.data.instances import Features, Instances, stretches
from core.problems.batch import Decisions, Parameters
from core.problems.cores import CORES
from core.problems.problem import Problem


@dataclass
class Tally:
    """Counts the solves of a task and of all its batches."""

    solves: int = 0


@dataclass(frozen=True)
class Task:
    """Instances with their problem and their true targets. It turns predictions into decisions, and judges them.

    Predictions are in the targets' units, shaped (rows, outputs) or (samples, rows, outputs).

    Attributes:
        problem: What solves the instances and scores the decisions.
        instances: Their `features` and their known parameters.
        targets: (rows, outputs) The true values of what is predicted.
        tally: Counts the solves.
        origin: For a batch, the task that it was taken from, which solves the optima once, and its instances there.
        later: For a log's training part, the rows just before the test. Their targets are not known in time for it,
            but their next outcomes are.

    Example:
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> float(test.regret(test.targets).max())
        0.0
        >>> bool(test.regret(-test.targets).min() > 0)
        True
    """

    problem: Problem
    instances: Instances
    targets: Floats
    tally: Tally = field(default_factory=Tally)
    origin: tuple["Task", Ints] | None = None
    # For one of several batches that were copied together: what gives the `solutions` of them all, and its own rows.
    _stretch: tuple[Callable[[], Floats], slice] | None = None
    later: Features | None = None

    def __len__(self) -> int:
        return len(self.instances)

    @property
    def features(self) -> Features:
        return self.instances.features

    @property
    def sign(self) -> float:
        """1 if the problem maximises and -1 if it minimises, so that more of `sign * objective` is better."""
        return 1.0 if self.problem.maximise else -1.0

    @cached_property
    def truth(self) -> Parameters:
        """The parameters with the predicted ones at their true values."""
        return self.instances.assume(self.targets)

    @cached_property
    def optimum(self) -> Decisions:
        """The best decisions in hindsight."""
        if self.origin:
            return self.origin[0].optimum.take(self.origin[1])
        self.tally.solves += len(self)
        return CORES.solve(self.problem, self.truth)

    @cached_property
    def best(self) -> Floats:
        """(instances,) The best objective in hindsight, from which regret is measured."""
        if self.problem.ideal is not None:
            return np.full(len(self), self.problem.ideal)
        if self.origin:
            return self.origin[0].best[self.origin[1]]
        return self.problem.outcome(self.optimum, self.truth).objective

    @cached_property
    def solutions(self) -> Floats:
        """The best decisions in hindsight, as the z of a linear objective c·z, (rows, outputs).

        Only a template with a linear objective has them. See `slope`.
        """
        if self._stretch:
            return self._stretch[0]()[self._stretch[1]]
        if self.origin:
            pick, _ = picker(self.origin[0].features.offsets, self.origin[1])
            return pick(self.origin[0].solutions)
        return self.slope(self.optimum)[0]

    def take(self, instances: Ints) -> Self:
        """Return some instances as a task of their own, which shares this one's optima and count of solves."""
        pick, _ = picker(self.features.offsets, instances)
        batch = self.instances.take(instances)
        return type(self)(self.problem, batch, pick(self.targets), self.tally, (self, instances))

    def in_batches(self, order: Ints, bounds: list[int]) -> Iterator[Self]:
        """Yield a task for each batch of instances `order[bounds[i]:bounds[i + 1]]`.

        The instances are copied once, and each batch is a view.
        """
        pick, offsets = picker(self.features.offsets, order)
        targets, solutions = pick(self.targets), cache(lambda: pick(self.solutions))
        for instances, stretch, rows in zip(
            self.instances.in_batches(order, bounds),
            stretches(bounds),
            stretches(offsets[bounds].tolist()),
            strict=True,
        ):
            yield type(self)(
                self.problem, instances, targets[rows], self.tally, (self, order[stretch]), (solutions, rows)
            )

    def joined(self, other: Self) -> Self:
        """This task followed by another part of the same dataset, unless it holds that part's rows already."""
        if np.isin(other.features.rows, self.features.rows).all():
            return self
        targets = np.vstack([self.targets, other.targets])
        return type(self)(
            self.problem, self.instances.joined(other.instances), targets, self.tally, later=self.later
        )

    def decide(self, predictions: Floats) -> Decisions:
        """Solve each instance on the `predictions`. With samples, all instances of the first come first.

        Raises `DivergenceError` if a prediction is not finite.
        """
        if not all_finite(predictions):
            raise DivergenceError
        parameters = self.problem.solvable(self.instances.assume(predictions))
        self.tally.solves += len(parameters)
        return CORES.solve(self.problem, parameters)

    def regret(self, predictions: Floats) -> Floats:
        """(instances,) or (samples, instances) The regret of deciding on the predictions."""
        shape = (*predictions.shape[:-2], len(self))
        truth = self.truth.repeat(predictions.size // self.targets.size)
        return self.shortfall(self.problem.outcome(self.decide(predictions), truth).objective.reshape(shape))

    def shortfall(self, achieved: Floats) -> Floats:
        """Return the regret of the `achieved` objectives, (..., instances): how far each is from the best.

        It is clipped at 0. Only rounding or an unproven optimum could push it below.
        """
        return np.maximum(self.sign * (self.best - achieved), 0.0)

    def slope(self, decisions: Decisions) -> Floats:
        """Return decisions as the z of a linear objective c·z, shaped (samples, rows, outputs) as c is."""
        return self.problem.slope(decisions).reshape(-1, *self.targets.shape)


class DivergenceError(Exception):
    """Raised when a model's predictions are no longer finite."""

    def __str__(self) -> str:
        return "Training diverged: the predictions are no longer finite numbers. Try a lower learning rate."
