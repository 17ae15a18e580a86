"""What every paper must do, and the arithmetic of a cell."""

import pytest

from core.papers.paper import Cell, Record
from core.papers.registry import PAPERS
from core.suites.members import members
from core.tables import Files

every_paper = pytest.mark.parametrize("name", PAPERS)


@every_paper
def test_its_studies_are_valid_and_have_names_of_their_own(name):
    studies = [one.study for quick in (True, False) for one in members(PAPERS[name].suite(quick), Files())]
    assert len({study.name for study in studies}) == len(studies)


@every_paper
def test_a_quick_run_covers_every_problem(name):
    quick, full = ({one.name for one in PAPERS[name].suite(quick).problems} for quick in (True, False))
    assert quick == full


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
