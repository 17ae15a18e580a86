"""Solves and scores the choice of the k best items."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Floats, sums
from core.errors import Notice
from core.problems.batch import Decisions, Parameters
from core.problems.problem import LinearProblem, PyomoModel
from core.problems.side_constraints.limits import SLACK, GroupRules, Limits, never_binds, refuse_excess
from core.problems.top_k.kernel import choose_top
from core.problems.top_k.relaxation import relax_top


class TopKProblem(LinearProblem):
    maximise = True
    thread_safe = True
    objective = "benefits"

    def __init__(self, rules: GroupRules, at_most: bool) -> None:
        self.rules = rules
        self.at_most = at_most

    def solve(self, parameters: Parameters) -> Decisions:
        limits, offsets = self.rules.limits(parameters), parameters.offsets
        chosen = choose_top(parameters["benefits"], offsets, _requested(parameters), limits, self.at_most)
        return Decisions.optimal(chosen, offsets)

    def priority(self, predicted: Parameters) -> Floats:
        return np.where(self.rules.limits(predicted).upper > 0, predicted["benefits"], np.nan)

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        scores, limits = predicted["benefits"] / smoothing, self.rules.limits(truth)
        objective, gradient = relax_top(
            scores, truth["benefits"], truth.offsets, _requested(truth), limits, self.at_most
        )
        return objective, gradient / smoothing

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        model, size = pyo.ConcreteModel(), int(scenarios.offsets[1])
        self.rules.add_decision(model, size, pyo.Binary)
        model.counts = pyo.Param(["least", "most"], mutable=True)
        model.count = pyo.Constraint(
            expr=(model.counts["least"], sum(model.decision.values()), model.counts["most"])
        )
        return self.with_objective(model)

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        count = np.minimum(_requested(scenarios), _available(self.rules.limits(scenarios), scenarios))[0]
        return self.rules.coefficients(scenarios) | {
            "benefits": scenarios.mean("benefits"),
            "counts": np.array([0 if self.at_most else count, count]),
        }

    def check_study(self, truth: Parameters) -> None:
        self.rules.require_groups(truth)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        notices = self.rules.check(parameters, instances)
        limits, asked = self.rules.limits(parameters), _requested(parameters)
        refuse_excess(sums(limits.lower, parameters.offsets), asked, "k", instances)
        if (asked >= (available := _available(limits, parameters))).all():
            reason = "no decision has more than {} items to choose from"
            notices.append(never_binds("number to choose", asked, available, reason))
        return notices


def _requested(parameters: Parameters) -> Floats:
    """Return how many items each instance is to choose, (instances,).

    That is `k`, or else `share` of its items, rounded to the nearest with halves up, and at least 1.
    """
    if "k" in parameters:
        return parameters["k"]
    return np.maximum(np.floor(parameters["share"] * parameters.sizes + 0.5 + SLACK), 1.0)


def _available(limits: Limits, parameters: Parameters) -> Floats:
    return np.minimum(limits.totals(limits.upper, parameters.offsets), limits.most).sum(axis=1)
