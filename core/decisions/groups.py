"""Who is served: each group's share of the decisions beside its share of everyone."""

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.decisions.kinds.kind import Kind
from core.decisions.kinds.registry import kind_of
from core.evaluation.groups import group_rules, groups_parameter
from core.problems.batch import Parameters
from core.rows.keys import positions
from core.runs.prepare import PreparedStudy
from core.runs.what_if import Seeds


def group_shares(kind: Kind, known: Parameters, decisions: Floats) -> pd.DataFrame | None:
    """Return a table of how the decisions are shared among groups of items, or None if items have no group.

    It has a row per group, the largest first: its share of the items (`population`), its share of what is given
    (`served`), its `quota`, and the means of `Kind.group_columns`. `decisions` is (items,), or (seeds, items) to be
    averaged.
    """
    if (name := groups_parameter(kind.template)) is None or name not in known:
        return None
    size, decisions = len(known.labels), np.atleast_2d(decisions)

    def by_group(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(known[name], amounts.mean(axis=0), size)

    members, served = np.bincount(known[name], minlength=size), by_group(kind.amounts(decisions))
    quota = np.full(size + 1, np.nan)
    for quotas in group_rules(kind.template, quota=True).values():
        quota[positions(list(quotas), known.labels)] = list(quotas.values())
    further = kind.group_columns(decisions)
    shares = pd.DataFrame(
        {
            "group": known.labels,
            "population": members / members.sum(),
            "served": served / (served.sum() or 1),
            "quota": quota[:-1],
            **{column: by_group(values) / np.maximum(members, 1) for column, values in further.items()},
        }
    )
    return shares[members > 0].sort_values("population", ascending=False, kind="stable", ignore_index=True)


def served(prepared: PreparedStudy, method: Seeds) -> pd.DataFrame | None:
    """Return each group's share of a method's decisions on the test part, averaged over its seeds.

    The table is that of `group_shares`. It is None if items have no group.
    """
    template = prepared.study.problem
    if groups_parameter(template) is None:
        return None
    replays = method.replays(prepared, {})
    decisions = np.array([replay.decisions.values for replay in replays])
    return group_shares(kind_of(template, decisions), replays[0].test.truth, decisions)
