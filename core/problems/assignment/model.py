from collections import defaultdict

import pyomo.environ as pyo

from core.problems.batch import Parameters


def assignment_model(instance: Parameters) -> pyo.ConcreteModel:
    """The matrix is a bipartite graph's, so the LP's corners are matchings."""
    pairs = range(instance.offsets[1])
    model = pyo.ConcreteModel()
    model.benefits = pyo.Param(pairs, mutable=True)
    model.eligible = pyo.Param(pairs, mutable=True)
    model.decision = pyo.Var(pairs, bounds=lambda m, pair: (0, m.eligible[pair]))
    rivals = defaultdict(list)
    for side in ("agents", "tasks"):
        for pair, code in enumerate(instance[side]):
            rivals[side, code].append(model.decision[pair])
    model.once = pyo.ConstraintList()
    for sharing in rivals.values():
        model.once.add(pyo.quicksum(sharing) <= 1)
    total = pyo.quicksum(model.benefits[pair] * model.decision[pair] for pair in pairs)
    model.benefit = pyo.Objective(expr=total, sense=pyo.maximize)
    return model
