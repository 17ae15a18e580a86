"""Solves and scores portfolios that trade return against risk."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from core.arrays import Floats
from core.errors import InputError, Key, Notice
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.portfolio import kernel
from core.problems.problem import Problem, PyomoModel
from core.problems.side_constraints.limits import eligibility


class PortfolioProblem(Problem):
    maximise = True
    thread_safe = True

    def __init__(self, risk: Floats) -> None:
        self.risk = np.ascontiguousarray(risk, dtype=np.float64)  # (stocks, stocks)

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        objective, _ = self._objective(self._by_stock(decisions.values), truth)
        return Outcome.uncorrected(objective)

    def solve(self, parameters: Parameters) -> Decisions:
        returns, caps = self._by_stock(parameters["returns"]), self._caps(parameters)
        shares, proven = kernel.best_shares(returns, caps, self.risk, parameters["risk_aversion"], 0.0)
        return self._finish_with_highs(
            parameters, Decisions.optimal(shares.ravel(), parameters.offsets), proven
        )

    def relax(self, predicted: Parameters, truth: Parameters, smoothing: float) -> tuple[Floats, Floats]:
        """Return the true objective of the portfolio chosen on the predictions, (instances,), and its gradient.

        The gradient is in the predicted returns, (items,). With little risk aversion, all the money goes to
        one stock and it would be 0. So the choice also pays smoothing x ‖shares‖² / 2, which spreads the
        money over the stocks whose returns lie within `smoothing` of the best.
        """
        caps, aversion = self._caps(truth), truth["risk_aversion"]
        shares, _ = kernel.best_shares(
            self._by_stock(predicted["returns"]), caps, self.risk, aversion, smoothing
        )
        objective, upstream = self._objective(shares, truth)
        return objective, kernel.backpropagate(shares, caps, upstream, self.risk, aversion, smoothing).ravel()

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        room = self._caps(parameters).sum(axis=1)
        if len(short := np.flatnonzero(room < 1 - 1e-9)):
            raise InputError(
                f"In instance '{instances[short[0]]}', the eligible stocks can take only {room[short[0]]:.1%} of "
                "the money. Raise ",
                Key("most"),
                ", or make more stocks eligible.",
                code="no_optimum",
            )
        return []

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        weights = scenarios["risk_aversion"][0] * self.risk  # (stocks, stocks)
        stocks = range(len(weights))
        model = pyo.ConcreteModel()
        model.returns = pyo.Param(stocks, mutable=True)
        model.caps = pyo.Param(stocks, mutable=True)
        model.decision = shares = pyo.Var(stocks, bounds=lambda m, stock: (0, m.caps[stock]))
        model.invested = pyo.Constraint(expr=pyo.quicksum(shares.values()) == 1)
        gain = pyo.quicksum(model.returns[stock] * shares[stock] for stock in stocks)
        risk = pyo.quicksum(weights[i, j] * shares[i] * shares[j] for i, j in np.argwhere(weights).tolist())
        model.utility = pyo.Objective(expr=gain - risk, sense=pyo.maximize)
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {"returns": scenarios.mean("returns"), "caps": self._caps(scenarios)[0]}

    def structure(self, scenarios: Parameters) -> Hashable:
        return float(scenarios["risk_aversion"][0])

    def _objective(self, shares: Floats, truth: Parameters) -> tuple[Floats, Floats]:
        """Return the objective, (instances,), and its gradient in the shares, (instances, stocks)."""
        returns, exposure = (
            self._by_stock(truth["returns"]),
            truth["risk_aversion"][:, None] * (shares @ self.risk),
        )
        return ((returns - exposure) * shares).sum(axis=1), returns - 2 * exposure

    def _caps(self, parameters: Parameters) -> Floats:
        eligible = eligibility(parameters)
        return self._by_stock(eligible * parameters["most"] if "most" in parameters else eligible)

    def _by_stock(self, values: Floats) -> Floats:
        return values.reshape(-1, len(self.risk))
