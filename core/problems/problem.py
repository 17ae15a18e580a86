"""A problem solves batches of instances and judges decisions. It knows nothing of learning."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from core.arrays import Arrays, Bools, Floats, sums
from core.errors import Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.solvers.optimality import TIME_LIMIT

if TYPE_CHECKING:
    from pyomo.environ import ConcreteModel

    from core.problems.solvers.highs import Solver


PyomoModel: TypeAlias = "ConcreteModel"  # Pyomo is slow to import, so it is imported only to build a model


@dataclass
class Pace:
    """How long a problem's latest solves took. It is infinite before the first."""

    seconds_per_item: float = inf


class Problem(ABC):
    """Solves a batch of instances and scores decisions. A template's `build` returns one.

    A subclass gives `maximise`, `outcome`, and `solve` or `model` or both. Without `solve`, HiGHS solves `model`.

    Attributes:
        maximise: Whether a higher objective is better.
        thread_safe: Whether `solve` may run on several parts of a batch at once.
        ideal: Where instances depend on each other, and so have no optima of their own: the objective from which
            each one's regret is measured.

    Example:
        >>> import numpy as np
        >>> from dflboard import Decisions, Outcome, Parameters, Problem
        >>> class TakeWhatPays(Problem):
        ...     maximise = True
        ...     def solve(self, parameters):
        ...         return Decisions.optimal(1.0 * (parameters["pay"] > 0), parameters.offsets)
        ...     def outcome(self, decisions, truth):
        ...         return Outcome.uncorrected(np.add.reduceat(decisions.values * truth["pay"], truth.offsets[:-1]))
        >>> problem, day = TakeWhatPays(), Parameters(np.array([0, 3]), {"pay": np.array([5.0, -2.0, 4.0])})
        >>> problem.outcome(problem.solve(day), day).objective.tolist()
        [9.0]
    """

    maximise: bool
    thread_safe = False
    ideal: float | None = None

    @abstractmethod
    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        """Return what the decisions achieve once the truth is known."""

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the exact Pyomo model of ONE instance, whose equally likely scenarios are the batch's entries.

        The indexed variable `decision` is the decision. The model is compiled once per `structure`, so every
        number that may differ within a structure must be a mutable `Param` named in `coefficients`, and enter
        the coefficients and bounds linearly.
        """
        raise NotImplementedError(
            f"{type(self).__name__} needs `model`, or else its own `solve` (and `solve_scenarios` for SAA)."
        )

    @property
    def has_model(self) -> bool:
        return type(self).model is not Problem.model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        """Return the values of the model's mutable `Param`s, each in the order of its index."""
        return {**scenarios.per_item, **scenarios.per_instance}

    def structure(self, scenarios: Parameters) -> Hashable:
        """Return a key under which the compiled model is cached.

        Instances that share it differ only in `coefficients`.
        """
        return len(scenarios), int(scenarios.offsets[1])

    def solve(self, parameters: Parameters) -> Decisions:
        """Find each instance's optimal decision, in the fastest exact way."""
        return self.solve_with_highs(parameters)

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """Find the one decision with the best mean outcome over one instance's scenarios, in the fastest exact way."""
        return self._by_highs(scenarios, time_limit)

    def solve_in_turn(self, instances: Iterable[Parameters], time_limit: float = TIME_LIMIT) -> Decisions:
        """Make one decision for each instance in order, given its scenarios, and return them as one batch."""
        return Decisions.joined([self.solve_scenarios(scenarios, time_limit) for scenarios in instances])

    def settled(self) -> Arrays:
        """Return what was slow to work out while solving. A stored run adds it to `Setup.learned`."""
        return {}

    def solve_with_highs(self, parameters: Parameters) -> Decisions:
        return Decisions.joined([self._by_highs(parameters.take([i])) for i in range(len(parameters))])

    def _finish_with_highs(self, parameters: Parameters, decisions: Decisions, proven: Bools) -> Decisions:
        """Solve the instances that are not `proven` optimal again with HiGHS, and return `decisions`, updated."""
        for instance in np.flatnonzero(~proven).tolist():
            decisions.put(instance, self._by_highs(parameters.take([instance])))
        return decisions

    def _by_highs(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """Solve one instance with HiGHS. A subclass may tidy the decision, or fall back where there is none."""
        return self.highs.solve(scenarios, time_limit)

    @cached_property
    def pace(self) -> Pace:
        return Pace()

    @cached_property
    def highs(self) -> "Solver":
        from core.problems.solvers.highs import Solver

        return Solver(self)

    def admit(self, predicted: Parameters) -> Parameters:
        """Clip predictions to the values that their parameters can take. True values never pass through here."""
        return predicted

    def solvable(self, predicted: Parameters) -> Parameters:
        """Prepare predictions that only `solve` will see. Where that clips them by itself, `admit` can be skipped."""
        return self.admit(predicted)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        """Raise an `InputError` for an instance that has no feasible decision, and return any warnings.

        A typical warning is of a limit that never binds. `instances` are the names to use in messages.
        """
        return []

    def check_truth(self, truth: Parameters, instances: Sequence[str]) -> None:
        """Raise an `InputError` if true values leave no best decision, as in an unbounded model.

        Unlike `check`, this is never given predictions.
        """
        return

    def check_study(self, truth: Parameters) -> None:
        """Raise an `InputError` if an option names something, such as a group, that is nowhere in a study's data.

        It is not called for new rows to decide on, which may well lack a group.
        """
        return

    def variables(self) -> tuple[str, ...] | None:
        """Return the names of the decision variables, or None if there is simply one variable per item."""
        return None

    def slope(self, decisions: Decisions) -> Floats:
        """Return the objective's derivative in each predicted coefficient, (items,).

        Only a `linear` template has one.
        """
        return decisions.values

    def differences(self, decisions: Floats, others: Floats) -> Floats:
        """Return how far each variable's value is from its value in another decision."""
        return np.abs(decisions - others)

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        """Return the true objective (instances,) of a smooth relaxation of `solve`, and its gradient in the prediction.

        The gradient has the shape of the predicted parameter, and `smoothing` is in its units. The predictions
        come as they are, without `admit`.
        """
        raise NotImplementedError

    def priority(self, predicted: Parameters) -> Floats | None:
        """Return the score by which items are chosen, highest first, (items,). NaN marks an item that is ruled out.

        Returns None if the problem does not choose items by rank.
        """
        return None

    def by_period(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        """Return a schedule's figures for each period, (items,), by name, such as the demand that its shifts cover."""
        return {}

    def ceilings(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        """Return, by a predicted parameter's name, the highest value that can be observed after these decisions.

        For example, sales never exceed the order, so the order is the ceiling on observed demand. Each array
        is (items,), and each unit past the ceiling must cost the same. The dict is empty if nothing is
        capped.
        """
        return {}

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        """Return further figures that this kind of problem is judged by, such as waste: by name, (instances,)."""
        return {}


class LinearProblem(Problem):
    """A problem whose objective is the sum of each item's decision times one of its parameters."""

    objective: str  # that parameter's name

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        return Outcome.uncorrected(sums(decisions.values * truth[self.objective], truth.offsets))

    def with_objective(self, model: PyomoModel) -> PyomoModel:
        """Add the linear objective to a Pyomo model that has its `decision` variable, and return the model.

        The coefficients are a new mutable `Param`, named `self.objective`.
        """
        import pyomo.environ as pyo

        model.add_component(self.objective, each := pyo.Param(range(len(model.decision)), mutable=True))
        sense = pyo.maximize if self.maximise else pyo.minimize
        model.total = pyo.Objective(expr=pyo.sum_product(each, model.decision), sense=sense)
        return model
