import numpy as np
import pyomo.environ as pyo

from core.arrays import Floats


def portfolio_model(weights: Floats) -> pyo.ConcreteModel:
    """`weights` (stocks, stocks) is the risk aversion times Q."""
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
