"""Orders and scores goods that keep. A batch's instances are consecutive periods, and so depend on each other."""

from collections.abc import Iterable, Mapping

import numpy as np

from core.arrays import Floats, sums
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.inventory.kernel import Terms
from core.problems.inventory.replay import Stock, StockReplay, terms_of, true_outlook
from core.problems.problem import Problem
from core.problems.solvers.optimality import TIME_LIMIT


class InventoryProblem(Problem):
    maximise = False
    ideal = 0.0

    def __init__(self, *, lost: bool, every: int) -> None:
        self.lost, self.every = lost, every

    def admit(self, predicted: Parameters) -> Parameters:
        """Clip predicted demands at 0, and leave any other prediction as it is.

        The kernel clips the predicted demand before and after an order's arrival itself, since its gradient must know
        where.
        """
        return (
            predicted.changed(demands=predicted["demands"].clip(0)) if "demands" in predicted else predicted
        )

    def solve(self, parameters: Parameters) -> Decisions:
        """Place each period's orders in turn, from the predicted demand before and after their arrival (the outlook).

        A batch that has `demands` in place of an outlook is ordered for as if they were certain.
        """
        if "on_arrival" in parameters:
            terms, outlook = self._terms(parameters, "sales"), _outlook(parameters)
        else:
            terms = self._terms(parameters, "demands", certain=True)
            outlook = true_outlook(parameters, terms.demand, self.every)
        return Decisions.optimal(
            StockReplay.of(parameters, terms, outlook=outlook[None]).orders, parameters.offsets
        )

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        return self.solve_in_turn([scenarios], time_limit)

    def solve_in_turn(self, instances: Iterable[Parameters], time_limit: float = TIME_LIMIT) -> Decisions:
        """Decide each period's orders in turn from its scenarios, carrying the stock on. Returns them as one batch.

        Each scenario implies an amount to order, and the critical quantile of those is taken. A period that
        has its own count of the stock (`on_hand`) starts from that.
        """
        decisions, stock = [], None
        for scenarios in instances:
            known, outlook = scenarios.take(slice(0, 1)), _outlook(scenarios).reshape(len(scenarios), -1, 2)
            stock = Stock.before(known) if stock is None or "on_hand" in known else stock
            replay = StockReplay.of(
                known, self._terms(known, "sales", certain=True), outlook=outlook, stock=stock
            )
            decisions.append(Decisions.optimal(replay.orders, known.offsets))
        return Decisions.joined(decisions)

    def replay(self, decisions: Decisions, truth: Parameters) -> StockReplay:
        """Place these orders, and follow the stock, the arrivals and the unmet demand of each item and period."""
        terms = self._terms(truth, "demands" if "demands" in truth else "sales", certain=True)
        return StockReplay.of(truth, terms, orders=decisions.values)

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        return Outcome.uncorrected(_cost(self.replay(decisions, truth)))

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        """Simulate ordering by the predictions. Returns the cost, (instances,), and its gradient, (items, 2).

        The gradient is in the predicted demand before and after an order's arrival. Orders are rounded only
        to packs of more than one unit.
        """
        terms, outlook = self._terms(truth, "sales"), _outlook(predicted)
        terms = terms._replace(step=np.where(terms.step > 1, terms.step, 0.0))
        replay = StockReplay.of(truth, terms, outlook=outlook[None], with_gradient=True)
        gradient = replay.gradient()
        gradient[outlook[:, 0] < 0, 0] = 0.0
        return _cost(replay), gradient

    def ceilings(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        """Return {"demands": the stock that is there to sell, (items,)}, which caps the observed demand.

        The dict is empty if the batch has no count of the stock (`on_hand`), or if unmet demand is
        backordered.
        """
        if not self.lost or "on_hand" not in known:
            return {}
        return {
            "demands": known["on_hand"] + known["due"][:, 0] + decisions.values * (known["lead_time"] == 0)
        }

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        """Return each kind of cost, the units in stock, and the fill rate: by name, (instances,).

        A period's fill rate is 1 - its unmet demand / the mean demand of a period, so the rates average to
        the overall one.
        """
        replay, offsets = self.replay(decisions, truth), truth.offsets
        wanted = sums(replay.terms.demand * replay.counted, offsets)
        usual = wanted[min(int(replay.terms.lead.max()), len(truth) - 1) :].mean()
        return {name: sums(cost, offsets) for name, cost in replay.costs().items()} | {
            "fill_rate": 1 - sums(replay.unmet * replay.counted, offsets) / (usual or 1.0),
            "stock": sums(replay.stock, offsets),
        }

    def _terms(self, parameters: Parameters, served: str, *, certain: bool = False) -> Terms:
        """Gather the kernel's inputs for simulating the stock, with the parameter named `served` as the demand.

        An order from a count of the stock is placed before any demand is served, so that parameter may be absent.
        """
        demand = parameters[served] if served in parameters else np.zeros_like(parameters["on_hand"])
        return terms_of(parameters, demand, lost=self.lost, every=self.every, certain=certain)


def _outlook(parameters: Parameters) -> Floats:
    return np.column_stack([parameters["until_arrival"], parameters["on_arrival"]])


def _cost(replay: StockReplay) -> Floats:
    return sums(sum(replay.costs().values(), np.zeros(1)), replay.known.offsets)
