"""Limits per group on lists of any length, and under any spelling."""

import numpy as np
import pandas as pd
import pytest

from tests.core.studies import decided, prepared, run
from tests.refusals import refused

LIMITS = {"groups": "area", "group_limits": {"north": 4}}
PROBLEMS = [
    {"template": "outreach", "benefits": "gain", "budget": 20},
    {"template": "top_k", "benefits": "gain", "k": 20},
    {"template": "knapsack", "values": "gain", "weights": 1, "capacity": 20},
]


def people(count, north="north"):
    """Those in the north gain most, so their limit binds."""
    x, is_north = np.random.default_rng(count).uniform(1, 2, count), np.arange(count) % 2 == 0
    x += is_north
    return pd.DataFrame({"area": np.where(is_north, north, "south"), "x": x, "gain": x})


def study(problem=PROBLEMS[0], limits=LIMITS, **data):
    data = {"cohort_size": 100, "inputs": ["x"]} | data
    ready = prepared(problem | limits, features=people(730), data=data)
    return ready, run(ready)


def calls(trained, rows, **options):
    return decided(*trained, rows, **options).table["decision"].groupby(rows["area"]).sum().to_dict()


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["template"])
def test_the_limits_grow_with_the_list_as_the_budget_does(problem):
    trained = study(problem)
    assert calls(trained, people(1000)) == {"north": 40, "south": 160}
    assert calls(trained, people(50)) == {"north": 2, "south": 8}
    assert calls(trained, people(1000), changes={"group_limits": {"north": 7}}) == {"north": 7, "south": 193}


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["template"])
def test_each_list_of_a_study_has_the_limit_for_its_length(problem):
    ready, _ = study(problem, population=50)
    for task in ready.tasks():
        truth = task.truth
        for chosen in (task.optimum, task.problem.solve_with_highs(truth)):
            north = chosen.values * (truth["groups"] == truth.labels.index("north"))
            expected = np.floor(4 * truth.sizes / 50 + 0.5)
            assert np.add.reduceat(north, truth.offsets[:-1]) == pytest.approx(expected)


def test_a_misspelt_limit_is_refused():
    with refused("unknown_name", "'nort'", "mean 'north'", at=("problem", "group_limits")):
        study(limits={"groups": "area", "group_limits": {"nort": 4}})


def test_new_rows_cannot_escape_a_limit_by_their_spelling():
    trained = study()
    assert calls(trained, people(100, "North.")) == {"North.": 4, "south": 16}
    partly = people(100).assign(area=lambda rows: rows["area"].mask(rows.index == 0, "nort"))
    for rows in (people(100, "N"), people(100, ""), partly):
        with refused("mismatch", "'north'"):
            calls(trained, rows)


def test_new_rows_may_lack_a_limited_group_or_add_another():
    trained = study()
    assert calls(trained, people(100, "south")) == {"south": 20}
    assert calls(trained, people(100).replace("south", "west")) == {"north": 4, "west": 16}
