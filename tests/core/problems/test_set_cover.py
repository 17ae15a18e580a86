from itertools import product

import numpy as np
import pytest

from core.problems.batch import Decisions
from core.problems.set_cover import SetCover
from core.problems.template import Setup
from core.tables import Files
from dflboard.testing.templates import the_kernel_equals_the_model
from tests.core.problems.cases import batch
from tests.core.problems.cases.set_cover import cases, cover
from tests.refusals import refused

SETS = "Set,Cost,Nails,bolts\nbox,3,1,1\nbag,2,,2\n"


def from_text(text, **keys):
    setup = Setup(items=("bolts", "nails"), files=Files(contents={"sets.csv": text.encode()}))
    return SetCover(sets="sets.csv", **keys).build(setup)


@pytest.mark.parametrize("seed", range(20))
def test_purchases_equal_brute_force_for_one_scenario_and_for_many(seed):
    rng = np.random.default_rng(seed)
    coverage = (np.eye(3, 4) + rng.integers(0, 2, (3, 4))) * (1 if seed % 2 else rng.uniform(1, 1.5, (3, 4)))
    costs, demands = rng.integers(2, 6, 4), rng.integers(0, 11, (6, 3)) / 2
    case = cover(coverage, costs, demands, penalty=1 + seed % 3)
    problem, purchases = case.build(), np.array(list(product(range(6), repeat=4)))
    prices = (1 + seed % 3) * np.array([costs[row > 0].max() for row in coverage])
    totals = purchases @ costs + np.maximum(demands[:, None] - purchases @ coverage.T, 0) @ prices
    assert problem.outcome(problem.solve(case.parameters), case.parameters).objective == pytest.approx(
        totals.min(axis=1)
    )
    shared = problem.solve_scenarios(case.parameters).take([0] * 6)
    assert problem.outcome(shared, case.parameters).objective.mean() == pytest.approx(
        totals.mean(axis=0).min()
    )


def test_products_are_matched_by_name_and_a_shortage_costs_a_multiple_of_the_dearest_set():
    problem, truth = from_text(SETS), batch([2, 2], demands=[5, 1, 3, 0])
    outcome = problem.outcome(Decisions.optimal(np.array([0.0, 2, 0, 2]), truth.offsets), truth)
    assert problem.variables() == ("box", "bag")
    assert outcome.objective.tolist() == [4 + 15 + 15, 4]
    assert outcome.corrected.tolist() == [True, False]


def test_predictions_are_rounded_up_only_where_all_coverage_is_whole():
    predicted = batch([2, 2], demands=[1.2, -3, 2 + 1e-12, 0])
    assert from_text(SETS).admit(predicted)["demands"].tolist() == [2, 0, 2, 0]
    assert from_text(SETS + "tin,1,0.5,0\n").admit(predicted)["demands"][:2].tolist() == [1.2, 0]


def test_side_constraints_come_from_the_table_of_sets():
    text = "set,cost,bolts,nails,ok,min,max,from\n"
    text += "a,1,1,0,0,,,x\nb,2,1,0,1,,2,y\nc,3,1,0,1,,,Y\nd,4,1,0,1,,,x\ne,9,0,1,1,1,,x\n"
    problem = from_text(text, eligible="ok", least="min", most="max", groups="from", group_limits={"y": 3})
    assert problem.solve(batch([2], demands=[7, 0])).values.tolist() == [0, 2, 1, 4, 1]


def test_a_search_past_the_work_limit_goes_to_highs():
    # Every set covers an even amount at the same price, so no bound shows that an odd demand cannot be met exactly.
    sizes = 2.0 * np.arange(20, 32)
    case = cover(np.array([sizes]), sizes, [[1001]])
    problem = case.build()
    assert problem.outcome(problem.solve(case.parameters), case.parameters).objective.tolist() == [1002]


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        (SETS.replace("Nails", "nail"), refused("missing_column", "mean 'nail'")),
        (SETS.replace("bag,2", "bag,"), refused("bad_value", "blank", row=3, column="cost")),
        (SETS.replace("3,1,1", "3,-1,1"), refused("bad_value", "negative", row=2, column="Nails")),
        (SETS.replace("bag", "box"), refused("bad_value", "same name")),
        (SETS.replace("3,1,1", "3,0,1"), refused("missing_option", "'nails'")),
    ],
)
def test_a_faulty_table_of_sets_is_refused(text, refusal):
    with refusal:
        from_text(text)


def test_a_column_that_matches_no_product_gets_a_warning():
    (notice,) = from_text("set,cost,nails,bolts,nuts\nbox,3,1,1,1\n").check(batch([2], demands=1), ["a"])
    assert "'nuts'" in notice.message


@pytest.mark.parametrize("seed", [6, 8])
def test_a_shortage_that_costs_billions_of_sets_does_not_hide_the_sets_costs_from_highs(seed):
    _, _, in_billions, _ = cases(np.random.default_rng(seed))
    the_kernel_equals_the_model(in_billions)
