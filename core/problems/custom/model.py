"""The user's model in Pyomo, with a penalised copy of each predicted row for each scenario."""

import math

import pyomo.environ as pyo

from core.problems.custom.reading import LinearModel


def penalised_model(linear: LinearModel, given_rows: int, soft_rows: int, count: int) -> pyo.ConcreteModel:
    """Build the Pyomo model of a user's linear model, for `count` equally likely scenarios.

    The first `given_rows` constraints take their right-hand sides from the data. The first `soft_rows` have a
    copy for each scenario, which may be violated at a penalty.
    """
    variables, scenarios, soft = range(len(linear.variables)), range(count), range(soft_rows)
    model = pyo.ConcreteModel()
    model.costs = pyo.Param(variables, mutable=True)
    model.decision = pyo.Var(
        variables,
        domain=lambda _, variable: pyo.Integers if linear.whole[variable] else pyo.Reals,
        bounds=lambda _, variable: (linear.lower[variable], linear.upper[variable]),
    )
    objective = linear.constant + pyo.quicksum(model.costs[i] * model.decision[i] for i in variables)
    if given_rows:
        model.rhs = pyo.Param(scenarios, range(given_rows), mutable=True)
    if soft_rows:
        model.penalty = pyo.Param(scenarios, mutable=True)
        model.violation = pyo.Var(scenarios, soft, domain=pyo.NonNegativeReals)
        weight = (-1.0 if linear.maximise else 1.0) / count
        objective += pyo.quicksum(
            weight * model.penalty[s] * model.violation[s, row] for s in scenarios for row in soft
        )
    model.objective = pyo.Objective(expr=objective, sense=pyo.maximize if linear.maximise else pyo.minimize)

    model.rows = pyo.ConstraintList()
    for row, (floor, ceiling) in enumerate(zip(linear.floors, linear.ceilings, strict=True)):
        activity = _activity(linear, row, model.decision)
        floored, capped = math.isfinite(floor), math.isfinite(ceiling)
        if row >= soft_rows:
            sides = (model.rhs[0, row],) * 2 if row < given_rows else (floor, ceiling)
            model.rows.add((sides[0] if floored else None, activity, sides[1] if capped else None))
            continue
        for scenario in scenarios:
            if floored:
                model.rows.add(activity + model.violation[scenario, row] >= model.rhs[scenario, row])
            if capped:
                model.rows.add(activity - model.violation[scenario, row] <= model.rhs[scenario, row])
    return model


def _activity(linear: LinearModel, row: int, decision: pyo.Var) -> pyo.Expression:
    entries = slice(linear.matrix.indptr[row], linear.matrix.indptr[row + 1])
    pairs = zip(linear.matrix.data[entries].tolist(), linear.matrix.indices[entries].tolist(), strict=True)
    terms = [entry * decision[variable] for entry, variable in pairs]
    return pyo.quicksum(terms) if terms else 0.0 * decision[0]  # Pyomo refuses a row with no variable
