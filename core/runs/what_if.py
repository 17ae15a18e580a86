"""Trained policies replayed on every fold's test part under another budget, or without their quotas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import InputError
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.groups import without_quotas
from core.evaluation.interval import Groups, Interval, paired_interval
from core.problems.template import Template
from core.runs.grouping import Grouping
from core.runs.prepare import PreparedStudy
from core.runs.references import References
from core.runs.replay import Replay
from core.runs.trained import TrainedRun

MULTIPLES = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0)


@dataclass(frozen=True)
class Seeds:
    """The stored policies of one method, one for each seed, and the number of scenarios that they decide on."""

    policies: Sequence[bytes]
    scenarios: int | None

    def replays(self, prepared: PreparedStudy, changes: Mapping[str, Any]) -> list[Replay]:
        return [Replay(prepared, policy, self.scenarios, changes) for policy in self.policies]

    @property
    def folds(self) -> int:
        """How many folds can be replayed. A run from an earlier release kept only the last one's policy."""
        return min(1 + len(TrainedRun.from_bytes(policy).earlier_folds) for policy in self.policies)


@dataclass(frozen=True)
class Achieved:
    """The objectives that one method achieved on the test instances, for each seed, and each group's share of them."""

    objective: Floats  # (seeds, instances)
    parts: Floats | None  # (groups,) of their total, where only whole groups are independent

    @classmethod
    def joined(cls, folds: Sequence[Self]) -> Self:
        parts = [fold.parts for fold in folds if fold.parts is not None]
        return cls(np.hstack([fold.objective for fold in folds]), np.sum(parts, axis=0) if parts else None)

    @property
    def mean(self) -> float:
        return float(self.objective.mean())


# Finds what is achieved on one fold's test part, under some changes to the known numbers.
Side = Callable[[Mapping[str, Any], int], Achieved]


class WhatIf:
    """Replays a study's last `folds` folds under other known numbers, and compares as the verdict does."""

    def __init__(self, prepared: PreparedStudy, folds: int) -> None:
        self.prepared, self.folds = prepared, range(-folds, 0)
        groups = prepared.scoring.groups(prepared.dataset, prepared.study.split, prepared.folds[-folds:])
        self.groupings = {
            fold: Grouping.of(prepared.folds[fold].test, groups) for fold in self.folds if groups is not None
        }
        self.sizes = (
            np.sum([one.sizes for one in self.groupings.values()], axis=0) if self.groupings else None
        )

    @property
    def too_few(self) -> bool:
        """Whether the test parts are too small for an interval."""
        instances = sum(len(self.prepared.folds[fold].test) for fold in self.folds)
        return (instances if self.sizes is None else len(self.sizes)) < FEWEST_INSTANCES

    def method(self, seeds: Seeds) -> Side:
        def achieved(changes: Mapping[str, Any], fold: int) -> Achieved:
            replays = [Replay(self.prepared, one, seeds.scenarios, changes, fold) for one in seeds.policies]
            objective = np.array([one.test.sign * one.achieved for one in replays])
            if (grouping := self.groupings.get(fold)) is None:
                return Achieved(objective, None)
            return Achieved(
                objective, np.mean([grouping.parts(one.test, one.decisions) for one in replays], 0)
            )

        return achieved

    def at_random(self, setting: Mapping[str, Any]) -> Side:
        def achieved(changes: Mapping[str, Any], fold: int) -> Achieved:
            prepared = self.prepared
            stage = prepared.stage({**setting, **changes}, prepared.folds[fold])
            (test,), seen = stage.tasks(stage.fold.test, inputs=False), stage.targets[stage.fold.train.rows]
            if test.problem.maximise:  # or items that draw a loss are left out, and the budget is not spent
                seen = np.maximum(seen, 0.0)
            grouping = self.groupings.get(fold)
            found = References.of(prepared.scoring, test, seen, prepared.study.random_range, grouping)
            return Achieved(found.random[None], found.random_parts)

        return achieved

    def along(
        self, name: str, values: Sequence[float], ours: Side, theirs: Side, comparisons: int = 1
    ) -> pd.DataFrame:
        """Compare two methods (`ours` and `theirs`) with the known parameter `name` set to each of the `values`.

        Returns a row per feasible value: limit (the value), ours and theirs (mean objectives), and low and
        high, which are theirs plus the ends of the difference's interval, or NaN with too few instances.
        """
        found: dict[float, list[tuple[Achieved, Achieved]]] = {value: [] for value in values}
        for fold in self.folds:  # the outer loop, since only one fold is held encoded
            for value in list(found):
                try:
                    found[value].append((ours({name: value}, fold), theirs({name: value}, fold)))
                except InputError:  # a budget too small for what must be chosen
                    del found[value]
        rows = []
        for value, folds in found.items():
            first, second = map(Achieved.joined, zip(*folds, strict=True))
            lead = None if self.too_few else self.difference(first, second, comparisons)
            ends = (second.mean + lead.low, second.mean + lead.high) if lead else (np.nan, np.nan)
            rows.append((value, first.mean, second.mean, *ends))
        return pd.DataFrame(rows, columns=["limit", "ours", "theirs", "low", "high"])

    def difference(self, first: Achieved, second: Achieved, comparisons: int = 1) -> Interval:
        """Return the interval of the mean of the first objective minus the second, paired by seed and instance.

        `comparisons` is the number of comparisons that the interval is widened for.
        """
        groups = None
        if first.parts is not None and second.parts is not None and self.sizes is not None:
            groups = Groups(first.parts - second.parts, self.sizes)
        sequential = self.prepared.summary.sequential
        return paired_interval(first.objective - second.objective, comparisons, sequential, groups=groups)


def other_limits(template: Template, name: str, multiples: Sequence[float] = MULTIPLES) -> list[float]:
    """Return the `multiples` of the template's number `name`, such as a budget, sorted and without repeats.

    If it must be whole, they are rounded, and at least 1.
    """
    values = getattr(template, name) * np.array(multiples, dtype=float)
    whole = template.parameters()[name].whole
    return list(map(float, np.unique(np.maximum(values.round(), 1) if whole else values)))


def achieved_by_limit(
    prepared: PreparedStudy, setting: Mapping[str, Any], method: Seeds, baseline: Seeds, comparisons: int
) -> pd.DataFrame | None:
    """Return what a method and the baseline achieve at other budgets, without retraining. See `WhatIf.along`.

    None where there is no budget to vary, too little to judge on, a slow solve over many scenarios, or a fold that
    cannot be replayed, without which the figures would not be the verdict's.
    """
    template, folds = prepared.study.problem.changed(setting), len(prepared.folds)
    name, what_if = template.limit, WhatIf(prepared, folds)
    if name is None or method.scenarios or baseline.scenarios or what_if.too_few:
        return None
    if min(method.folds, baseline.folds) < folds:
        return None
    sides = what_if.method(method), what_if.method(baseline)
    curve = what_if.along(name, other_limits(template, name), *sides, comparisons)
    return curve if len(curve) > 1 else None


def cost_of_quotas(prepared: PreparedStudy, method: Seeds) -> Interval | None:
    """Return how much better a decision would be without the quotas, with its interval.

    Returns None if the problem has no quotas, or the test parts are too small.
    """
    lifted = without_quotas(prepared.study.problem)
    if not lifted or (what_if := WhatIf(prepared, method.folds)).too_few:
        return None
    side = what_if.method(method)
    folds = [(side(lifted, fold), side({}, fold)) for fold in what_if.folds]
    free, bound = map(Achieved.joined, zip(*folds, strict=True))
    return what_if.difference(free, bound) if prepared.summary.maximise else what_if.difference(bound, free)
