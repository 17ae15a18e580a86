"""What every paper must do, and the arithmetic of a cell."""

import pytest

from core.papers.paper import Cell, Record
from core.papers.registry import PAPERS

every_paper = pytest.mark.parametrize("name", PAPERS)


@every_paper
def test_its_studies_are_valid_and_have_names_of_their_own(name):
    experiments = [*PAPERS[name].experiments(True), *PAPERS[name].experiments(False)]
    assert len({experiment.study().name for experiment in experiments}) == len(experiments)


@every_paper
def test_a_quick_run_covers_every_problem_in_less_time(name):
    quick, full = map(PAPERS[name].experiments, (True, False))
    assert {one.problem for one in quick} == {one.problem for one in full}
    assert sum(one.seconds for one in quick) < sum(one.seconds for one in full)


@every_paper
def test_its_data_is_the_same_every_time(name):
    for experiment in {one.problem: one for one in PAPERS[name].experiments(True)}.values():
        files = experiment.files()
        assert files == experiment.files()
        assert set(experiment.study().files()) <= set(files)


@every_paper
def test_before_any_run_it_has_every_table_and_claims_nothing(name):
    paper = PAPERS[name]
    cells = paper.cells([])
    assert {cell.table for cell in cells} == {table.name for table in paper.tables}
    assert {cell.value for cell in cells} == {None}
    assert paper.findings(cells) == []


def test_a_cell_is_the_mean_and_sample_deviation_of_its_own_records():
    def record(regret, label="sfge", penalty=5, scenarios=None, unproven=0):
        metrics = {"regret": regret, "unproven": unproven}
        return Record("knapsack", "study", label, 0, {"penalty": penalty}, scenarios, metrics)

    own = [record(1), record(3, unproven=2), record(5), record(None)]
    others = [record(99, label="pfl"), record(99, penalty=1), record(99, scenarios=10)]
    cell = Cell("1", "knapsack", "sfge", "regret", {"penalty": 5})
    filled = cell.filled(own + others)
    assert (filled.value, filled.sd, filled.runs, filled.unproven) == (3, 2, 3, 2)
    assert cell.filled(own[:1]).sd is None
    assert cell.filled(others) == cell
