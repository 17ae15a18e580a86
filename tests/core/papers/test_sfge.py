from dataclasses import replace

from core.papers.paper import Record
from core.papers.sfge import PAPER

COVER = "set cover 5 x 25"


def record(label, regret, seconds=1.0, scenarios=None, seed=0, penalty=10, unproven=0):
    metrics = {"relative_regret": regret, "highs_seconds": seconds, "unproven": unproven}
    return Record(COVER, f"data set {seed}", label, seed, {"penalty": penalty}, scenarios, metrics)


def sampled(regrets, unproven=0):
    counts = (1, 5, 10, 25, 50, 100)
    return [
        record("saa", regret, 2.0 * count, count, unproven=unproven)
        for count, regret in zip(counts, regrets, strict=True)
    ]


def test_a_cell_holds_our_mean_beside_the_published_one():
    cells = PAPER.cells([record("sfge", 2.0), record("sfge", 4.0, seed=1)])
    (cell,) = (cell for cell in cells if cell.table == "2" and cell.value is not None)
    assert (cell.metric, cell.value, cell.published, cell.published_sd) == (
        "relative_regret",
        3.0,
        3.47,
        1.73,
    )


def test_runtime_is_a_multiple_of_sfges_on_the_same_data_set():
    records = [record("sfge", 1, 1.0), record("sfge", 1, 10.0, seed=1)]
    records += [record("saa", 1, 4.0, 5, unproven=2), record("saa", 1, 20.0, 5, seed=1)]
    cells = PAPER.cells(records)
    (cell,) = (one for one in cells if (one.metric, one.scenarios) == ("runtime_multiple", 5) and one.runs)
    assert (cell.value, cell.unproven) == (3.0, 2)


def test_findings_name_each_miss():
    records = [
        record("mle", 9.0),
        record("sfge", 4.0),
        record("mle", 0.5, penalty=1),
        record("sfge", 0.6, penalty=1),
    ]
    baseline, within_sd, below_mean = PAPER.findings(PAPER.cells(records))
    assert baseline.endswith(f"1 of 2 cells. It is not on {COVER} at penalty 1.")
    assert within_sd.endswith("2 of 2 cells.")
    assert below_mean.endswith(f"1 of 2 cells. It is not on {COVER} at penalty 10.")


def test_findings_give_the_fewest_scenarios_that_match_or_say_that_none_does():
    (matched,) = PAPER.findings(PAPER.cells([record("sfge", 3.0), *sampled([9, 4, 3, 2, 2, 2])]))
    assert "matches sfge with 10 scenarios (3.000 against 3.000), at 20.0 times" in matched
    (never,) = PAPER.findings(PAPER.cells([record("sfge", 1.0), *sampled([9, 4, 3, 2, 2, 2], unproven=7)]))
    assert "does not match sfge even with 100 scenarios" in never
    assert never.endswith("7 of those solves stopped at the time limit.")


def test_our_saa_stands_beside_the_papers():
    cover = next(one for one in PAPER.suite(True).problems if one.name == COVER)
    sources = {method.label: method.source for method in cover.methods if method.name == "saa"}
    assert sources == {"saa": "gaussian", "saa, calibrated": "calibrated"}
    ours = [replace(one, label="saa, calibrated") for one in sampled([9, 2, 2, 2, 2, 2])]
    papers, calibrated = PAPER.findings(PAPER.cells([record("sfge", 3.0), *sampled([4] * 6), *ours]))
    assert ", SAA does not match" in papers
    assert calibrated.endswith("our calibrated SAA matches sfge with 5 scenarios (2.000 against 3.000).")


def test_a_figure_compares_sfge_on_the_data_sets_that_saa_ran_on():
    cells = PAPER.cells([record("sfge", 1.0), record("saa", 2.0, scenarios=5), record("sfge", 9.0, seed=1)])
    regrets = [
        cell for cell in cells if (cell.label, cell.metric) == ("sfge", "relative_regret") and cell.runs
    ]
    assert {cell.table: cell.value for cell in regrets} == {"2": 5.0, "F2": 1.0}
