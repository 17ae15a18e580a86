"""The knapsack whose choice may turn out not to fit, and is then corrected."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats, sums
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.everyday.limits import SLACK, Rules
from core.problems.knapsack.problem import KnapsackProblem

if TYPE_CHECKING:
    from pyomo.environ import ConcreteModel


class UncertainKnapsackProblem(KnapsackProblem):
    def __init__(self, rules: Rules, penalty: float) -> None:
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
        """Discarding the least value is keeping the most: a knapsack of the chosen items."""
        values, weights, capacity = self.data(truth)
        per_item = {"values": values, "weights": weights, "most": chosen}
        return self._correction.solve(Parameters(truth.offsets, per_item, {"capacity": capacity})).values

    def model(self, scenarios: Parameters) -> "ConcreteModel":
        from core.problems.knapsack.model import two_stage_model

        if len(scenarios) == 1:  # with nothing uncertain, no plan gains by discarding
            return super().model(scenarios)
        return two_stage_model(self.rules, int(scenarios.offsets[1]), len(scenarios))

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        if len(scenarios) == 1:
            return super().coefficients(scenarios)
        values, weights, capacity = self.data(scenarios)
        values, weights = values.reshape(len(scenarios), -1), weights.reshape(len(scenarios), -1)
        at_stake = (1 + self.penalty) * np.maximum(values, 0.0)
        fits = weights <= capacity[:, None] * (1 + SLACK)
        return self.rules.coefficients(scenarios) | {
            "worth": (values - at_stake).mean(axis=0),
            "saved": at_stake / len(scenarios),
            "weights": weights * fits,
            "fits": fits,
            "capacity": capacity,
        }
