"""Solves and scores orders that are placed before demand is known."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from core.arrays import Bools, Floats, sums
from core.errors import Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.newsvendor.goods import Goods
from core.problems.newsvendor.kernel import best_packs, saving_pieces
from core.problems.problem import Problem, PyomoModel
from core.problems.side_constraints.limits import GroupRules, never_binds, refuse_excess
from core.problems.solvers.optimality import TIME_LIMIT

ITEMS_AT_ONCE = 12_000  # the many temporary arrays of more would not stay in the CPU's cache


class NewsvendorProblem(Problem):
    maximise = False
    thread_safe = True

    def __init__(self, rules: GroupRules) -> None:
        self.rules = rules

    def admit(self, predicted: Parameters) -> Parameters:
        return predicted.changed(demands=np.maximum(predicted["demands"], 0.0))

    def solve(self, parameters: Parameters) -> Decisions:
        parts = parameters.split(-(-parameters.offsets[-1] // ITEMS_AT_ONCE))
        return Decisions.joined(
            [self._finish_with_highs(part, *self._order(part, part["demands"][:, None])) for part in parts]
        )

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        demands = np.sort(scenarios["demands"].reshape(len(scenarios), -1).T, axis=1)
        decisions, proven = self._order(scenarios.take([0]), demands)
        return decisions if proven[0] else self._by_highs(scenarios, time_limit)

    def _order(self, known: Parameters, demands: Floats) -> tuple[Decisions, Bools]:
        """Find the orders of least mean cost. Returns them, and whether each instance's are proven optimal.

        `demands` is (items, scenarios), sorted within each item.
        """
        goods = Goods.of(known, self.rules)
        in_packs = np.ascontiguousarray(demands / goods.pack[:, None])
        costs = known["underage"] * goods.pack, known["overage"] * goods.pack
        items, proven = (*costs, goods.whole, goods.fewest, goods.most), np.ones(len(known), dtype=bool)
        shares_limits = "capacity" in known or self.rules.names
        if demands.shape[1] == 1 and not shares_limits:
            return Decisions.optimal(goods.orders(best_packs(in_packs[:, 0], *items)), known.offsets), proven
        pieces = saving_pieces(in_packs, *items)
        taken = pieces.packs
        if shares_limits:
            from core.problems.newsvendor.shared_limits import SharedLimits  # with two more solvers

            taken, proven = SharedLimits(goods, pieces).solve()
        packs = np.minimum(goods.fewest + np.bincount(pieces.item, taken, len(goods.pack)), goods.most)
        return Decisions.optimal(goods.orders(packs), known.offsets), proven

    def _by_highs(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        """Solve with HiGHS, and round the orders to exactly whole packs."""
        goods, decisions = Goods.of(scenarios.take([0]), self.rules), self.highs.solve(scenarios, time_limit)
        packs = decisions.values / goods.pack
        decisions.values[:] = goods.orders(np.where(goods.whole, np.round(packs), packs))
        return decisions

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        excess = _excess(decisions, truth)
        costs = np.maximum(truth["overage"] * excess, -truth["underage"] * excess)
        return Outcome.uncorrected(sums(costs, truth.offsets))

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        """Return a smooth cost of ordering the predicted demand, (instances,), and its gradient, (items,).

        All limits are ignored, and a softplus rounds off the cost's kink. With packs, the order is shifted by
        what rounding adds on average: `solve` rounds up from the share overage / (overage + underage) of a
        pack.
        """
        orders, both = predicted["demands"], truth["overage"] + truth["underage"]
        if "step" in truth:
            orders = orders + truth["step"] * (0.5 - truth["overage"] / np.where(both > 0, both, 1.0))
        excess = (orders - truth["demands"]) / smoothing
        slope = np.tanh(excess / 2)
        softplus = np.maximum(excess, 0.0) - np.log((1 + np.abs(slope)) / 2)  # `np.logaddexp` is far slower
        costs = smoothing * (both * softplus - truth["underage"] * excess)
        return sums(costs, truth.offsets), both * (1 + slope) / 2 - truth["underage"]

    def ceilings(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        return {"demands": decisions.values}

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        """Return the units left over, the units short, and the share of the items whose demand was met in full."""
        excess = _excess(decisions, truth)
        return {
            "waste": sums(np.maximum(excess, 0.0), truth.offsets),
            "shortage": sums(np.maximum(-excess, 0.0), truth.offsets),
            "service_level": sums(excess >= 0, truth.offsets) / truth.sizes,
        }

    def structure(self, scenarios: Parameters) -> Hashable:
        return len(scenarios), Goods.of(scenarios.take([0]), self.rules).whole.tobytes()

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        whole, count = Goods.of(scenarios.take([0]), self.rules).whole, len(scenarios)
        model, items, cases = pyo.ConcreteModel(), range(len(whole)), range(count)
        self.rules.add_decision(model, len(whole), pyo.NonNegativeReals)
        model.demands = pyo.Param(cases, items, mutable=True)
        for name in ("underage", "overage", "pack", "sizes"):
            model.add_component(name, pyo.Param(items, mutable=True))
        model.capacity = pyo.Param(mutable=True)

        packed = np.flatnonzero(whole).tolist()
        model.packs = pyo.Var(packed, domain=pyo.NonNegativeIntegers)
        model.in_packs = pyo.Constraint(
            packed, rule=lambda _, i: model.decision[i] == model.pack[i] * model.packs[i]
        )
        model.short = pyo.Var(cases, items, domain=pyo.NonNegativeReals)
        model.left = pyo.Var(cases, items, domain=pyo.NonNegativeReals)
        model.balance = pyo.Constraint(
            cases,
            items,
            rule=lambda _, s, i: (
                model.decision[i] + model.short[s, i] - model.left[s, i] == model.demands[s, i]
            ),
        )
        model.fit = pyo.Constraint(
            expr=sum(model.sizes[i] * model.decision[i] for i in items) <= model.capacity
        )
        model.cost = pyo.Objective(
            expr=sum(
                model.underage[i] / count * model.short[s, i] + model.overage[i] / count * model.left[s, i]
                for s in cases
                for i in items
            )
        )
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        known = scenarios.take([0])
        goods = Goods.of(known, self.rules)
        return self.rules.coefficients(known) | {
            "lower": goods.limits.lower,
            "upper": goods.limits.upper,
            "demands": scenarios["demands"],
            "underage": known["underage"],
            "overage": known["overage"],
            "pack": goods.pack,
            "sizes": goods.sizes,
            "capacity": goods.capacity,
        }

    def check_study(self, truth: Parameters) -> None:
        self.rules.require_groups(truth)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        goods = Goods.of(parameters, self.rules)
        notices = self.rules.check(parameters, instances, goods.limits)
        refuse_excess(
            sums(goods.limits.lower * goods.sizes, goods.offsets), goods.capacity, "capacity", instances
        )
        demands = parameters["demands"]
        if "capacity" in parameters:
            enough = np.where(goods.whole, np.ceil(demands / goods.pack) * goods.pack, demands)
            wanted = np.clip(enough, goods.limits.lower, goods.limits.upper)
            if ((needed := sums(wanted * goods.sizes, goods.offsets)) <= goods.capacity).all():
                reason = "all the demand of a decision together never takes more than {}"
                notices.append(never_binds("capacity", goods.capacity, needed, reason))
        if "stock" in parameters and (sold_out := demands >= parameters["stock"]).any():
            message = (
                f"Sales reached the stock in {sold_out.sum():,} of {sold_out.size:,} cases. "
                "Demand there is only known to be at least the sales, so training and scoring use estimates of it."
            )
            notices.append(Notice("sold_out", message))
        return notices


def _excess(decisions: Decisions, truth: Parameters) -> Floats:
    """Return each item's order minus its demand, (items,). A mere rounding error counts as 0."""
    excess = decisions.values - truth["demands"]
    excess *= np.abs(excess) > 1e-12 * truth["demands"]
    return excess
