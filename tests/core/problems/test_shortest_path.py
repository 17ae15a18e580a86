import numpy as np
import pytest

from core.problems.shortest_path.problem import ShortestPathProblem
from tests.core.problems.cases import batch
from tests.core.problems.cases.shortest_path import networks
from tests.refusals import refused

NAMES = ("home", "mill", "port", "prot")


def roads(edges, source="home", sink="port"):
    tails, heads, costs = zip(*edges, strict=True)
    ends = {"source": np.array([NAMES.index(source)]), "sink": np.array([NAMES.index(sink)])}
    tails, heads = (np.array([NAMES.index(node) for node in nodes]) for nodes in (tails, heads))
    return batch([len(edges)], NAMES, ends, costs=np.array(costs, dtype=float), tails=tails, heads=heads)


def simple_paths(graph, node, visited=()):
    if node == graph["sink"][0]:
        yield ()
        return
    for edge in np.flatnonzero((graph["tails"] == node) & (graph["eligible"] == 1)):
        if graph["heads"][edge] not in (*visited, node):
            yield from ((edge, *rest) for rest in simple_paths(graph, graph["heads"][edge], (*visited, node)))


@pytest.mark.parametrize("cyclic", [False, True])
def test_the_decision_is_the_cheapest_of_all_simple_paths(cyclic):
    truth = networks(np.random.default_rng(0), 100, cyclic, restricted=True)
    decisions = ShortestPathProblem().solve(truth)
    for instance in range(len(truth)):
        graph = truth.take([instance])
        costs = {
            frozenset(path): graph["costs"][list(path)].sum()
            for path in simple_paths(graph, graph["source"][0])
        }
        used = frozenset(np.flatnonzero(decisions.take([instance]).values))
        assert costs[used] == pytest.approx(min(costs.values()))


def test_predictions_are_clipped_only_where_there_is_a_cycle():
    two = roads([("home", "mill", -1), ("mill", "port", -2), ("home", "port", -3)]).repeat(2)
    two["tails"][-1], two["heads"][-1] = NAMES.index("port"), NAMES.index("home")
    assert ShortestPathProblem().admit(two)["costs"].tolist() == [-1, -2, -3, 0, 0, 0]


@pytest.mark.parametrize("cyclic", [False, True])
def test_negative_predictions_give_the_same_routes_whether_or_not_they_are_admitted_first(cyclic):
    rng, problem = np.random.default_rng(0), ShortestPathProblem()
    truth = networks(rng, 100, cyclic, restricted=True)
    predicted = truth.changed(costs=rng.normal(size=len(truth["costs"])))
    routes = (problem.solve(prepare(predicted)).values for prepare in (problem.solvable, problem.admit))
    np.testing.assert_array_equal(*routes)


def test_a_closed_road_makes_no_cycle():
    graph = roads([("home", "port", -1), ("port", "home", 1)])
    graph.per_item["eligible"] = np.array([1.0, 0.0])
    assert ShortestPathProblem().check(graph, ["Monday"]) == []


@pytest.mark.parametrize(
    ("graph", "refusal"),
    [
        (
            roads([("home", "mill", 1), ("port", "mill", 1)]),
            refused("no_optimum", "'Monday'", "'home' to 'port'"),
        ),
        (
            roads([("home", "port", 1)], sink="prot"),
            refused("no_optimum", "'Monday'", "'prot'", "mean 'port'"),
        ),
        (roads([("home", "port", 1)], source="port"), refused("no_optimum", "'Monday'", "'port'")),
        (
            roads([("home", "port", 2), ("port", "home", -1)]),
            refused("bad_value", "'Monday'", "'port'", "'home'", "-1"),
        ),
    ],
)
def test_an_instance_without_a_cheapest_path_is_refused_by_name(graph, refusal):
    with refusal:
        ShortestPathProblem().check(graph, ["Monday"])


def test_a_node_of_an_earlier_graph_is_not_taken_for_one_of_this_graph():
    two = roads([("home", "port", 1)]).repeat(2)
    two["heads"][-1] = NAMES.index("mill")
    with refused("no_optimum", "'Tuesday'", "'port'"):
        ShortestPathProblem().check(two, ["Monday", "Tuesday"])
