"""Cones and adjacent vertices, against enumeration and SciPy."""

from importlib import import_module
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from core.examples import pyepo
from core.problems.geometry.adjacency import edges, steps_to_adjacent
from core.problems.geometry.cone import Cone
from core.problems.geometry.relaxation import Relaxation
from core.problems.geometry.uncertain_rows import UncertainRows
from core.problems.registry import TEMPLATES
from tests.core.methods.small_studies import tasks


def first_of(tables, files):
    """The first training instance's relaxation, and that instance as a task."""
    one = tasks(tables, **{name.removesuffix(".csv"): file for name, file in files.items()})[0].take(
        np.array([0])
    )
    return Relaxation.of(one.problem, one.truth, one.instances.unknowns[0].name), one


def as_set(points):
    return {tuple(point) for point in np.round(points, 7) + 0.0}


@pytest.mark.parametrize("seed", range(5))
def test_a_projection_is_that_of_non_negative_least_squares(seed):
    rng = np.random.default_rng(seed)
    normals, vector = rng.normal(size=(7, 9)), rng.normal(size=9)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    both_ways = np.vstack([normals, -normals[5:]]).T
    expected = both_ways @ nnls(both_ways, vector)[0]
    assert Cone.of(normals[:5], normals[5:]).project(vector) == pytest.approx(expected, abs=1e-4)


def test_a_pyramids_top_has_four_edges_though_a_basis_has_three():
    faces = np.array([[1.0, 0, 1], [-1, 0, 1], [0, 1, 1], [0, -1, 1]])
    found = edges(faces, np.empty((0, 3)), 20, np.random.default_rng(0))
    assert as_set(found * np.sqrt(3)) == {(x, y, -1) for x in (1, -1) for y in (1, -1)}


@pytest.mark.parametrize("seed", range(3))
def test_the_paths_next_to_a_path_are_those_that_leave_it_once(seed):
    relaxation, one = first_of(pyepo.grid_tables(side=4), pyepo.grid(20, side=4, seed=seed))
    pairs = [tuple(map(int, name.split(" to "))) for name in pyepo.grid(1, side=4)["items.csv"]["edge"]]
    walks = [
        np.cumsum([0, *(4 if step in south else 1 for step in range(6))])
        for south in combinations(range(6), 3)
    ]
    paths = np.array([[pair in set(pairwise(walk)) for pair in pairs] for walk in walks], float)
    z = relaxation.optimum()
    own = walks[np.abs(paths - z).sum(axis=1).argmin()]
    leaves_once = [(np.diff((walk != own).astype(int)) == 1).sum() == 1 for walk in walks]

    assert z == pytest.approx(one.optimum.values)
    assert as_set(z + steps_to_adjacent(relaxation, z, 500, np.random.default_rng(0))) == as_set(
        paths[leaves_once]
    )


def test_a_knapsacks_relaxation_is_filled_by_value_per_weight_and_its_neighbours_are_worse_vertices():
    relaxation, one = first_of(pyepo.knapsack_tables(), pyepo.knapsack(20, size=8))
    values, weights = one.targets[0], one.truth["weights"]
    z = relaxation.optimum()
    adjacent = z + steps_to_adjacent(relaxation, z, 0, np.random.default_rng(0))

    assert values @ z == pytest.approx(-linprog(-values, [weights], [20], bounds=(0, 1)).fun)
    assert len(as_set(adjacent)) == 8
    assert (adjacent @ values < values @ z).all()
    assert (np.abs(adjacent - 0.5) <= 0.5 + 1e-9).all()
    assert (adjacent @ weights <= 20 + 1e-9).all()
    fractions = (np.abs(adjacent - adjacent.round()) > 1e-9).sum(axis=1)
    assert (fractions <= np.isclose(adjacent @ weights, 20)).all()  # only a full knapsack has a split item


def test_a_tours_relaxation_keeps_two_edges_at_each_node_and_no_flows():
    relaxation, _ = first_of(pyepo.tour_tables(), pyepo.tour(20, nodes=5))
    assert relaxation.rows.shape == (5 + 10, 10)
    assert relaxation.optimum().sum() == pytest.approx(5)


def cases_where(template, trait):
    every = import_module(f"tests.core.problems.cases.{template}").cases(np.random.default_rng(0))
    return [case for case in every if getattr(case.template, trait)]


BUILT_IN = [
    name
    for name, place in TEMPLATES.places.items()
    if place.startswith("core.") and not TEMPLATES[name].carries_over
]


@pytest.mark.parametrize("template", [name for name in BUILT_IN if cases_where(name, "linear")])
def test_every_relaxation_bounds_the_optimum_and_holds_the_truth_in_its_cone(template):
    for case in cases_where(template, "linear"):
        problem, (name,), one = case.build(), case.template.predict, case.parameters.take([0])
        relaxation = Relaxation.of(problem, one, name)
        gains, z = relaxation.known + relaxation.slopes @ one[name].ravel(), relaxation.optimum()
        best = problem.outcome(problem.solve(one), one).objective[0] * (1 if problem.maximise else -1)
        size = np.abs(gains).max()

        assert gains @ z - relaxation.program.constant >= best - 1e-6 * size
        assert Cone.of(*relaxation.normals(z)).project(gains) == pytest.approx(gains, abs=1e-3 * size)
        assert (steps_to_adjacent(relaxation, z, 10, np.random.default_rng(0)) @ gains <= 1e-6 * size).all()


def test_an_offers_benefit_belongs_to_the_variable_that_gives_that_offer():
    case = cases_where("offers", "linear")[0]
    one = case.parameters.take([0])
    slopes, count = Relaxation.of(case.build(), one, "benefits").slopes.toarray(), one["benefits"].size
    np.testing.assert_allclose(slopes, np.eye(len(slopes), count))


@pytest.mark.parametrize("template", [name for name in BUILT_IN if cases_where(name, "corrects")])
def test_an_uncertain_row_is_broken_exactly_where_a_decision_is_corrected(template):
    seen = set()
    for case in cases_where(template, "corrects"):
        problem, predicted = case.build(), case.template.predict
        for instance, factor in product(range(min(len(case.parameters), 3)), (0.5, 1, 2)):
            true = case.parameters.take([instance])
            decisions = problem.solve(
                problem.admit(true.changed(**{predicted[-1]: factor * true[predicted[-1]]}))
            )
            rows = UncertainRows.of(problem.highs.compiled(true), predicted)
            numbers = rows.vector({**problem.coefficients(true), **true.per_item, **true.per_instance})
            broken = (rows.excess(decisions.values, numbers) > 1e-7 * rows.greatest(np.abs(numbers))).any()
            assert broken == problem.outcome(decisions, true).corrected[0]
            seen.add(broken)
    assert seen == {True, False}
