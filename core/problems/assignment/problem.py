"""Solves and scores matchings of agents with tasks."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from core.arrays import Floats, owners, sums
from core.errors import Notice
from core.problems.assignment import kernel
from core.problems.batch import Decisions, Parameters
from core.problems.problem import LinearProblem, PyomoModel
from core.problems.side_constraints.limits import eligibility


class AssignmentProblem(LinearProblem):
    maximise = True
    thread_safe = True
    objective = "benefits"

    def solve(self, parameters: Parameters) -> Decisions:
        return self.match(parameters["benefits"], parameters)

    def match(self, benefits: Floats, parameters: Parameters) -> Decisions:
        pairs = parameters["agents"], parameters["tasks"], eligibility(parameters), parameters.offsets
        chosen = kernel.best_matchings(benefits, *pairs, len(parameters.labels))
        return Decisions.optimal(chosen, parameters.offsets)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        first_code = owners(parameters.offsets) * len(parameters.labels)
        if any(
            len(np.unique(first_code + parameters[side])) < len(first_code) for side in ("agents", "tasks")
        ):
            return []
        message = "No two pairs share an agent or a task, so none competes with another. Check their columns."
        return [Notice("limit_never_binds", message)]

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the LP of a matching. The matrix is totally unimodular, so the LP's vertices are matchings."""
        import pyomo.environ as pyo

        model, pairs = pyo.ConcreteModel(), range(scenarios.offsets[1])
        model.eligible = pyo.Param(pairs, mutable=True)
        model.decision = pyo.Var(pairs, bounds=lambda m, pair: (0, m.eligible[pair]))
        rivals = defaultdict(list)
        for side in ("agents", "tasks"):
            for pair in pairs:
                rivals[side, scenarios[side][pair]].append(model.decision[pair])
        model.once = pyo.ConstraintList()
        for sharing in rivals.values():
            model.once.add(pyo.quicksum(sharing) <= 1)
        return self.with_objective(model)

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {self.objective: scenarios.mean(self.objective), "eligible": eligibility(scenarios.take([0]))}

    def structure(self, scenarios: Parameters) -> Hashable:
        first = scenarios.take([0])
        return first["agents"].tobytes(), first["tasks"].tobytes()


class DispatchProblem(AssignmentProblem):
    """The cheapest of the largest matchings, found as a matching of most benefit."""

    maximise = False
    objective = "costs"

    def solve(self, parameters: Parameters) -> Decisions:
        costs = parameters["costs"] * eligibility(parameters)
        # One more pair is worth more than any rearrangement of the others can cost.
        prizes = 2 * sums(np.abs(costs), parameters.offsets)
        return self.match(np.where(prizes > 0, prizes, 1.0)[owners(parameters.offsets)] - costs, parameters)

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the LP of the cheapest largest matching.

        The largest matchings form a face of the matching polytope, so this LP has whole optima too.
        """
        import pyomo.environ as pyo

        model = super().model(scenarios)
        model.most_pairs = pyo.Param(range(1), mutable=True)
        model.full = pyo.Constraint(expr=pyo.sum_product(model.decision) >= model.most_pairs[0])
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        first = scenarios.take([0])
        most_pairs = self.match(np.ones(first.offsets[1]), first).values.sum(keepdims=True)
        return {**super().coefficients(scenarios), "most_pairs": most_pairs}
