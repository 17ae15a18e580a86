"""The facts that a Brief states. Amounts are per decision here, and are scaled to the reader's period later."""

from dataclasses import dataclass

import pandas as pd

from app.replaying import prepared_in_turn
from app.snapshot import Snapshot
from core.decisions.groups import served
from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Choice
from core.evaluation.head_to_head import Side
from core.evaluation.interval import Interval
from core.evaluation.verdict import Verdict
from core.runs.outlook import Outlook
from core.runs.what_if import Seeds, achieved_by_limit, cost_of_quotas
from db.runs import read_policy


@dataclass(frozen=True)
class Evidence:
    ours: str  # the name of the verdict's `alternative`
    theirs: str  # the baseline's name
    ours_does: str  # `Method.does`, which a plug-in may leave empty
    theirs_does: str
    comparison: Comparison
    choice: Choice  # the verdict's `decide_with`
    verdict: Verdict
    names: dict[str, str]  # by label
    scored: int  # `Side.scored`
    rivals: int  # how many methods were judged against the baseline
    unfinished: bool
    rare_penalty: bool
    figures: pd.DataFrame  # the columns theirs and ours. The rows are achieved and others, such as waste
    by_limit: pd.DataFrame | None
    groups: pd.DataFrame | None
    baseline_groups: pd.DataFrame | None
    quota_cost: Interval | None
    outlook: Outlook | None


def gather(study: Snapshot, setting: str) -> Evidence | None:
    """Collect what one setting's Brief says. Returns None while no method can be judged against the baseline."""
    verdict, stored = study.verdict(setting), study.stored
    if not (pair := study.report.pairs[study.settings.index(setting)]) or not verdict.decide_with:
        return None
    baseline, rival, comparison = pair.baseline, pair.alternative, pair.comparison
    ours, theirs = _seeds(study, rival), _seeds(study, baseline)
    names = study.report.names()
    with prepared_in_turn(study) as prepared:
        return Evidence(
            names[rival.label],
            names[baseline.label],
            stored.study.method(rival.label).does,
            stored.study.method(baseline.label).does,
            comparison,
            verdict.decide_with,
            verdict,
            names,
            baseline.scored,
            pair.finished_rivals,
            pair.has_unfinished_rival,
            pair.has_rare_penalty,
            pd.DataFrame(
                {"theirs": _figures(study, verdict, baseline), "ours": _figures(study, verdict, rival)}
            ),
            achieved_by_limit(prepared, verdict.setting, ours, theirs, len(verdict.comparisons))
            if comparison.outcome
            else None,
            served(prepared, ours),
            served(prepared, theirs),
            cost_of_quotas(prepared, ours) if comparison.outcome else None,
            Outlook.of(prepared, ours, theirs) if comparison.outcome else None,
        )


def _figures(study: Snapshot, verdict: Verdict, side: Side) -> pd.Series:
    details = study.report.details(verdict.setting, only_done=True)
    own = {
        key: one.mean
        for key, averages in details.items()
        for one in averages
        if (one.label, one.scenarios) == (side.label, side.scenarios)
    }
    return pd.Series({"achieved": side.achieved, **own})


def _seeds(study: Snapshot, side: Side) -> Seeds:
    return Seeds([read_policy(study.home, run) for run in side.runs], side.scenarios)
