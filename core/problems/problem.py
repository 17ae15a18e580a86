"""A problem solves batches of instances and judges decisions. It knows nothing of learning."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from core.arrays import Bools, Floats, sums
from core.errors import Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.solvers.optimality import TIME_LIMIT

if TYPE_CHECKING:
    from pyomo.environ import ConcreteModel

    from core.problems.solvers.highs import Solver


PyomoModel: TypeAlias = "ConcreteModel"  # Pyomo is slow to import, so it is imported only to build a model


class Problem(ABC):
    """Solves a batch of instances and scores decisions. A template's `build` returns one.

    A subclass gives `maximise`, `outcome`, and `solve` or `model` or both. Without `solve`, HiGHS solves `model`.

    Attributes:
        maximise: Whether a higher objective is better.
        thread_safe: Whether `solve` may run on several parts of a batch at once.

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

    @abstractmethod
    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        """What the decisions achieve once the truth is known."""

    def model(self, scenarios: Parameters) -> PyomoModel:
        """The exact model of ONE instance, whose equally likely scenarios are the batch's entries.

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
        """The values of the model's mutable `Param`s, each in the order of its index."""
        return {**scenarios.per_item, **scenarios.per_instance}

    def structure(self, scenarios: Parameters) -> Hashable:
        """Instances with equal structures differ only in `coefficients`."""
        return len(scenarios), int(scenarios.offsets[1])

    def solve(self, parameters: Parameters) -> Decisions:
        """Each instance's optimum, by the fastest exact path."""
        return self.solve_with_highs(parameters)

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """The one decision with the best mean outcome over one instance's scenarios, by the fastest exact path."""
        return self._by_highs(scenarios, time_limit)

    def solve_with_highs(self, parameters: Parameters) -> Decisions:
        return Decisions.joined([self._by_highs(parameters.take([i])) for i in range(len(parameters))])

    def _finish_with_highs(self, parameters: Parameters, decisions: Decisions, proven: Bools) -> Decisions:
        """Replace the decisions that a kernel could not prove optimal."""
        for instance in np.flatnonzero(~proven).tolist():
            decisions.put(instance, self._by_highs(parameters.take([instance])))
        return decisions

    def _by_highs(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """One instance's decision. A subclass may tidy it, or fall back where there is none."""
        return self.highs.solve(scenarios, time_limit)

    @cached_property
    def highs(self) -> "Solver":
        from core.problems.solvers.highs import Solver

        return Solver(self)

    def admit(self, predicted: Parameters) -> Parameters:
        """Move predictions into their parameters' domain. True values never pass through here."""
        return predicted

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        """Refuse instances that have no decision, by name, and warn of limits that never bind."""
        return []

    def check_truth(self, truth: Parameters, instances: Sequence[str]) -> None:
        """Refuse true values that leave no best decision. Unlike `check`, this never sees predictions."""
        return

    def check_study(self, truth: Parameters) -> None:
        """Refuse a name that must be misspelt, since all of a study's data is at hand. One week's rows may lack it."""
        return

    def variables(self) -> tuple[str, ...] | None:
        """The names of the decision variables, where they are not the items."""
        return None

    def slope(self, decisions: Decisions) -> Floats:
        """For a `linear` template: the objective's derivative in each predicted coefficient, (items,)."""
        return decisions.values

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        """The true objective (instances,) of a smooth relaxation of `solve`, and its gradient in the prediction.

        The gradient has the shape of the predicted parameter, and `smoothing` is in its units. The predictions
        come as they are, without `admit`.
        """
        raise NotImplementedError

    def priority(self, predicted: Parameters) -> Floats | None:
        """(items,) Where a list is filled from the top: the number that it goes by, or NaN for an item ruled out."""
        return None

    def by_period(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        """For a template that `schedules`: what the decisions come to in each period, (items,), such as the cover."""
        return {}

    def ceilings(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        """Where a decision can hide part of the truth: the predicted parameter, and the most of it that shows.

        Sales, for one, never pass the order. Each unit past the ceiling, (items,), must cost the same.
        """
        return {}

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        """Further figures per instance that this kind of problem is judged by, such as waste."""
        return {}


class LinearProblem(Problem):
    """A problem whose objective is the sum of each item's decision times one of its parameters."""

    objective: str  # that parameter's name

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        return Outcome.uncorrected(sums(decisions.values * truth[self.objective], truth.offsets))

    def with_objective(self, model: PyomoModel) -> PyomoModel:
        """Complete a model that has its `decision`. The coefficients are a `Param` named as the parameter is."""
        import pyomo.environ as pyo

        model.add_component(self.objective, each := pyo.Param(range(len(model.decision)), mutable=True))
        sense = pyo.maximize if self.maximise else pyo.minimize
        model.total = pyo.Objective(expr=pyo.sum_product(each, model.decision), sense=sense)
        return model
