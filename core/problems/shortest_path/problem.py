"""Solves and scores routes from a source to a sink."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints, all_true, owners
from core.errors import InputError, Notice, listing, suggestion
from core.options.names import lookalike
from core.problems.batch import Decisions, Parameters
from core.problems.problem import LinearProblem, PyomoModel
from core.problems.shortest_path import kernel
from core.problems.side_constraints.limits import eligibility
from core.problems.solvers.optimality import NoOptimumError

MOST_DEAD_ENDS = 50  # that are compared with every other node's name


class ShortestPathProblem(LinearProblem):
    maximise = False
    thread_safe = True
    objective = "costs"

    def admit(self, predicted: Parameters) -> Parameters:
        costs = predicted["costs"]
        if all_true(costs >= 0) or not np.count_nonzero(cyclic := _cyclic(predicted)):
            return predicted
        return predicted.changed(
            costs=np.where(np.repeat(cyclic, predicted.sizes), np.maximum(costs, 0.0), costs)
        )

    def solvable(self, predicted: Parameters) -> Parameters:
        return predicted  # on a graph with a cycle, the kernel counts a negative cost as 0

    def solve(self, parameters: Parameters) -> Decisions:
        used, found = _paths(parameters["costs"], parameters)
        if not all_true(found):
            raise NoOptimumError("No path leads from the source to the sink.")
        return Decisions.optimal(used, parameters.offsets)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        _, found = _paths(np.zeros(parameters.offsets[-1]), parameters)
        if len(faulty := np.flatnonzero(~found | (parameters["source"] == parameters["sink"]))):
            raise InputError(
                f"In instance '{instances[faulty[0]]}', {_why_no_path(parameters.take(faulty[:1]))}",
                code="no_optimum",
            )
        _refuse_negative_costs(parameters, instances)
        return _dead_ends(parameters)

    def check_study(self, truth: Parameters) -> None:
        _refuse_misspelt_nodes(truth)

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the LP of one unit of flow. The matrix is totally unimodular, so the LP's vertices are paths."""
        import pyomo.environ as pyo

        graph = scenarios.take([0])
        edges, eligible = range(graph.offsets[1]), eligibility(graph)
        model = pyo.ConcreteModel()
        model.costs = pyo.Param(edges, mutable=True)
        # An upper bound of 1 would allow optima that contain a cycle of cost 0 besides the path.
        model.decision = pyo.Var(edges, bounds=lambda _, edge: (0, None if eligible[edge] else 0))
        outflows = defaultdict(list)
        for edge, tail, head in zip(edges, graph["tails"], graph["heads"], strict=True):
            outflows[tail].append(model.decision[edge])
            outflows[head].append(-model.decision[edge])
        model.balance = pyo.ConstraintList()
        for node, flows in outflows.items():
            model.balance.add(
                pyo.quicksum(flows) == int(node == graph["source"][0]) - int(node == graph["sink"][0])
            )
        model.cost = pyo.Objective(
            expr=pyo.quicksum(model.costs[edge] * model.decision[edge] for edge in edges)
        )
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {"costs": scenarios.mean("costs")}

    def structure(self, scenarios: Parameters) -> Hashable:
        graph = scenarios.take([0])
        return eligibility(graph).tobytes(), *(
            graph[name].tobytes() for name in ("tails", "heads", "source", "sink")
        )


def _paths(costs: Floats, graph: Parameters) -> tuple[Floats, Bools]:
    edges = graph["tails"], graph["heads"], eligibility(graph), graph.offsets
    return kernel.cheapest_paths(costs, *edges, graph["source"], graph["sink"], len(graph.labels))


def _cyclic(graph: Parameters) -> Bools:
    return kernel.have_cycles(
        graph["tails"], graph["heads"], eligibility(graph), graph.offsets, len(graph.labels)
    )


def _why_no_path(graph: Parameters) -> str:
    nodes = [graph.labels[code] for code in np.union1d(graph["tails"], graph["heads"])]
    source, sink = (graph.labels[graph[end][0]] for end in ("source", "sink"))
    for end, node in (("source", source), ("sink", sink)):
        if node not in nodes:
            return f"the {end} '{node}' is no edge's tail or head. {suggestion(node, nodes)}"
    if source == sink:
        return f"the source and the sink are both '{source}'. Choose two different nodes."
    return (
        f"no path of eligible edges leads from '{source}' to '{sink}'. An edge goes one way, from its tail to its "
        "head, so give a two-way road two edges."
    )


def _impassable(graph: Parameters) -> Ints:
    """Return the codes of the nodes with no edge in, except a source, or no edge out, except a sink.

    The edges of all the batch's instances count together.
    """
    unreached = np.setdiff1d(graph["tails"], np.union1d(graph["heads"], graph["source"]))
    unleft = np.setdiff1d(graph["heads"], np.union1d(graph["tails"], graph["sink"]))
    return np.union1d(unreached, unleft)


def _refuse_misspelt_nodes(graph: Parameters) -> None:
    """Refuse a node that lacks an edge in or an edge out, if its name is nearly that of another node."""
    dead = [graph.labels[node] for node in _impassable(graph)]
    for name in dead[:MOST_DEAD_ENDS]:
        if near := lookalike(name, (other for other in graph.labels if other != name)):
            raise InputError(
                f"No route can pass through '{name}', for lack of an edge in or an edge out. Did you mean "
                f"'{near}'? If it is another place, add its missing edge or remove its edges.",
                code="suspect_value",
            )


def _dead_ends(graph: Parameters) -> list[Notice]:
    if not len(nodes := _impassable(graph)):
        return []
    message = (
        f"No route can pass through {listing(graph.labels[node] for node in nodes)}, for lack of an edge in or "
        "an edge out. Check the spelling, and give a two-way road two edges."
    )
    return [Notice("dead_end", message)]


def _refuse_negative_costs(graph: Parameters, instances: Sequence[str]) -> None:
    instance = owners(graph.offsets)
    if len(negative := np.flatnonzero((graph["costs"] * eligibility(graph) < 0) & _cyclic(graph)[instance])):
        edge = negative[0]
        tail, head = (graph.labels[graph[end][edge]] for end in ("tails", "heads"))
        raise InputError(
            f"In instance '{instances[instance[edge]]}', the edge from '{tail}' to '{head}' costs "
            f"{graph['costs'][edge]:g}. A graph with a cycle cannot have negative costs: correct the cost, or "
            "remove the cycle.",
            code="bad_value",
        )
