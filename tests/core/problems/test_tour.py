from functools import cache
from itertools import combinations, permutations

import numpy as np
import pytest

from core.problems.solvers.optimality import NoOptimumError
from core.problems.tour import Tour
from core.problems.tour import problem as tour
from core.problems.tour.problem import TourProblem
from tests.core.problems.brute_force import each
from tests.core.problems.cases import batch
from tests.core.problems.cases.tour import networks
from tests.refusals import refused

either_way = pytest.mark.parametrize("directed", [False, True])


@cache
def orders(nodes):
    return np.array([(0, *rest) for rest in permutations(range(1, nodes))])


def least_cost(graph, directed, usable):
    """Of every order of the nodes, on the usable edges. It is inf if none is a round trip."""
    nodes = len(graph.labels)
    matrix = np.full((nodes, nodes), np.inf)
    np.minimum.at(matrix, (graph["tails"][usable], graph["heads"][usable]), graph["costs"][usable])
    matrix = matrix if directed else np.minimum(matrix, matrix.T)
    return matrix[orders(nodes), np.roll(orders(nodes), -1, axis=1)].sum(axis=1).min()


def costs(problem, decisions, graphs):
    return problem.outcome(decisions, graphs).objective


def roads(edges):
    names = sorted(set("".join(edges)))
    tails, heads = (np.array([names.index(edge[end]) for edge in edges]) for end in (0, 1))
    return batch([len(edges)], names, costs=1.0, tails=tails, heads=heads)


@either_way
@pytest.mark.parametrize("nodes", range(3, 10))
def test_the_decision_is_the_cheapest_of_all_orders(nodes, directed):
    rng = np.random.default_rng(nodes)
    for density in (0.2, 0.4, 0.7, 1, 1):
        for graph in each(networks(rng, nodes, directed, density)):
            used = TourProblem(directed).solve(graph).values == 1
            assert used.sum() == nodes
            assert graph["eligible"][used].all()
            expected = least_cost(graph, directed, graph["eligible"] == 1)
            assert least_cost(graph, directed, used) == pytest.approx(expected, rel=1e-9, abs=0)


@either_way
def test_a_trip_is_found_exactly_where_there_is_one(directed):
    rng, found = np.random.default_rng(0), []
    for graph in (graph for _ in range(40) for graph in each(networks(rng, 7, directed, 0.6))):
        graph["eligible"][:] = rng.random(graph.offsets[1]) < 0.7
        found.append(least_cost(graph, directed, graph["eligible"] == 1) < np.inf)
        if found[-1]:
            assert TourProblem(directed).solve(graph).values.sum() == 7
        else:
            with pytest.raises(NoOptimumError):
                TourProblem(directed).solve(graph)
    assert 0.2 < np.mean(found) < 0.8


@either_way
@pytest.mark.parametrize(
    "nodes", [11, *(pytest.param(nodes, marks=pytest.mark.slow) for nodes in (15, 20, 25))]
)
def test_larger_graphs_agree_with_the_model(nodes, directed):
    problem, graphs = TourProblem(directed), networks(np.random.default_rng(0), nodes, directed)
    expected = costs(problem, problem.solve_with_highs(graphs), graphs)
    assert costs(problem, problem.solve(graphs), graphs) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("decimals", [0, 2])
def test_a_saving_in_the_last_decimal_counts_beside_a_prohibitive_edge(decimals):
    rng, problem, graph = (
        np.random.default_rng(0),
        TourProblem(False),
        roads(list(map("".join, combinations("abcdefgh", 2)))),
    )
    for _ in range(100):
        graph["costs"][:] = np.where(
            rng.random(28) < 0.1, 1e9, 1_000 + rng.integers(20, size=28) / 10**decimals
        )
        expected = least_cost(graph, False, slice(None))
        assert costs(problem, problem.solve(graph), graph) == pytest.approx([expected], rel=1e-10)


def test_a_search_that_is_cut_short_is_finished_by_highs(monkeypatch):
    problem, graphs = TourProblem(True), networks(np.random.default_rng(0), 6, True)
    expected = costs(problem, problem.solve(graphs), graphs)
    monkeypatch.setattr(tour, "MOST_BRANCHES", 0)
    assert costs(problem, problem.solve(graphs), graphs) == pytest.approx(expected, rel=1e-9, abs=0)


PETERSEN = "ab bc cd de ea af bg ch di ej fh hj jg gi if"


@pytest.mark.parametrize(
    ("edges", "directed", "refusal"),
    [
        ("ab ba", True, refused("no_optimum", "'Monday'", "'a'", "'b'", "three nodes")),
        ("ab bc ca cd dd", False, refused("no_optimum", "'Monday'", "'d'")),
        ("ab bc ac", True, refused("no_optimum", "'Monday'", "'a'")),
        ("ab bc ca de ef fd", False, refused("no_optimum", "'Monday'", "eligible")),
        ("ab bc ca cd de ec", True, refused("no_optimum", "'Monday'", "eligible")),
        (PETERSEN, False, refused("no_optimum", "'Monday'", "eligible")),
    ],
)
def test_a_network_without_a_round_trip_is_refused_by_name(edges, directed, refusal):
    with refusal:
        TourProblem(directed).check(roads(edges.split()), ["Monday"])


def test_the_day_on_which_a_closed_road_leaves_no_trip_is_named():
    days = roads(["ab", "bc", "ca"]).repeat(3)
    days.per_item["eligible"] = np.r_[np.ones(8), 0]
    with refused("no_optimum", "'Wednesday'"):
        TourProblem(False).check(days, ["Monday", "Tuesday", "Wednesday"])


def test_too_many_nodes_are_refused():
    ring = roads([chr(100 + node) + chr(100 + (node + 1) % 61) for node in range(61)])
    with refused("past_limit", "'Monday'", "61 nodes", "DFLBOARD_MAX_TOUR_NODES"):
        TourProblem(False).check(ring, ["Monday"])


def test_edges_in_both_directions_are_questioned_unless_they_are_one_way():
    table = roads(["ab", "ba", "bc", "ca", "aa"])
    assert [notice.code for notice in TourProblem(False).check(table, ["Monday"])] == ["both_ways"]
    assert TourProblem(True).check(table, ["Monday"]) == []
    assert TourProblem(False).check(roads(["ab", "bc", "ca", "aa"]), ["Monday"]) == []


def with_costs(edges, costs):
    return lambda: roads(edges.split()).changed(costs=np.array(costs, dtype=float))


def test_a_way_back_at_another_cost_makes_the_edges_one_way():
    template = Tour(tails="from", heads="to")
    assert template.resolved(with_costs("ab ba bc cb ca ac", [1, 2, 3, 3, 4, 4])).directed is True
    assert template.resolved(with_costs("ab ba bc cb ca ac", [1, 1, 3, 3, 4, 4])).directed is False
    assert template.resolved(with_costs("ab bc ca", [1, 2, 3])).directed is False
    with refused("ambiguous", "'a'", "'b'"):
        template.resolved(with_costs("ab ba bc ca", [1, 2, 3, 4]))
    assert (
        template.changed({"directed": False}).resolved(with_costs("ab ba bc ca", [1, 2, 3, 4])).directed
        is False
    )
