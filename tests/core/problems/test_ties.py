"""Of several equally good decisions, a template picks the one that it always has, so stored runs decide as before.

ties.json has what release bbd868e returned for `decisions(template, seed)`, for the seeds from 0 up.
Never regenerate it with later code. The instances come from `RandomState`, whose numbers NumPy keeps the same.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from core.problems.batch import Decisions
from core.problems.custom import Custom
from core.problems.newsvendor import Newsvendor
from core.problems.template import Setup
from core.tables import Files
from tests.core.problems.cases import LABELS, Case, batch
from tests.core.problems.cases.set_cover import cover

INSTANCES = 4


def set_cover(rng, seed):
    """Equal or small whole costs, with and without a limit on a group."""
    coverage = (rng.rand(6, 12) < 0.4) * rng.randint(1, 2 + seed % 2, (6, 12)) + np.eye(6, 12)
    costs, demands = rng.randint(1, 2 + seed % 3, 12), rng.randint(0, 8, (INSTANCES, 6))
    limited = {"groups": "supplier", "group_limits": {"a": 3}} if seed % 4 == 3 else {}
    return cover(coverage, costs, demands, {"supplier": ["a", "b"] * 6}, **limited)


def newsvendor(rng, seed):
    """A capacity and two group limits that bind, for orders without packs, in packs, and of both kinds."""
    known = {
        "underage": rng.choice([2.0, 4.0], 9),
        "overage": np.ones(9),
        "sizes": rng.choice([1.0, 2.0], 9),
        "step": rng.choice([[0.0], [1.0, 2.0], [0.0, 2.0]][seed % 3], 9),
        "groups": np.arange(9) % 3,
    }
    template = Newsvendor(capacity="capacity", group_limits={"north": 5, "south": 7}, **{n: n for n in known})
    per_item = {name: np.tile(values, INSTANCES) for name, values in known.items()}
    demands, capacity = 1.0 * rng.randint(2, 10, 9 * INSTANCES), rng.randint(15, 35)
    return Case(template, batch([9] * INSTANCES, LABELS, {"capacity": capacity}, demands=demands, **per_item))


def custom(rng, seed):
    """Small whole profits and weights, in an LP and in a MILP."""
    names = tuple("abcdefgh")
    rows = [" + ".join(f"{rng.randint(1, 4)} {name}" for name in names) for _ in range(4)]
    lines = ["max", " + ".join(names), "st", *(f"{row} <= {rng.randint(10, 20)}" for row in rows)]
    lines += [
        "bounds",
        *(f"{name} <= 3" for name in names),
        *(["general", *names] if seed % 3 else []),
        "end",
    ]
    files = Files(contents={"model.lp": "\n".join(lines).encode()})
    parameters = batch([8] * INSTANCES, objective=rng.randint(1, 3, 8 * INSTANCES))
    setup = Setup(names, {"objective": names, "rhs": ()}, files=files)
    return Case(Custom(model="model.lp", objective=names), parameters, setup)


TEMPLATES = {"set_cover": set_cover, "newsvendor": newsvendor, "custom": custom}


def decisions(template, seed):
    """The decision for each instance and then, where the template has a kernel for it, for all as scenarios."""
    case = TEMPLATES[template](np.random.RandomState(seed), seed)
    problem = case.build()
    found = problem.solve(case.parameters).values.reshape(INSTANCES, -1)
    if template == "custom":
        return found
    return np.vstack([found, problem.solve_scenarios(case.parameters).values])


@pytest.mark.parametrize("template", TEMPLATES)
def test_ties_are_broken_as_in_the_first_release(template):
    released = json.loads(Path(__file__).with_name("ties.json").read_text())[template]
    for seed, expected in enumerate(released):
        if template == "newsvendor" and seed % 3:
            continue  # whole packs that tie share a limit now: see the next test
        assert decisions(template, seed) == pytest.approx(np.array(expected), abs=1e-9), f"seed {seed}"


def test_orders_in_packs_cost_what_those_of_the_first_release_did():
    for seed, expected in enumerate(
        json.loads(Path(__file__).with_name("ties.json").read_text())["newsvendor"]
    ):
        case = newsvendor(np.random.RandomState(seed), seed)
        problem, truth = case.build(), case.parameters
        then = Decisions.optimal(np.ravel(expected[:INSTANCES]), truth.offsets)
        costs = problem.outcome(problem.solve(truth), truth).objective
        assert costs == pytest.approx(problem.outcome(then, truth).objective)
