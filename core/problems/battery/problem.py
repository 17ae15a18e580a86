"""Solves and scores a battery's schedule."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from core.arrays import Bools, Floats, sums
from core.errors import InputError, Key, Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.battery.kernel import Batteries, schedule_batch, stored_batch
from core.problems.periods import period_hours, require_several_periods
from core.problems.problem import Problem, PyomoModel


class BatteryProblem(Problem):
    """A battery's schedule. A period's decision is the energy bought, or minus the energy sold. It never does both."""

    maximise = True
    thread_safe = True

    def solve(self, parameters: Parameters) -> Decisions:
        schedule = schedule_batch(parameters["prices"], _batteries(parameters))
        return Decisions.optimal(schedule, parameters.offsets)

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        takings = sums(-truth["prices"] * decisions.values, truth.offsets)
        return Outcome.uncorrected(takings - truth["wear"] * _sold(decisions))

    def slope(self, decisions: Decisions) -> Floats:
        return -decisions.values

    def by_period(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        return {"stored": stored_batch(decisions.values, _batteries(known))}

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        return {
            "profit": self.outcome(decisions, truth).objective,
            "best_profit": self.outcome(self.solve(truth), truth).objective,
            "sold": _sold(decisions),
        }

    def structure(self, scenarios: Parameters) -> Hashable:
        return _tempting(scenarios).tobytes()

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        model, periods = pyo.ConcreteModel(), range(scenarios.sizes[0])
        model.prices = pyo.Param(periods, mutable=True)
        model.limits = pyo.Param(periods, mutable=True)
        for name in ("energy", "efficiency", "wear", "start"):
            model.add_component(name, pyo.Param(mutable=True))

        model.decision = pyo.Var(periods)
        model.buy = pyo.Var(periods, domain=pyo.NonNegativeReals)
        model.sell = pyo.Var(periods, domain=pyo.NonNegativeReals)
        model.stored = pyo.Var(periods, bounds=(0, model.energy))
        before = [model.start, *model.stored.values()]
        model.net = pyo.Constraint(
            periods, rule=lambda _, t: model.decision[t] == model.buy[t] - model.sell[t]
        )
        model.power = pyo.Constraint(
            periods, rule=lambda _, t: model.buy[t] + model.sell[t] <= model.limits[t]
        )
        tempting = np.flatnonzero(_tempting(scenarios)).tolist()
        model.buys = pyo.Var(tempting, domain=pyo.Binary)
        model.only_buy = pyo.Constraint(
            tempting, rule=lambda _, t: model.buy[t] <= model.limits[t] * model.buys[t]
        )
        model.only_sell = pyo.Constraint(
            tempting, rule=lambda _, t: model.sell[t] <= model.limits[t] * (1 - model.buys[t])
        )
        model.balance = pyo.Constraint(
            periods,
            rule=lambda _, t: model.stored[t] == before[t] + model.efficiency * model.buy[t] - model.sell[t],
        )
        model.end = pyo.Constraint(expr=model.stored[periods[-1]] >= model.start)
        # The prices are on `buy` and `sell`, since a `Relaxation` drops the helpers if none of them has a cost.
        model.profit = pyo.Objective(
            expr=sum(
                (model.prices[t] - model.wear) * model.sell[t] - model.prices[t] * model.buy[t]
                for t in periods
            ),
            sense=pyo.maximize,
        )
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {**super().coefficients(scenarios), "limits": _batteries(scenarios).limits}

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        require_several_periods(parameters)
        start, energy = parameters["start"], parameters["energy"]
        if (overfull := start > energy).any():
            first = int(overfull.argmax())
            where = "" if overfull.all() else f" in '{instances[first]}'"
            raise InputError(
                f"{start[first]:g} is more than the battery holds{where}, since ",
                Key("energy"),
                f" is {energy[first]:g}. Give it in the same unit, and not as a percentage.",
                code="bad_option",
                at=("problem", "start"),
            )
        for name in ("power", "energy"):
            if not parameters[name].any():
                raise InputError(
                    "with 0 the battery can do nothing. Give more.", code="bad_option", at=("problem", name)
                )
        return []


def _sold(decisions: Decisions) -> Floats:
    return sums(np.maximum(-decisions.values, 0.0), decisions.offsets)


def _tempting(instance: Parameters) -> Bools:
    """Mark the periods, (periods,), in which buying and selling at once would pay or break even.

    The model must forbid it there. None is marked for a battery without losses, where the two just cancel.
    """
    prices, efficiency = instance["prices"], instance["efficiency"][0]
    return (prices / efficiency <= prices - instance["wear"][0]) & (efficiency < 1)


def _batteries(known: Parameters) -> Batteries:
    limits = known["power"].repeat(known.sizes) * period_hours(known)
    return Batteries(
        known.offsets, limits, known["energy"], known["efficiency"], known["wear"], known["start"]
    )
