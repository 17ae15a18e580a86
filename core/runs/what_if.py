"""Trained policies replayed on the test part under another budget, or without their quotas."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.groups import without_quotas
from core.evaluation.interval import Groups, Interval, paired_interval
from core.runs.grouping import Grouping
from core.runs.prepare import PreparedStudy
from core.runs.replay import Replay

MULTIPLES = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0)


@dataclass(frozen=True)
class Seeds:
    """A method's policies, one for each seed."""

    policies: Sequence[bytes]
    scenarios: int | None

    def replays(self, prepared: PreparedStudy, changes: Mapping[str, Any]) -> list[Replay]:
        return [Replay(prepared, policy, self.scenarios, changes) for policy in self.policies]


def gain_by_limit(
    prepared: PreparedStudy, setting: Mapping[str, Any], method: Seeds, baseline: Seeds, comparisons: int
) -> pd.DataFrame | None:
    """Return a method's lead over the baseline at other budgets, without retraining: limit, gain, low and high.

    None where there is no budget to vary, too little to judge on, or a slow solve over many scenarios.
    """
    template = prepared.study.problem.changed(setting)
    name = template.limit
    grouping = _grouping(prepared)
    if name is None or method.scenarios or baseline.scenarios or _too_few(prepared, grouping):
        return None
    values = getattr(template, name) * np.array(MULTIPLES)
    rows = []
    for value in np.unique(np.maximum(values.round(), 1) if template.parameters()[name].whole else values):
        changes = {name: float(value)}
        with suppress(InputError):  # a budget too small for what must be chosen
            replays = baseline.replays(prepared, changes), method.replays(prepared, changes)
            found = _lead(*replays, comparisons, prepared.summary.sequential, grouping)
            rows.append((float(value), -found.difference, -found.high, -found.low))
    return pd.DataFrame(rows, columns=["limit", "gain", "low", "high"]) if len(rows) > 1 else None


def cost_of_quotas(prepared: PreparedStudy, method: Seeds) -> Interval | None:
    """Return how much more a decision would achieve without the quotas, with its interval."""
    lifted = without_quotas(prepared.study.problem)
    if not lifted or _too_few(prepared, grouping := _grouping(prepared)):
        return None
    replays = method.replays(prepared, lifted), method.replays(prepared, {})
    return _lead(*replays, 1, prepared.summary.sequential, grouping)


def _lead(
    ours: Sequence[Replay],
    theirs: Sequence[Replay],
    comparisons: int,
    sequential: bool,
    grouping: Grouping | None,
) -> Interval:
    """How much more the first replays achieve than the second, seed by seed."""
    pairs, groups = list(zip(ours, theirs, strict=True)), None
    if grouping:
        parts = [[grouping.parts(one.test, one.decisions) for one in pair] for pair in pairs]
        groups = Groups(np.subtract(*np.mean(parts, axis=0)), grouping.sizes)
    leads = np.array([first.achieved - second.achieved for first, second in pairs])
    return paired_interval(leads, comparisons, sequential, groups=groups)


def _grouping(prepared: PreparedStudy) -> Grouping | None:
    """Return the groups of the replayed test part, or None if its instances are independent."""
    groups = prepared.scoring.groups(prepared.dataset, prepared.study.split, prepared.folds[-1:])
    return None if groups is None else Grouping.of(prepared.folds[-1].test, groups)


def _too_few(prepared: PreparedStudy, grouping: Grouping | None) -> bool:
    instances = len(prepared.folds[-1].test)
    return min(instances, len(grouping.sizes) if grouping else instances) < FEWEST_INSTANCES
