"""The knapsack whose choice may turn out not to fit, and is then corrected."""

import time
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from core.arrays import Floats, sums
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.cores import CORES
from core.problems.knapsack.problem import KnapsackProblem
from core.problems.problem import PyomoModel
from core.problems.side_constraints.limits import SLACK, GroupRules
from core.problems.solvers.optimality import TIME_LIMIT

FILLS = np.linspace(1.0, 0.5, 11)  # shares of the capacity


class UncertainKnapsackProblem(KnapsackProblem):
    def __init__(self, rules: GroupRules, penalty: float) -> None:
        super().__init__(rules)
        self.penalty = penalty
        self._correction = KnapsackProblem()

    def admit(self, predicted: Parameters) -> Parameters:
        return predicted.changed(
            weights=np.maximum(predicted["weights"], 0.0), capacity=np.maximum(predicted["capacity"], 0.0)
        )

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        values, weights, capacity = self.data(truth)
        chosen = decisions.values
        corrected = sums(chosen * weights, truth.offsets) > capacity * (1 + SLACK)
        achieved = chosen * values
        if corrected.any():
            achieved -= (1 + self.penalty) * np.maximum(values, 0.0) * (chosen - self._kept(chosen, truth))
        return Outcome(sums(achieved, truth.offsets), corrected)

    def _kept(self, chosen: Floats, truth: Parameters) -> Floats:
        """Return 1 for each chosen item that is kept, (items,): the most valuable subset that truly fits."""
        values, weights, capacity = self.data(truth)
        per_item = {"values": values, "weights": weights, "most": chosen}
        return CORES.solve(
            self._correction, Parameters(truth.offsets, per_item, {"capacity": capacity})
        ).values

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """Find the choice with the best mean outcome.

        The search leaves out the limits per group. Where its choice breaks one, HiGHS takes over.
        """
        from core.problems.knapsack.scenario_bounds import Scenarios
        from core.problems.knapsack.scenario_search import ScenarioSearch, TooHardError

        if len(scenarios) == 1:
            return self.solve(scenarios)
        values, weights, capacity = self._stacked(scenarios)
        first = scenarios.take([0])
        starts, limits = self._starts(scenarios), self.rules.limits(first)
        at_stake = (1 + self.penalty) * np.maximum(values, 0.0)
        search = ScenarioSearch(
            Scenarios(values - at_stake, at_stake, weights, capacity), limits.upper, starts
        )
        search_limit = time_limit / 4 if self.rules.names else time_limit
        began = time.monotonic()
        with suppress(TooHardError):
            gap = search.run(search_limit)
            if not self.rules.names or not (gap or limits.broken(search.choice, first.offsets)[0]):
                return Decisions(search.choice, first.offsets, np.array([gap]), np.zeros(1, dtype=bool))
        start = starts[-1] if limits.broken(search.choice, first.offsets)[0] else search.choice
        kept = self._kept(np.tile(start, len(scenarios)), scenarios)
        left = max(time_limit - (time.monotonic() - began), 0.0)
        return self.highs.solve(scenarios, left, {"decision": start, "kept": kept})

    def _starts(self, scenarios: Parameters) -> Floats:
        """Return choices to start the search from, (choices, items).

        Each is the best for the scenarios' mean values and weights, with 100% down to 50% of the mean
        capacity.
        """
        mean = scenarios.take([0]).changed(values=scenarios.mean("values"), weights=scenarios.mean("weights"))
        cautious = mean.repeat(len(FILLS)).changed(capacity=scenarios["capacity"].mean() * FILLS)
        return self.solve(cautious).values.reshape(len(FILLS), -1)

    def _stacked(self, scenarios: Parameters) -> tuple[Floats, Floats, Floats]:
        """Return the scenarios' values and weights, (scenarios, items), and their capacities, (scenarios,)."""
        values, weights, capacity = self.data(scenarios)
        return values.reshape(len(scenarios), -1), weights.reshape(len(scenarios), -1), capacity

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the two-stage MILP.

        A chosen item is first counted as discarded (`worth`), and wins that loss back where it is `kept`.

        Each scenario's row is then a plain knapsack, from which HiGHS can derive cover cuts.
        """
        import pyomo.environ as pyo

        if len(scenarios) == 1:  # with nothing uncertain, nothing is ever discarded
            return super().model(scenarios)
        model, items, cases = pyo.ConcreteModel(), range(scenarios.offsets[1]), range(len(scenarios))
        self.rules.add_decision(model, len(items), pyo.Binary)
        model.worth = pyo.Param(items, mutable=True)
        model.saved = pyo.Param(cases, items, mutable=True)
        model.weights = pyo.Param(cases, items, mutable=True)
        model.fits = pyo.Param(cases, items, mutable=True)
        model.capacity = pyo.Param(cases, mutable=True)
        model.kept = pyo.Var(cases, items, domain=pyo.Binary, bounds=lambda _, s, i: (0, model.fits[s, i]))
        model.chosen = pyo.Constraint(
            cases, items, rule=lambda _, s, i: model.kept[s, i] <= model.decision[i]
        )
        model.fit = pyo.Constraint(
            cases,
            rule=lambda _, s: sum(model.weights[s, i] * model.kept[s, i] for i in items) <= model.capacity[s],
        )
        total = pyo.sum_product(model.worth, model.decision) + pyo.sum_product(model.saved, model.kept)
        model.total = pyo.Objective(expr=total, sense=pyo.maximize)
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        if len(scenarios) == 1:
            return super().coefficients(scenarios)
        values, weights, capacity = self._stacked(scenarios)
        at_stake = (1 + self.penalty) * np.maximum(values, 0.0)
        fits = weights <= capacity[:, None] * (1 + SLACK)
        return self.rules.coefficients(scenarios) | {
            "worth": (values - at_stake).mean(axis=0),
            "saved": at_stake / len(scenarios),
            "weights": weights * fits,
            "fits": fits,
            "capacity": capacity,
        }
