"""The one account of several studies. The command, the Compare page and Python only lay it out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any, Self

import numpy as np

from core.arrays import Floats
from core.board.measurement import QUALITIES, Measurement
from core.board.statistics import Cases, mean_ratio, proven_pairs, ratio_of_means, shares_lost
from core.errors import InputError, listing
from core.evaluation.metrics import BY_KEY, GAIN, REGRET, Metric


@dataclass(frozen=True)
class Cell:
    """One method on one problem under one setting. Its figures are means over the draws that are done."""

    problem: str
    setting: Mapping[str, Any]
    label: str
    mean: float | None
    sd: float | None  # between the draws
    draws: int
    ratio: float | None  # of its regret to the baseline's
    infeasibility: float | None
    train_seconds: float | None
    kept_start: int  # the draws on which it kept its starting fit
    missing: Mapping[str, int]  # the draws without a figure, by their state
    reason: str  # why a draw failed, or why the method does not apply
    studies: Sequence[int]


@dataclass(frozen=True)
class Row:
    """One problem under one setting, with a cell for each method that its studies have."""

    problem: str
    setting: Mapping[str, Any]
    family: str
    shown: Mapping[str, Any]  # the part of `setting` that differs between the problem's rows
    cells: Mapping[str, Cell]

    @property
    def title(self) -> str:
        return row_title(self.problem, self.shown)


@dataclass(frozen=True)
class Standing:
    """How one method did over all the rows."""

    label: str
    mean_rank: float
    ratio: float | None  # of its regret to the baseline's: the geometric mean over the rows
    low: float | None
    high: float | None
    ahead_of: Sequence[str]  # the methods that it is proven to outrank
    beats: Sequence[str]  # the methods against which it wins more than it loses, where both ran
    rows: int  # in which it has a figure
    failed: int  # cases
    train_seconds: float | None  # the geometric mean over the rows


@dataclass(frozen=True)
class Board:
    """Problems against methods: a cell for each pair, and the methods in order."""

    metric: Metric
    baseline: str
    labels: Sequence[str]  # with the baseline first
    rows: Sequence[Row]
    ranking: Sequence[Standing]  # best first. A method with no result yet is left out
    samples: int  # the independent data sets
    mixed: Sequence[str]  # the labels that stand for different methods or options in different studies

    @classmethod
    def of(cls, measured: Sequence[Measurement]) -> Self:
        """Compare some measurements. The baseline is the first method that every study has."""
        by_row: dict[str, dict[str, dict[str, Measurement]]] = defaultdict(lambda: defaultdict(dict))
        for one in measured:
            by_row[repr((one.problem, sorted(one.setting.items())))][one.sample][one.label] = one
        draws = [list(by_sample.values()) for by_sample in by_row.values()]
        cases = [case for of_row in draws for case in of_row]
        baseline = first_in_common(
            [(_any_of(case).problem, [label for label in case if _is_run(case[label])]) for case in cases]
        )
        labels = list(dict.fromkeys([baseline, *(one.label for one in measured)]))
        metric, firsts = _shared_metric(measured), [_any_of(of_row[0]) for of_row in draws]
        rows = [
            _row(of_row, labels, metric, _telling(first, firsts))
            for of_row, first in zip(draws, firsts, strict=True)
        ]
        samples = np.unique([_any_of(case).sample for case in cases], return_inverse=True)[1]
        places = Cases(np.repeat(np.arange(len(draws)), [len(of_row) for of_row in draws]), samples)
        ranking = _ranking(places, cases, labels, metric, rows)
        kinds = differing({one.label: one.method} for one in measured if one.method)
        return cls(metric, baseline, labels, rows, ranking, int(samples.max()) + 1, kinds)

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells.values()]

    @property
    def studies(self) -> list[int]:
        return list(dict.fromkeys(study for cell in self.cells for study in cell.studies))

    @property
    def order(self) -> list[str]:
        """The methods as a table shows them: the baseline, and then the others from best to worst."""
        return list(dict.fromkeys([self.baseline, *(one.label for one in self.ranking), *self.labels]))

    def to_dict(self) -> dict[str, Any]:
        """Return the board as `dflboard compare --json` prints it."""
        return {
            "studies": self.studies,
            "metric": self.metric.key,
            "baseline": self.baseline,
            "cells": [asdict(cell) for cell in self.cells],
            "ranking": [asdict(standing) for standing in self.ranking],
        }


def first_in_common(studies: Sequence[tuple[str, Sequence[str]]]) -> str:
    """Return the first label that all the studies have, given each one's name and labels. Refuse if there is none."""
    common = list(studies[0][1])
    for name, labels in studies:
        if not set(common) & set(labels):
            raise InputError(
                f"These studies have no method in common: '{name}' has none of {listing(common)}. Methods are "
                "matched by their labels. Give every study one such as 'pfl', to be the baseline.",
                code="mismatch",
            )
        common = [label for label in common if label in labels]
    return common[0]


