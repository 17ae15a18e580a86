"""Solves and scores the choice of sites to advertise on."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import product

import numpy as np

from core.arrays import Bools, Floats, Ints, sums
from core.errors import Notice
from core.problems.advertising import kernel
from core.problems.advertising.relaxation import relaxed_reach
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.problem import Problem, PyomoModel
from core.problems.side_constraints.limits import eligibility, never_binds
from core.problems.solvers.optimality import TIME_LIMIT


class AdvertisingProblem(Problem):
    maximise = True
    thread_safe = True

    def admit(self, predicted: Parameters) -> Parameters:
        return predicted.changed(click_rates=np.clip(predicted["click_rates"], 0.0, 1.0))

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        reached = kernel.reach(truth["click_rates"], truth.offsets, decisions.values)
        return Outcome.uncorrected(reached)

    def solve(self, parameters: Parameters) -> Decisions:
        chosen, proven = _by_kernel(parameters["click_rates"], parameters)
        decisions = Decisions.optimal(chosen, parameters.offsets)
        for instance in np.flatnonzero(~proven).tolist():
            start = {"decision": decisions.take([instance]).values}
            decisions.put(instance, self.highs.solve(parameters.take([instance]), start=start))
        return decisions

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """Choose the sites that reach the most users, on average over one instance's scenarios.

        Each user in each scenario is treated as a separate user, which turns this into an ordinary instance.
        """
        first = scenarios.take([0])
        chosen, proven = _by_kernel(_scenarios_as_users(scenarios), first)
        if proven[0]:
            return Decisions.optimal(chosen, first.offsets)
        return self.highs.solve(scenarios, time_limit, start={"decision": chosen})

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        rates, true_rates = predicted["click_rates"], truth["click_rates"]
        return relaxed_reach(rates, true_rates, eligibility(truth), truth.offsets, _counts(truth), smoothing)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        budget, sites = parameters["budget"], sums(eligibility(parameters), parameters.offsets)
        if (budget < sites).any():
            return []
        return [never_binds("budget", budget, sites, "no decision has more than {} sites to choose from")]

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the MILP. `missed[i, u]` is the chance that user u clicks on none of the chosen sites up to i.

        It is a product of the decisions, but since they are 0 or 1, two linear rows per site model it exactly.
        """
        import pyomo.environ as pyo

        sites, users = map(range, _scenarios_as_users(scenarios).shape)
        model = pyo.ConcreteModel()
        model.rates = pyo.Param(sites, users, mutable=True)
        model.eligible = pyo.Param(sites, mutable=True)
        model.wanted = pyo.Param(mutable=True)
        model.decision = pyo.Var(sites, domain=pyo.Binary, bounds=lambda m, site: (0, m.eligible[site]))
        model.missed = pyo.Var(sites, users, bounds=(0, 1))
        model.budget = pyo.Constraint(expr=pyo.quicksum(model.decision.values()) == model.wanted)
        model.steps = pyo.ConstraintList()
        for site, user in product(sites, users):
            rate = model.rates[site, user]
            before = model.missed[site - 1, user] if site else 1.0
            model.steps.add(model.missed[site, user] >= before - rate * model.decision[site])
            model.steps.add(model.missed[site, user] >= (1 - rate) * before)
        reached = pyo.quicksum(1 - model.missed[sites[-1], user] for user in users)
        model.reach = pyo.Objective(expr=reached / len(scenarios), sense=pyo.maximize)
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        first = scenarios.take([0])
        return {
            "rates": _scenarios_as_users(scenarios),
            "eligible": eligibility(first),
            "wanted": _counts(first),
        }

    def structure(self, scenarios: Parameters) -> Hashable:
        return len(scenarios), scenarios["click_rates"].shape


def _by_kernel(rates: Floats, parameters: Parameters) -> tuple[Floats, Bools]:
    eligible, counts = eligibility(parameters), _counts(parameters)
    return kernel.best_sites(rates, eligible, parameters.offsets, counts, kernel.WORK_LIMIT)


def _counts(parameters: Parameters) -> Ints:
    """Return how many sites each instance chooses, (instances,)."""
    available = (
        sums(parameters["eligible"], parameters.offsets) if "eligible" in parameters else parameters.sizes
    )
    return np.minimum(parameters["budget"], available).astype(np.int64)


def _scenarios_as_users(scenarios: Parameters) -> Floats:
    """Join the scenarios' click rates side by side, as (sites, scenarios x users)."""
    return np.hstack(np.split(scenarios["click_rates"], len(scenarios)))
