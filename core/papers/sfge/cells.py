"""The paper's tables and figures, filled from finished runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.papers.paper import Cell, Record, Table
from core.papers.sfge.experiments import COVER_SCENARIOS, KNAPSACK_SCENARIOS, RECIPE
from core.papers.sfge.published import COVER_5, COVER_10, KNAPSACK_50, PENALTIES, PUBLISHED, Published

METRICS = ("relative_regret", "infeasibility", "mse", "epochs")
RUNTIMES = {"runtime_multiple": "highs_seconds", "fast_runtime_multiple": "inference_seconds"}
FIGURES = {  # name -> the problem, and SAA's numbers of scenarios
    "F2": (COVER_5.problem, COVER_SCENARIOS),
    "F3": (COVER_10.problem, COVER_SCENARIOS),
    "F4": (KNAPSACK_50.problem, KNAPSACK_SCENARIOS),
}

_CAPTION = (
    "Relative post-hoc regret, and the share of decisions that needed correction. Lower is better. "
    "pfl and mle train for accuracy, and sfge has our defaults."
)
_SAA_CAPTION = (
    "Runtime is per decision, as a multiple of SFGE's: with HiGHS solving for both, and by the fastest path."
)
TABLES = (
    *(Table(one.table, f"Table {one.table}: {one.problem}", _CAPTION) for one in PUBLISHED),
    Table("F2", "Figures 1 and 2: SAA on set cover 5 x 25", _SAA_CAPTION, chart=True),
    Table("F3", "Figure 3: SAA on set cover 10 x 50", _SAA_CAPTION, chart=True),
    Table("F4", "Not in the paper: SAA on knapsack 50", _SAA_CAPTION, chart=True),
)


def cells(records: Sequence[Record]) -> list[Cell]:
    tables = [cell.filled(records) for published in PUBLISHED for cell in _table(published)]
    return tables + [cell for name in FIGURES for cell in _figure(name, records)]


def _table(published: Published) -> Iterator[Cell]:
    columns = {published.baseline: published.pfl, "sfge": published.sfge, RECIPE: published.sfge}
    for position, penalty in enumerate(PENALTIES):
        for label, figures in columns.items():
            for metric in METRICS:
                mean, sd = figures[metric][position] if metric in figures else (None, None)
                cell = Cell(published.table, published.problem, label, metric, {"penalty": penalty})
                yield replace(cell, published=mean, published_sd=sd)


def _figure(name: str, records: Sequence[Record]) -> Iterator[Cell]:
    problem, counts = FIGURES[name]
    sampled = {one.study for one in records if one.label == "saa"}
    records = [one for one in records if one.study in sampled]  # so that SFGE's line is of the same data sets
    for penalty in PENALTIES:
        for label, count in [("sfge", None), *(("saa", count) for count in counts)]:
            regret = Cell(name, problem, label, "relative_regret", {"penalty": penalty}, count).filled(
                records
            )
            yield regret
            for metric, seconds in RUNTIMES.items():
                blank = Cell(name, problem, label, metric, regret.setting, count)
                yield blank.measured(_multiples(blank, seconds, records), regret.unproven)


def _multiples(cell: Cell, metric: str, records: Sequence[Record]) -> Iterator[float]:
    """Each run's time over that of SFGE on the same data set."""
    alike = [one for one in records if (one.problem, one.setting) == (cell.problem, cell.setting)]
    units = {one.study: one.metrics.get(metric) for one in alike if one.label == "sfge"}
    for one in alike:
        seconds, unit = one.metrics.get(metric), units.get(one.study)
        if (one.label, one.scenarios) == (cell.label, cell.scenarios) and seconds is not None and unit:
            yield seconds / unit
