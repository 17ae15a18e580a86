"""Solves and scores round trips through every node."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, sums
from core.errors import InputError, Key, Notice, listing
from core.options import limits
from core.problems.batch import Decisions, Parameters
from core.problems.graph import next_different_graph
from core.problems.problem import LinearProblem, PyomoModel
from core.problems.side_constraints.limits import eligibility
from core.problems.solvers.optimality import NoOptimumError
from core.problems.tour import kernel

MOST_BRANCHES = 20_000  # after so many, an instance goes to HiGHS


@dataclass
class TourProblem(LinearProblem):
    directed: bool

    maximise = False
    thread_safe = True
    objective = "costs"

    def solve(self, parameters: Parameters) -> Decisions:
        used, proven = self._search(parameters)
        if (proven & (sums(used, parameters.offsets) == 0)).any():
            raise NoOptimumError("No round trip visits every node once.")
        return self._finish_with_highs(parameters, Decisions.optimal(used, parameters.offsets), proven)

    def _search(self, graph: Parameters) -> tuple[Floats, Bools]:
        edges = graph["costs"], graph["tails"], graph["heads"], eligibility(graph), graph.offsets
        return kernel.cheapest_tours(*edges, len(graph.labels), self.directed, MOST_BRANCHES)

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        notices: list[Notice] = []
        for instance in _different_graphs(parameters):
            graph, place = parameters.take([instance]), f"instance '{instances[instance]}'"
            nodes = len(np.union1d(graph["tails"], graph["heads"]))
            limits.TOUR_NODES.check(nodes, f"The round trip of {place}, with {nodes:,} nodes,")
            if cause := self._why_no_trip(graph):
                raise InputError(f"In {place}, {cause}", code="no_optimum")
            if not self.directed and not notices:
                notices = _listed_both_ways(graph)
        return notices

    def _why_no_trip(self, graph: Parameters) -> str | None:
        nodes, pairs = np.union1d(graph["tails"], graph["heads"]).tolist(), _pairs(graph)
        if len(nodes) < 3:
            names = listing(graph.labels[node] for node in nodes)
            return f"the edges join only {names}. A round trip needs at least three nodes."
        for node in nodes:
            before = {tail for tail, head in pairs if head == node}
            after = {head for tail, head in pairs if tail == node}
            if len(before | after) < 2 or (self.directed and not (before and after)):
                return (
                    f"no round trip can pass through '{graph.labels[node]}', which needs an eligible edge from one "
                    "node and another to a second node. Check its spelling, or add the missing edges."
                )
        try:
            self.solve(graph.changed(costs=np.zeros(graph.offsets[1])))
        except NoOptimumError:
            return (
                "no round trip of eligible edges visits every node exactly once. Where a trip may pass through "
                "a node again, add an edge for the whole way past it."
            )
        return None

    def model(self, scenarios: Parameters) -> PyomoModel:
        """Build the MILP of Gavish and Graves.

        The first node sends a unit of flow to each other node, along the chosen edges.
        """
        import pyomo.environ as pyo

        graph = scenarios.take([0])
        edges, usable = range(graph.offsets[1]), _usable(graph)
        nodes = np.union1d(graph["tails"], graph["heads"]).tolist()
        others = len(nodes) - 1
        leaving, entering = defaultdict(list), defaultdict(list)
        model = pyo.ConcreteModel()
        model.decision = pyo.Var(edges, within=pyo.Binary, bounds=lambda _, edge: (0, int(usable[edge])))
        model.flow = pyo.Var(edges, bounds=(0 if self.directed else -others, others))
        model.rules = pyo.ConstraintList()
        for edge in edges:
            leaving[graph["tails"][edge]].append(edge)
            entering[graph["heads"][edge]].append(edge)
            model.rules.add(model.flow[edge] <= others * model.decision[edge])
            if not self.directed:
                model.rules.add(-model.flow[edge] <= others * model.decision[edge])
        for node in nodes:
            out, into = leaving[node], entering[node]
            for side, degree in ((out, 1), (into, 1)) if self.directed else ((out + into, 2),):
                model.rules.add(pyo.quicksum(model.decision[edge] for edge in side) == degree)
            if node != nodes[0]:
                model.rules.add(sum(model.flow[e] for e in into) - sum(model.flow[e] for e in out) == 1)
        return self.with_objective(model)

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {"costs": scenarios.mean("costs")}

    def structure(self, scenarios: Parameters) -> Hashable:
        graph = scenarios.take([0])
        return eligibility(graph).tobytes(), graph["tails"].tobytes(), graph["heads"].tobytes()


def _usable(graph: Parameters) -> Bools:
    """Mark the edges that a trip may use: the eligible ones, except from a node to itself."""
    return (eligibility(graph) > 0) & (graph["tails"] != graph["heads"])


def _pairs(graph: Parameters) -> set[tuple[int, int]]:
    usable = _usable(graph)
    return set(zip(graph["tails"][usable].tolist(), graph["heads"][usable].tolist(), strict=True))


def _different_graphs(graphs: Parameters) -> Iterator[int]:
    """Yield the index of the first instance, and of each one whose graph differs from that of the one before."""
    instance, edges = 0, (graphs["tails"], graphs["heads"], eligibility(graphs), graphs.offsets)
    while instance < len(graphs):
        yield instance
        instance = next_different_graph(instance, *edges)


def _listed_both_ways(graph: Parameters) -> list[Notice]:
    pairs = _pairs(graph)
    if not (twice := sorted(pair for pair in pairs if pair[::-1] in pairs)):
        return []
    tail, head = (graph.labels[node] for node in twice[0])
    message = (
        f"There is an edge from '{tail}' to '{head}' and another back. Each can be used in either direction, so a "
        "trip takes the cheaper one. If an edge's cost holds for one direction only, make the edges one-way ("
    )
    return [Notice("both_ways", message, Key("directed", True), ").")]
