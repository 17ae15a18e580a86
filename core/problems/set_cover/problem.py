"""Solves and scores purchases of sets that cover each product's demand."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.errors import Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.problem import Problem, PyomoModel
from core.problems.set_cover.kernel import UsefulSets, cover_batch
from core.problems.set_cover.sets import Sets
from core.problems.side_constraints.limits import SLACK, Limits
from core.problems.solvers.branch_and_bound import LARGEST_TABLEAU
from core.problems.solvers.optimality import TIME_LIMIT


class SetCoverProblem(Problem):
    maximise = False
    thread_safe = True

    def __init__(self, sets: Sets, penalty: float) -> None:
        self.sets = sets
        self._usual_shortage_costs = penalty * np.where(sets.coverage > 0, sets.costs, 0.0).max(axis=1)
        self._limits = limits = sets.rules.limits(sets.constraints)
        self._useful = _useful(sets, limits)
        member = limits.group == np.arange(len(sets.rules.names))[:, None]
        self._useful_sets = UsefulSets(
            costs=sets.costs[self._useful],
            rows=np.ascontiguousarray(np.vstack([sets.coverage, -1.0 * member])[:, self._useful]),
            upper=(limits.upper - limits.lower)[self._useful],
            room=limits.most[0, :-1] - member @ limits.lower,
            whole=(sets.coverage % 1 == 0).all(axis=1),
        )

    def variables(self) -> tuple[str, ...]:
        return self.sets.names

    def admit(self, predicted: Parameters) -> Parameters:
        demands = predicted["demands"]
        demands = np.ceil(demands - SLACK) if self._useful_sets.whole.all() else demands
        return predicted.changed(demands=np.maximum(demands, 0.0) + 0.0)

    def solve(self, parameters: Parameters) -> Decisions:
        demands, shortage_costs = self._demands(parameters)[:, :, None], self._shortage_costs(parameters)
        return self._finish_with_highs(parameters, *self._cover(demands, shortage_costs))

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        demands = np.sort(self._demands(scenarios), axis=0).T[None]
        decisions, proven = self._cover(demands, self._shortage_costs(scenarios)[:1])
        return decisions if proven[0] else self.highs.solve(scenarios, time_limit)

    def _cover(self, demands: Floats, shortage_costs: Floats) -> tuple[Decisions, Bools]:
        """Find the purchases of least mean cost. Returns them, and whether each instance's are proven optimal.

        `demands` is (instances, products, scenarios), sorted along the last axis. A problem that is too large
        for our own solver gets only the least amounts, unproven.
        """
        bought, proven = np.tile(self._limits.lower, (len(demands), 1)), np.zeros(len(demands), dtype=bool)
        if self._useful_sets.rows.size + demands.shape[1] ** 2 <= LARGEST_TABLEAU:
            left = np.ascontiguousarray(demands - (self.sets.coverage @ self._limits.lower)[:, None])
            more, proven = cover_batch(left, shortage_costs, self._useful_sets)
            bought[:, self._useful] += more
        return Decisions.optimal(bought.ravel(), np.arange(len(bought) + 1) * bought.shape[1]), proven

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        bought, demands = decisions.values.reshape(len(truth), -1), self._demands(truth)
        short = demands - bought @ self.sets.coverage.T
        short[short <= SLACK * demands] = 0.0
        cost = (bought * self.sets.costs).sum(axis=1) + (short * self._shortage_costs(truth)).sum(axis=1)
        return Outcome(cost, short.max(axis=1) > 0)

    def ceilings(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        return {"demands": (decisions.values.reshape(len(known), -1) @ self.sets.coverage.T).ravel()}

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        sets, count = self.sets, len(scenarios)
        model, products, cases = pyo.ConcreteModel(), range(len(sets.products)), range(count)
        sets.rules.add_decision(model, len(sets.names), pyo.NonNegativeIntegers)
        model.demands = pyo.Param(cases, products, mutable=True)
        model.shortage_costs = pyo.Param(products, mutable=True)
        model.short = pyo.Var(cases, products, domain=pyo.NonNegativeReals)
        covered = [
            sum(float(row[j]) * model.decision[int(j)] for j in np.flatnonzero(row)) for row in sets.coverage
        ]
        model.cover = pyo.Constraint(
            cases, products, rule=lambda _, s, p: covered[p] + model.short[s, p] >= model.demands[s, p]
        )
        model.cost = pyo.Objective(
            expr=sum(float(cost) * model.decision[j] for j, cost in enumerate(sets.costs))
            + sum(model.shortage_costs[p] / count * model.short[s, p] for s in cases for p in products)
        )
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return self.sets.rules.coefficients(self.sets.constraints) | {
            "demands": scenarios["demands"],
            "shortage_costs": self._shortage_costs(scenarios)[0],
        }

    def check_study(self, truth: Parameters) -> None:
        self.sets.rules.require_groups(self.sets.constraints)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        return [*self.sets.notices, *self.sets.rules.check(self.sets.constraints, [self.sets.file])]

    def _demands(self, parameters: Parameters) -> Floats:
        return parameters["demands"].reshape(len(parameters), -1)

    def _shortage_costs(self, parameters: Parameters) -> Floats:
        """Return the cost of each unit short, (instances, products).

        It is `shortage_cost` if that is given, and otherwise the penalty times the dearest set that covers
        the product.
        """
        if "shortage_cost" in parameters:
            return parameters["shortage_cost"].reshape(len(parameters), -1)
        return np.tile(self._usual_shortage_costs, (len(parameters), 1))


def _useful(sets: Sets, limits: Limits) -> Bools:
    """Mark the sets that may be worth buying beyond their least amount, (sets,).

    A set is not if it covers nothing or no more of it is allowed. Unless the table is very large, neither is
    one for which an unlimited set covers as much and costs no more.
    """
    useful = (limits.upper > limits.lower) & sets.coverage.any(axis=0)
    if sets.coverage.size > LARGEST_TABLEAU:
        return useful
    for rival in np.flatnonzero(np.isinf(limits.upper) & np.isinf(limits.most[0, limits.group])):
        if useful[rival]:
            candidates = np.flatnonzero(useful & (sets.costs >= sets.costs[rival]))
            beaten = (sets.coverage[:, candidates] <= sets.coverage[:, [rival]]).all(axis=0)
            useful[candidates[beaten & (candidates != rival)]] = False
    return useful
