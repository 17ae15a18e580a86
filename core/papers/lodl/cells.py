"""The talk's tables, from our results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from core.papers.lodl import published
from core.papers.lodl.experiments import ABLATION_SAMPLES, DEFAULT, SAMPLERS, variant
from core.papers.paper import Cell, Record, Table

QUALITY = "decision_quality"
METHODS = (*published.MAIN, DEFAULT)
TABLES = (
    Table(
        "1",
        "Results 1: decision quality on three domains",
        "Random predictions score 0 and the true numbers 1, by definition. pfl is the talk's two-stage method, "
        "and dfl trains through a relaxation.",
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
)


def cells(records: Sequence[Record]) -> list[Cell]:
    return [*_main(records), *_over_pfl(records), *_ablations(records), *_fits(records)]


def _main(records: Sequence[Record]) -> Iterator[Cell]:
    for label, quality in (("random", 0.0), ("optimal", 1.0)):
        for domain in published.DOMAINS:
            scored = {record.study for record in records if record.problem == domain}
            cell = Cell("1", domain, label, QUALITY, published=quality)
            yield replace(cell, value=quality, runs=len(scored)) if scored else cell
    for label in METHODS:
        for domain, figure in zip_longest(published.DOMAINS, published.MAIN.get(label, ())):
            yield _beside(Cell("1", domain, label, QUALITY), figure).filled(records)


def _over_pfl(records: Sequence[Record]) -> Iterator[Cell]:
    base = {(one.study, one.seed): one.metrics[QUALITY] for one in records if one.label == "pfl"}
    for label in METHODS[1:]:
        for domain in published.DOMAINS:
            own = (one for one in records if (one.problem, one.label) == (domain, label))
            pairs = ((one.metrics[QUALITY], base.get((one.study, one.seed))) for one in own)
            differences = (ours - pfl for ours, pfl in pairs if ours is not None and pfl is not None)
            yield Cell("1b", domain, label, "quality_over_pfl").measured(differences)


def _ablations(records: Sequence[Record]) -> Iterator[Cell]:
    for family in published.FAMILIES:
        for sampler, figure in zip_longest(SAMPLERS, published.BY_SAMPLER[family]):
            cell = _beside(Cell("2a", "advertising", family, QUALITY, {"sampler": sampler}), figure)
            yield _of_variant(cell, sampler, ABLATION_SAMPLES, records)
    for family in published.FAMILIES:
        for samples, figure in zip(published.SAMPLES, published.BY_SAMPLES[family], strict=True):
            cell = _beside(Cell("2b", "advertising", family, QUALITY, {"samples": samples}), figure)
            yield _of_variant(cell, "all", samples, records)


def _fits(records: Sequence[Record]) -> Iterator[Cell]:
    for family, figures in published.FIT.items():
        for metric, figure in zip(published.FIT_METRICS, figures, strict=True):
            cell = _beside(Cell("3", "advertising", family, metric), figure)
            yield _of_variant(cell, "all", ABLATION_SAMPLES, records)


def _beside(cell: Cell, figure: published.Figure | None) -> Cell:
    return replace(cell, published=figure[0], published_sd=figure[1]) if figure else cell


def _of_variant(cell: Cell, sampler: str, samples: int, records: Sequence[Record]) -> Cell:
    key = cell.problem, variant(cell.label, sampler, samples)
    return cell.measured(one.metrics.get(cell.metric) for one in records if (one.problem, one.label) == key)
