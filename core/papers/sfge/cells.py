"""The paper's tables and figures, filled from finished runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files

from core.papers.figures import published_cells
from core.papers.paper import Cell, Record, Table
from core.papers.sfge.experiments import BENCHMARKS

FIGURES = files(__package__) / "figures.csv"
RUNTIMES = {"runtime_multiple": "highs_seconds", "fast_runtime_multiple": "inference_seconds"}

_CAPTION = (
    "Relative post-hoc regret, and the share of decisions that needed correction. Lower is better. "
    "PFL and MLE train for accuracy. SFGE has our defaults, unless it says “paper's recipe”."
)
_SAA_CAPTION = (
    "Runtime is per decision, as a multiple of SFGE's: with HiGHS solving for both, and by the fastest path."
)
TABLES = (
    *(Table(one.table, f"Table {one.table}: {one.name}", _CAPTION) for one in BENCHMARKS),
    Table("F2", "Figures 1 and 2: SAA on set cover 5 x 25", _SAA_CAPTION, chart=True),
    Table("F3", "Figure 3: SAA on set cover 10 x 50", _SAA_CAPTION, chart=True),
    Table("F4", "Not in the paper: SAA on knapsack 50", _SAA_CAPTION, chart=True),
)
SAA_TABLES = [table.name for table in TABLES if table.chart]


def cells(records: Sequence[Record]) -> list[Cell]:
    # Beside SAA, SFGE's figures come from only those data sets on which SAA ran.
    saa_studies = {one.study for one in records if one.label == "saa"}
    beside_saa = [one for one in records if one.study in saa_studies]
    return [
        _filled(cell, beside_saa if cell.table in SAA_TABLES else records)
        for cell in published_cells(FIGURES)
    ]


def _filled(cell: Cell, records: Sequence[Record]) -> Cell:
    if cell.metric not in RUNTIMES:
        return cell.filled(records)
    seconds = RUNTIMES[cell.metric]
    unproven = replace(cell, metric=seconds).filled(records).unproven
    return cell.measured(_multiples(cell, seconds, records), unproven)


def _multiples(cell: Cell, metric: str, records: Sequence[Record]) -> Iterator[float]:
    """Yield the time of each run in a cell, as a multiple of the time that SFGE took on the same data set."""
    alike = [one for one in records if (one.problem, one.setting) == (cell.problem, cell.setting)]
    units = {one.study: one.metrics.get(metric) for one in alike if one.label == "sfge"}
    for one in alike:
        seconds, unit = one.metrics.get(metric), units.get(one.study)
        if (one.label, one.scenarios) == (cell.label, cell.scenarios) and seconds is not None and unit:
            yield seconds / unit
