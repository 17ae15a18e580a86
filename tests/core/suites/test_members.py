"""Which studies a suite stands for, and which suites are refused."""

import numpy as np
import pytest

from core.examples.registry import EXAMPLES
from core.examples.settings import Simulation
from core.suites import standard
from core.suites.members import members
from core.suites.schema import load_study_or_suite, parse_suite
from core.tables import Files
from tests.refusals import refused

SMALL = {"train": 20, "test": 10}


def studies_of(*problems, methods=("pfl",)):
    return members(parse_suite({"methods": methods, "problems": problems}), Files())


def test_every_combination_and_draw_has_its_own_data_and_keeps_it_when_the_suite_grows():
    def inputs(degrees, draws):
        found = studies_of({"example": "grid", "set": SMALL, "vary": {"degree": degrees}, "draws": draws})
        return [one.files().read("features.csv") for one in found]

    more = inputs([1, 2, 6], 3)
    assert len(set(more)) == 9
    assert inputs([6], 2) == more[6:8]


@pytest.mark.parametrize(
    "name", ["grid", "pyepo-knapsack", "tour", "knapsack", "set-cover", "cubic", "advertising"]
)
def test_train_and_test_are_the_sizes_of_the_parts(name):
    (member,) = studies_of({"example": name, "set": {"train": 37, "test": 23}})
    sizes = member.prepared().summary.instances
    assert (sizes.train, sizes.test) == (37, 23)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in EXAMPLES if issubclass(EXAMPLES[name].settings, Simulation)]
)
def test_the_default_settings_give_the_example_itself_and_another_seed_other_data(name):
    def data(**settings):
        return EXAMPLES[name].with_settings(settings).files() | {"study.toml": b""}

    assert data() == data(seed=0) != data(seed=1)


def test_at_degree_one_without_noise_the_costs_are_linear_in_the_inputs():
    files = EXAMPLES["grid"].with_settings({"degree": 1, "noise": 0, **SMALL}).data()
    inputs = files["features.csv"].assign(constant=1)
    assert np.linalg.lstsq(inputs, files["targets.csv"])[1].max() < 1e-9


def test_a_key_of_the_problem_is_varied_on_the_same_data_in_place_of_its_sweep():
    found = studies_of({"example": "knapsack", "vary": {"penalty": [2, 3]}})
    assert [(one.study.problem.penalty, one.study.sweep) for one in found] == [(2, {}), (3, {})]
    assert found[0].origin.sample == found[1].origin.sample


def test_a_method_that_does_not_fit_leaves_a_gap_with_the_reason():
    grid, orders = studies_of({"example": "grid"}, {"example": "restaurant"}, methods=["pfl", "spo+"])
    assert (grid.runs, orders.runs, grid.origin.gaps) == (2, 1, {})
    assert "linear" in orders.origin.gaps["spo+"]


@pytest.mark.parametrize(
    ("problem", "refusal"),
    [
        (
            {"example": "grid", "vary": {"degre": [1]}},
            refused("unknown_name", "Problem 1", "Did you mean 'degree'"),
        ),
        ({"example": "grid", "vary": {"degree": [0]}}, refused("bad_option", "degree: ", "at least 1")),
        ({"example": "grid", "vary": {"degree": [1, 1]}}, refused("bad_option", "different values")),
        ({"example": "grid", "set": {"seed": "x"}}, refused("bad_option", "seed: ", "whole number")),
        ({"example": "gird"}, refused("unknown_name", "'grid'")),
        ({"draws": 2}, refused("missing_option", "either")),
        ({"example": "restaurant", "draws": 2}, refused("not_applicable", "cannot be drawn anew")),
        ({"example": "grid", "draws": 10**9}, refused("past_limit", "5,000 queued runs")),
        ({"study": "/etc/study.toml"}, refused("bad_option", "id of a stored study")),
    ],
)
def test_a_faulty_problem_is_refused(problem, refusal):
    with refusal:
        studies_of(problem)


def test_twins_and_problems_with_no_method_in_common_are_refused():
    with refused("conflicting_options", "both 'grid'"):
        studies_of({"example": "grid"}, {"example": "grid"})
    with refused("mismatch", "no method in common"):
        studies_of({"example": "grid"}, {"example": "restaurant"}, methods=["spo+", "quantile"])


def test_a_fault_in_the_file_names_the_file_and_the_problem(tmp_path):
    (tmp_path / "suite.toml").write_text(
        'methods = ["pfl"]\n[[problems]]\nexample = "grid"\n[[problems]]\ndraw = 5'
    )
    with refused("unknown_name", "suite.toml: problem 2: unknown key 'draw'"):
        load_study_or_suite(tmp_path / "suite.toml")


def test_the_shipped_results_are_those_of_the_standard_suite_as_it_now_is():
    expected = {
        (one.origin.problem, one.origin.sample, label)
        for one in members(standard.standard_suite(), Files())
        for label in (*one.origin.gaps, *(method.label for method in one.study.methods))
    }
    assert {(one.problem, one.sample, one.label) for one in standard.shipped()} == expected
    assert {one.state for one in standard.shipped()} == {"done", "not applicable"}