def differing(settings: Iterable[Mapping[str, Any]]) -> list[str]:
    """Return the keys that take more than one value among some settings."""
    values = defaultdict(set)
    for setting in settings:
        for key, value in setting.items():
            values[key].add(value)
    return [key for key in values if len(values[key]) > 1]


def row_title(problem: str, setting: Mapping[str, Any]) -> str:
    return ", ".join([problem, *(f"{key} {value}" for key, value in setting.items())])


def _telling(own: Measurement, rows: Sequence[Measurement]) -> dict[str, Any]:
    """Return the part of a row's setting that tells it from the other rows of its problem or family."""
    kin = [one.setting for one in rows if one.problem == own.problem or one.family == own.family]
    return {key: value for key, value in own.setting.items() if any(other.get(key) != value for other in kin)}


def _any_of(case: Mapping[str, Measurement]) -> Measurement:
    return next(iter(case.values()))


def _is_run(one: Measurement) -> bool:
    return one.state != "not applicable"


def _shared_metric(measured: Sequence[Measurement]) -> Metric:
    """Return the first metric that every result has. Beside a trial, which has no regret, that is the gain."""
    done = [one.figures for one in measured if one.state == "done"]
    return next((BY_KEY[key] for key in QUALITIES if all(key in figures for figures in done)), GAIN)


def _regret_key(metric: Metric) -> str:
    return REGRET.key if metric.more_is_better else metric.key


def _row(
    draws: Sequence[Mapping[str, Measurement]],
    labels: Sequence[str],
    metric: Metric,
    shown: Mapping[str, Any],
) -> Row:
    first = _any_of(draws[0])
    cells = {
        label: _cell(pairs, metric)
        for label in labels
        if (pairs := [(draw[label], draw[labels[0]]) for draw in draws if label in draw])
    }
    return Row(first.problem, first.setting, first.family, shown, cells)


def _cell(pairs: Sequence[tuple[Measurement, Measurement]], metric: Metric) -> Cell:
    """Make a cell from a method's measurement and the baseline's on each draw."""
    own, key = [ours for ours, _ in pairs], _regret_key(metric)
    values = _known(own, metric.key)
    regrets = [(a.figures[key], b.figures[key]) for a, b in pairs if key in a.figures and key in b.figures]
    return Cell(
        problem=own[0].problem,
        setting=own[0].setting,
        label=own[0].label,
        mean=_mean(values),
        sd=stdev(values) if len(values) > 1 else None,
        draws=len(values),
        ratio=ratio_of_means(*np.mean(regrets, axis=0).tolist()) if regrets else None,
        infeasibility=_mean(_known(own, "infeasibility")),
        train_seconds=_mean(_known(own, "train_seconds")),
        kept_start=sum(one.kept_start for one in own),
        missing=dict(Counter(one.state for one in own if one.state != "done")),
        reason=next((one.reason for one in own if one.reason), ""),
        studies=[one.study for one in own if one.study is not None],
    )


def _known(measured: Iterable[Measurement], key: str) -> list[float]:
    return [one.figures[key] for one in measured if key in one.figures]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _ranking(
    places: Cases,
    cases: Sequence[Mapping[str, Measurement]],
    labels: Sequence[str],
    metric: Metric,
    rows: Sequence[Row],
) -> list[Standing]:
    def regrets(label: str) -> Floats:
        key = _regret_key(metric)
        return np.array([case[label].figures.get(key, np.nan) if label in case else np.nan for case in cases])

    losses = np.array([[_loss(case.get(label)) for label in labels] for case in cases])
    has_result = ~np.isnan(losses).all(axis=0)
    ranked, losses = (
        [label for label, has in zip(labels, has_result, strict=True) if has],
        losses[:, has_result],
    )
    lost = shares_lost(places, losses)
    ranks = 1 + lost.sum(axis=1)
    proven, standings = proven_pairs(places, losses, ranks), []
    for number, label in enumerate(ranked):
        ratio, low, high = mean_ratio(places, regrets(label), regrets(labels[0]), max(len(ranked) - 1, 1))
        if failed := int(np.isinf(losses[:, number]).sum()):  # the ratio lacks what may be its worst cases
            low = high = None
        cells = (row.cells[label] for row in rows if label in row.cells)
        seconds = [cell.train_seconds for cell in cells if cell.train_seconds is not None]
        usual = float(np.exp(np.log(np.maximum(seconds, 1e-6)).mean())) if seconds else None
        ahead_of = [ranked[worse] for better, worse in proven if better == number]
        beats = [ranked[other] for other in np.flatnonzero(lost[:, number] > lost[number] + 1e-9)]
        standings.append(
            Standing(
                label, float(ranks[number]), ratio, low, high, ahead_of, beats, len(seconds), failed, usual
            )
        )
    return sorted(standings, key=lambda one: (one.mean_rank, one.failed))


def _loss(one: Measurement | None) -> float:
    """Return what a method is ranked by within one case: less is better, a failure is last, and a gap is NaN."""
    if one is None or one.state not in ("done", "failed"):
        return np.nan
    return one.figures.get(REGRET.key, -one.figures.get(GAIN.key, -np.inf))
