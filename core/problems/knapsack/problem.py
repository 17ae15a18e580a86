"""The knapsack whose weights and capacity are known. Outreach, orders in packs and the correction use it too."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Floats, Ints, all_true, sums
from core.errors import Notice
from core.problems.batch import Decisions, Parameters
from core.problems.knapsack.kernel import pack_batch
from core.problems.knapsack.strongly_correlated import pack_strongly_correlated
from core.problems.problem import LinearProblem, PyomoModel
from core.problems.side_constraints.limits import SLACK, GroupRules, Limits, never_binds, refuse_excess
from core.problems.solvers.optimality import TIME_LIMIT, relative_gap

LARGEST_FOR_HIGHS = 2_000  # items. With more, the kernel's gap is tiny, and HiGHS would take minutes over it


def per_unit(values: Floats, weights: Floats) -> Floats:
    """Return each item's value per unit of weight. With no weight it is inf if the value is above 0, else -inf."""
    return np.divide(values, weights, out=np.where(values > 0, np.inf, -np.inf), where=weights > 0)


class KnapsackProblem(LinearProblem):
    maximise = True
    thread_safe = True
    objective, weights, capacity = "values", "weights", "capacity"  # the parameters' names

    def __init__(self, rules: GroupRules | None = None) -> None:
        self.rules = rules or GroupRules.of({})

    def data(self, parameters: Parameters) -> tuple[Floats, Floats, Floats]:
        return parameters[self.objective], parameters[self.weights], parameters[self.capacity]

    def solve(self, parameters: Parameters) -> Decisions:
        offsets = parameters.offsets
        chosen, proven = pack_batch(*self.data(parameters), offsets, *self.rules.bounds(parameters))
        decisions = Decisions.optimal(chosen, offsets)
        if not self.rules.names and all_true(proven):
            return decisions
        limits = self.rules.limits(parameters)
        if self.rules.names:
            proven &= ~limits.broken(chosen, offsets)
        else:
            for instance in np.flatnonzero(~proven).tolist():
                proven[instance] = self._try_strongly_correlated(parameters, limits, instance, chosen)
        if not proven.all():
            self._pack_grouped(parameters, limits, np.flatnonzero(~proven), decisions)
        return decisions

    def priority(self, predicted: Parameters) -> Floats:
        values, weights, _ = self.data(predicted)
        return np.where(self.rules.limits(predicted).upper > 0, per_unit(values, weights), np.nan)

    def _try_strongly_correlated(
        self, parameters: Parameters, limits: Limits, instance: int, chosen: Floats
    ) -> bool:
        values, weights, capacity = self.data(parameters)
        own = np.arange(*parameters.offsets[instance : instance + 2])
        free = own[limits.upper[own] > limits.lower[own]]
        room = capacity[instance] - limits.lower[own] @ weights[own]
        if (found := pack_strongly_correlated(values[free], weights[free], room)) is not None:
            chosen[free] = found
        return found is not None

    def _pack_grouped(
        self, parameters: Parameters, limits: Limits, instances: Ints, decisions: Decisions
    ) -> None:
        """Solve these `instances` again by the Lagrangian method, which keeps the groups' rules, into `decisions`.

        One that is still not proven optimal goes to HiGHS, or just gets its gap recorded if it has too many
        items.
        """
        from core.problems.knapsack.lagrangian import pack_grouped_batch

        gaps = pack_grouped_batch(
            *self.data(parameters), parameters.offsets, limits, instances, decisions.values
        )
        for instance, gap in zip(instances[gaps > 0], gaps[gaps > 0], strict=True):
            one, found = parameters.take([instance]), decisions.take([instance])
            if len(found.values) <= LARGEST_FOR_HIGHS:
                decisions.put(instance, self.highs.solve(one, TIME_LIMIT, {"decision": found.values}))
            else:
                value = float(found.values @ one[self.objective])
                decisions.gap[instance] = relative_gap(value, value + gap)

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        model, items = pyo.ConcreteModel(), range(scenarios.offsets[1])
        self.rules.add_decision(model, len(items), pyo.Binary)
        model.worth = pyo.Param(items, mutable=True)
        model.weights = pyo.Param(items, mutable=True)
        model.capacity = pyo.Param(mutable=True)
        model.fit = pyo.Constraint(expr=pyo.sum_product(model.weights, model.decision) <= model.capacity)
        model.total = pyo.Objective(expr=pyo.sum_product(model.worth, model.decision), sense=pyo.maximize)
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        _, weights, capacity = self.data(scenarios)
        weights = weights[: scenarios.offsets[1]]
        fits = weights <= capacity[0] * (1 + SLACK)  # the others would only spoil the scale of their row
        shared = self.rules.coefficients(scenarios)
        return shared | {
            "upper": shared["upper"] * fits,
            "worth": scenarios.mean(self.objective) * fits,
            "weights": weights * fits,
            "capacity": capacity[:1],
        }

    def check_study(self, truth: Parameters) -> None:
        self.rules.require_groups(truth)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        notices = self.rules.check(parameters, instances)
        _, weights, capacity = self.data(parameters)
        limits, name = self.rules.limits(parameters), self.capacity
        refuse_excess(sums(weights * limits.lower, parameters.offsets), capacity, name, instances)
        if ((needed := sums(weights * limits.upper, parameters.offsets)) <= capacity * (1 + SLACK)).all():
            reason = "all the items of a decision together never take more than {}"
            notices.append(never_binds(name, capacity, needed, reason))
        fits = weights <= np.repeat(capacity, parameters.sizes) * (1 + SLACK)
        if limits.upper.any() and not (fits * limits.upper).any():
            message = f"No item fits into the {name}, so nothing is chosen. Check its value and its unit."
            notices.append(Notice("nothing_fits", message))
        return notices
