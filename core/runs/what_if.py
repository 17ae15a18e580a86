"""Trained policies replayed on the test part under another budget, or without their quotas."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import InputError
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.groups import group_shares, groups_parameter, without_quotas
from core.evaluation.interval import Interval, paired_interval
from core.runs.prepare import Prepared
from core.runs.replay import Replay

MULTIPLES = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0)


@dataclass(frozen=True)
class Seeds:
    """A method's policies, one for each seed."""

    policies: Sequence[bytes]
    scenarios: int | None

    def replays(self, prepared: Prepared, changes: Mapping[str, Any]) -> list[Replay]:
        return [Replay(prepared, policy, self.scenarios, changes) for policy in self.policies]

    def achieved(self, prepared: Prepared, changes: Mapping[str, Any]) -> Floats:
        """(seeds, instances) More is better."""
        return np.array([replay.achieved for replay in self.replays(prepared, changes)])


def gain_by_limit(
    prepared: Prepared, setting: Mapping[str, Any], method: Seeds, baseline: Seeds, comparisons: int
) -> pd.DataFrame | None:
    """The columns limit, gain, low and high: a method's lead over the baseline at other budgets, untrained for them.

    None where there is no budget to vary, too little to judge on, or a slow solve over many scenarios.
    """
    template = prepared.study.problem.changed(setting)
    name = template.limit
    if (
        name is None
        or method.scenarios
        or baseline.scenarios
        or len(prepared.folds[-1].test) < FEWEST_INSTANCES
    ):
        return None
    values = getattr(template, name) * np.array(MULTIPLES)
    rows = []
    for value in np.unique(np.maximum(values.round(), 1) if template.parameters()[name].whole else values):
        changes = {name: float(value)}
        with suppress(InputError):  # a budget too small for what must be chosen
            behind = baseline.achieved(prepared, changes) - method.achieved(prepared, changes)
            found = paired_interval(behind, comparisons, prepared.summary.sequential)
            rows.append((float(value), -found.difference, -found.high, -found.low))
    return pd.DataFrame(rows, columns=["limit", "gain", "low", "high"]) if len(rows) > 1 else None


def served(prepared: Prepared, method: Seeds) -> pd.DataFrame | None:
    """`group_shares` on the test part, over all the seeds."""
    if groups_parameter(prepared.study.problem) is None:
        return None
    replays = method.replays(prepared, {})
    decisions = np.array([replay.decisions.values for replay in replays])
    return group_shares(prepared.study.problem, replays[0].test.truth, decisions)


def cost_of_quotas(prepared: Prepared, method: Seeds) -> Interval | None:
    """What a decision would achieve without the quotas, less what it achieves with them."""
    lifted = without_quotas(prepared.study.problem)
    if not lifted or len(prepared.folds[-1].test) < FEWEST_INSTANCES:
        return None
    lost = method.achieved(prepared, lifted) - method.achieved(prepared, {})
    return paired_interval(lost, 1, prepared.summary.sequential)
