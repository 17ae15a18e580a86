"""Filling the cells of the LODL talk's tables from our finished runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files

from core.papers.figures import published_cells
from core.papers.lodl.experiments import ABLATION_SAMPLES, DOMAIN_NAMES, variant
from core.papers.paper import Cell, Record, Table

FIGURES = files(__package__) / "figures.csv"
QUALITY = "decision_quality"
TABLES = (
    Table(
        "1",
        "Results 1: decision quality on three domains",
        "Random predictions score 0 and the true numbers 1, by definition. PFL is the talk's two-stage method, "
        "and DFL trains through a relaxation. Advertising has the authors' network. Noisy advertising is not in "
        "the talk: it has our network, and features that hide half of the rates' variance.",
        across="problem",
    ),
    Table(
        "1b",
        "Decision quality minus that of pfl",
        "Paired by data set, which removes most of the deviation. The talk has no such table.",
        across="problem",
    ),
    Table(
        "2a",
        "Results 2: decision quality by sampler",
        "Advertising, 500 samples. The talk proposes the model sampler and has no figures for it.",
        across="setting",
    ),
    Table("2b", "Results 2: decision quality by samples", "Advertising, all perturbed.", across="setting"),
    Table(
        "3",
        "Results 3: how well the losses fit",
        "Advertising, 500 samples, all perturbed. The mean absolute error of the fitted losses on fresh Gaussian "
        "samples and on the predictions met in training. It is in our data's units, so compare the order.",
    ),
    Table(
        "4",
        "Not in the talk: what the result on advertising depends on",
        "Decision quality. The first three rows have the authors' network, and the last two have ours. Each column "
        "after the first changes one thing in the data, and has two data sets.",
        across="problem",
    ),
)


def cells(records: Sequence[Record]) -> list[Cell]:
    records = [replace(one, problem=DOMAIN_NAMES[one.problem]) for one in records]
    return [
        _filled(cell, [one for one in records if one.problem == cell.problem])
        for cell in published_cells(FIGURES)
    ]


def _filled(cell: Cell, records: Sequence[Record]) -> Cell:
    if cell.label in ("random", "optimal"):  # 0 and 1 by definition
        data_sets = {one.study for one in records}
        return replace(cell, value=float(cell.label == "optimal"), runs=len(data_sets)) if data_sets else cell
    if cell.table in ("1", "4"):
        return cell.filled(records)
    if cell.table == "1b":
        return cell.measured(_gains_over_pfl(cell.label, records))
    label = variant(cell.label, **{"sampler": "all", "samples": ABLATION_SAMPLES, **cell.setting})
    # The main table's runs count only on the data sets that have the other ablations too.
    ablated = {one.study for one in records if one.label == variant(cell.label, "all", ABLATION_SAMPLES)}
    own = (one for one in records if one.label == label and one.study in ablated)
    return cell.measured(one.metrics.get(cell.metric) for one in own)


def _gains_over_pfl(label: str, records: Sequence[Record]) -> Iterator[float]:
    quality = {(one.label, one.study, one.seed): one.metrics[QUALITY] for one in records}
    for (own_label, study, seed), ours in quality.items():
        if own_label == label and ours is not None and (pfl := quality.get(("pfl", study, seed))) is not None:
            yield ours - pfl
