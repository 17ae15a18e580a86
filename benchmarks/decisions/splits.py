"""Several splits of one problem, whose test parts do not overlap."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from benchmarks.cases import Case
from benchmarks.decisions.trials import LAWS, simulated
from core.arrays import Floats, Ints
from core.data.parts import Fold
from core.data.splits import PARTS, blocks_of
from core.data.task import Task
from core.runs.prepare import PreparedStudy

SPLITS, DRAWS = 4, 8
VALIDATION = 0.2  # of what is learned from
EARLIER = 0.6  # of instances in order, the share before the first origin
DEVELOPING = 0.75  # of a list's rows


@dataclass(frozen=True)
class Split:
    prepared: PreparedStudy  # with one fold
    truth: Floats | None = None  # (rows,) a simulated trial's effects, which judge in place of its scores

    @cached_property
    def test(self) -> Task:
        test = self.prepared.tasks()[2]
        return test if self.truth is None else replace(test, targets=self.truth[test.features.rows, None])


def splits(case: Case, develop: bool) -> Iterator[Split]:
    """Yield rolling origins over the last instances, or for one long list, folds that test each row once.

    With `develop`, the same is done within the instances before the first origin, or within some of the rows.
    """
    prepared, rng = case.prepared(), np.random.default_rng(int(develop))
    layout = prepared.dataset.layout
    if layout.deals_rows:
        deals = _shuffled(blocks_of(layout, prepared.study.split), DEVELOPING if develop else 1.0, rng)
    else:
        deals = _rolling(round(EARLIER * len(layout)) if develop else len(layout))
    for deal in deals:
        fold = Fold(*(layout.part(units, name, rng) for units, name in zip(deal, PARTS, strict=True)))
        yield Split(PreparedStudy(prepared.study, prepared.dataset, [fold]))


def draws(law: str, develop: bool) -> Iterator[Split]:
    """Yield fresh draws of a simulated trial."""
    for number in range(DRAWS):
        case, effects = simulated(law, np.random.default_rng([develop, list(LAWS).index(law), number]))
        yield Split(case.prepared(), effects)


def _rolling(count: int) -> Iterator[list[Ints]]:
    for origin, end in pairwise(
        np.unique(np.linspace(EARLIER * count, count, SPLITS + 1).round().astype(int))
    ):
        yield np.split(np.arange(end), [origin - max(1, round(VALIDATION * origin)), origin])


def _shuffled(blocks: Ints, share: float, rng: np.random.Generator) -> Iterator[list[Ints]]:
    place = rng.permutation(blocks.max() + 1)[blocks] / (share * (blocks.max() + 1))
    edges = (1 - 1 / SPLITS) * np.array([1 - VALIDATION, 1])
    for number in range(SPLITS):
        part = np.searchsorted(edges, (place + number / SPLITS) % 1, side="right")
        yield [np.flatnonzero((part == own) & (place < 1)) for own in range(len(PARTS))]
