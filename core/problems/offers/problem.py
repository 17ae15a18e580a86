"""Offers as a problem. A person's decision is the number of their offer, counted from 1, or 0 for none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints, owners, sums
from core.errors import Notice, listing
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.knapsack.problem import LARGEST_FOR_HIGHS, per_unit
from core.problems.offers.given import of_offer_given, offers_given
from core.problems.offers.kernel import choose_batch
from core.problems.outreach.problem import OutreachProblem
from core.problems.problem import Problem, PyomoModel
from core.problems.side_constraints.limits import SLACK, GroupRules, eligibility, never_binds
from core.problems.solvers.optimality import TIME_LIMIT, relative_gap


class OffersProblem(Problem):
    maximise = True
    thread_safe = True

    def __init__(self, offers: Sequence[str], rules: GroupRules) -> None:
        self.offers, self.rules = tuple(offers), rules

    def solve(self, parameters: Parameters) -> Decisions:
        most, offsets = parameters["most"], parameters.offsets
        capped, groups = np.flatnonzero(np.isfinite(most).any(axis=0)), self._groups(parameters)
        rooms = np.column_stack([most[:, capped], np.zeros((len(parameters), len(self.rules.names)))])
        chosen, gaps = choose_batch(
            np.where(self._possible(parameters), parameters["benefits"], -np.inf),
            np.ascontiguousarray(parameters["costs"]),
            parameters["budget"],
            groups,
            self._uses(capped),
            np.ascontiguousarray(np.minimum(rooms, parameters.sizes[:, None])),
            offsets,
        )
        decisions = Decisions.optimal(chosen, offsets)
        for instance in np.flatnonzero(gaps).tolist():
            one, found = parameters.take([instance]), decisions.take([instance])
            if len(found.values) <= LARGEST_FOR_HIGHS:
                start = {"decision": found.values, "gets": self.slope(found)}
                decisions.put(instance, self.highs.solve(one, TIME_LIMIT, start))
            else:
                value = float(self.outcome(found, one).objective[0])
                decisions.gap[instance] = relative_gap(value, value + gaps[instance])
        return decisions

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        return Outcome.uncorrected(sums(of_offer_given(truth["benefits"], decisions.values), truth.offsets))

    def priority(self, predicted: Parameters) -> Floats:
        """Return each person's highest benefit per unit of cost, (people,). It is NaN if no offer is possible."""
        ratios = per_unit(predicted["benefits"], predicted["costs"])
        return np.fmax.reduce(np.where(self._possible(predicted), ratios, np.nan), axis=1)

    def slope(self, decisions: Decisions) -> Floats:
        return offers_given(decisions.values, len(self.offers))

    def differences(self, decisions: Floats, others: Floats) -> Floats:
        """Return 1 for each person whose offer differs between the two decisions, and 0 for the others."""
        return (decisions != others).astype(np.float64)

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        people = sums(self.slope(decisions), truth.offsets)
        return {
            "spent": sums(of_offer_given(truth["costs"], decisions.values), truth.offsets),
            **{f"people given {offer}": count for offer, count in zip(self.offers, people.T, strict=True)},
        }

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        model, people, offers = pyo.ConcreteModel(), range(scenarios.offsets[1]), range(len(self.offers))
        groups = range(len(self.rules.names))
        model.benefits = pyo.Param(people, offers, mutable=True)
        model.costs = pyo.Param(people, offers, mutable=True)
        model.possible = pyo.Param(people, offers, mutable=True)
        model.member = pyo.Param(groups, people, mutable=True)
        model.most = pyo.Param(offers, mutable=True)
        model.budget = pyo.Param(mutable=True)
        model.gets = pyo.Var(
            people, offers, domain=pyo.Binary, bounds=lambda _, i, a: (0, model.possible[i, a])
        )
        model.decision = pyo.Var(people, domain=pyo.Integers, bounds=(0, len(offers)))

        model.rules = pyo.ConstraintList()
        model.rules.add(pyo.sum_product(model.costs, model.gets) <= model.budget)
        for i in people:
            model.rules.add(sum(model.gets[i, a] for a in offers) <= 1)
            model.rules.add(model.decision[i] == sum((a + 1) * model.gets[i, a] for a in offers))
        for a in offers:
            model.rules.add(sum(model.gets[i, a] for i in people) <= model.most[a])
        for g in groups:
            served = sum(model.member[g, i] * gets for (i, _), gets in model.gets.items())
            model.rules.add(served >= float(self.rules.quota[g]) * sum(model.gets.values()))
        model.total = pyo.Objective(expr=pyo.sum_product(model.benefits, model.gets), sense=pyo.maximize)
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        one = scenarios.take([0])
        possible = self._possible(one)  # the other offers would only spoil the scale of their rows
        return {
            "benefits": scenarios.mean("benefits").reshape(possible.shape) * possible,
            "costs": one["costs"] * possible,
            "possible": possible,
            "member": self._groups(one) == np.arange(len(self.rules.names))[:, None],
            "most": np.minimum(one["most"][0], one.offsets[1]),
            "budget": one["budget"],
        }

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        """Refuse quotas that cannot be met, and warn of limits that never bind or offers that never fit.

        The quotas can be met if they can with everyone's cheapest offer, which is a problem of outreach.
        """
        costs, budget, open_to = parameters["costs"], parameters["budget"], self._open(parameters)
        cheapest = np.where(open_to, costs, costs.max()).min(axis=1)
        per_item = {**parameters.per_item, "costs": cheapest, "benefits": np.ones(len(costs))}
        per_item["eligible"] = np.where(open_to.any(axis=1), 1.0, 0.0)
        contacts = replace(parameters, per_item=per_item)
        notices = OutreachProblem(self.rules).check(contacts, instances)
        # Cheap offers could reach nearly everyone, so a list that stops short of that is seldom worth a warning.
        ignored = {"limit_never_binds"} | (
            set() if self._too_few_to_spend(parameters) else {"quota_shortens_list"}
        )
        notices = [notice for notice in notices if notice.code not in ignored]
        if (
            (needed := sums((costs * open_to).max(axis=1), parameters.offsets)) <= budget * (1 + SLACK)
        ).all():
            reason = "the dearest offer for everyone in a decision never takes more than {}"
            notices.append(never_binds("budget", budget, needed, reason))
        affordable = self._possible(parameters).any(axis=0)
        if affordable.any() and (too_dear := open_to.any(axis=0) & ~affordable).any():
            names = listing(np.array(self.offers)[too_dear])
            message = (
                f"The budget never pays for even one {names}, so nobody gets that. Check both numbers' units."
            )
            notices.append(Notice("offer_never_fits", message))
        return notices

    def _too_few_to_spend(self, parameters: Parameters) -> bool:
        """Whether the quotas keep some list so short that even the dearest offers leave part of the budget."""
        limits = self.rules.limits(parameters)
        members = limits.totals(limits.upper, parameters.offsets)[:, limits.quota > 0]
        longest = (members / limits.quota[limits.quota > 0]).min(axis=1, initial=len(limits.group))
        return bool((longest * parameters["costs"].max(axis=1).mean() < parameters["budget"]).any())

    def _open(self, parameters: Parameters) -> Bools:
        """Mark the offers open to each person, (people, offers).

        The person must be eligible, and the offer's limit on people (`most`) above 0.
        """
        return (eligibility(parameters) > 0)[:, None] & (parameters["most"] > 0)[owners(parameters.offsets)]

    def _possible(self, parameters: Parameters) -> Bools:
        """Mark the offers that each person could get, (people, offers).

        The person must be eligible, and the offer must have a `most` above 0 and cost no more than the whole
        budget.
        """
        budget = np.repeat(parameters["budget"], parameters.sizes) * (1 + SLACK)
        return self._open(parameters) & (parameters["costs"] <= budget[:, None])

    def _groups(self, parameters: Parameters) -> Ints:
        return self.rules.limits(parameters).group

    def _uses(self, capped: Ints) -> Floats:
        """Return each offer's coefficient in each constraint, by group: (groups + 1, 1 + offers, rules).

        The constraints are the limits on how many people get each of the `capped` offers, and then the
        quotas. A quota q is: q x everyone with an offer - those of them in the group <= 0. Offer 0 is none.
        """
        groups = len(self.rules.names)
        uses = np.zeros((groups + 1, 1 + len(self.offers), len(capped) + groups))
        uses[:, 1 + capped, np.arange(len(capped))] = 1
        uses[:, 1:, len(capped) :] = (self.rules.quota[:-1] - np.eye(groups + 1, groups))[:, None]
        return uses
