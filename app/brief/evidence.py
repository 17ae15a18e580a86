"""What a Brief rests on, per decision. None of it depends on how the reader words it."""

from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from app.replaying import prepared_in_turn
from app.snapshot import Snapshot
from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Choice, Contender, contenders
from core.evaluation.interval import Interval
from core.evaluation.penalties import FEWEST_PENALTIES
from core.runs.what_if import Seeds, cost_of_quotas, gain_by_limit, served
from db.results import verdict_entries
from db.runs import read_policy


@dataclass(frozen=True)
class Evidence:
    ours: str  # the name of the verdict's `alternative`
    theirs: str  # the baseline's name
    ours_does: str  # `Method.does`, which a plug-in may leave empty
    theirs_does: str
    comparison: Comparison
    choice: Choice  # the verdict's `decide_with`
    doubts: list[str]
    next_step: str
    versus_forecast: tuple[str, str, str] | None  # the outcome, the trained method's name and the forecast's
    rivals: int  # how many methods were judged against the baseline
    unfinished: bool
    rare_penalty: bool
    figures: pd.DataFrame  # the columns theirs and ours. The rows are achieved and others, such as waste
    by_limit: pd.DataFrame | None
    groups: pd.DataFrame | None
    baseline_groups: pd.DataFrame | None
    quota_cost: Interval | None


def gather(study: Snapshot, setting: str) -> Evidence | None:
    """None while no method can be judged against the baseline."""
    verdict, stored = study.verdict(setting), study.stored
    if verdict.reason or not (verdict.alternative and verdict.decide_with):
        return None
    baseline, rivals = contenders(stored.study, verdict_entries(study.home, stored.id), verdict.setting)
    comparison = verdict.comparison(verdict.alternative)
    rival = rivals[verdict.comparisons.index(comparison)]
    ours, theirs = _seeds(study, rival), _seeds(study, baseline)
    corrected = min(outcomes.corrected.sum() for one in (rival, baseline) for outcomes in one.outcomes)
    names = study.report.names(abbreviations=False)
    versus = None
    if found := verdict.versus_forecast:
        versus = str(found.comparison.outcome), names[found.comparison.label], names[found.forecast.label]
    with prepared_in_turn(study) as prepared:
        return Evidence(
            names[rival.label],
            names[baseline.label],
            stored.study.method(rival.label).does,
            stored.study.method(baseline.label).does,
            comparison,
            verdict.decide_with,
            verdict.doubts,
            verdict.next_step,
            versus,
            len({one.label for one in rivals if not one.unfinished}),
            any(one.unfinished for one in rivals),
            stored.summary.corrects and corrected < FEWEST_PENALTIES,
            pd.DataFrame({"theirs": _figures(study, baseline), "ours": _figures(study, rival)}),
            gain_by_limit(prepared, verdict.setting, ours, theirs, len(rivals))
            if comparison.outcome
            else None,
            served(prepared, ours),
            served(prepared, theirs),
            cost_of_quotas(prepared, ours) if comparison.outcome else None,
        )


def _figures(study: Snapshot, contender: Contender) -> pd.Series:
    done = study.done[study.done["run"].isin([entry.run for entry in contender.entries])]
    details = done.loc[done["scenarios"].fillna(0) == (contender.scenarios or 0), "details"]
    achieved = fmean(outcomes.achieved.mean() for outcomes in contender.outcomes)
    return pd.Series({"achieved": achieved, **pd.DataFrame(list(details)).mean()})


def _seeds(study: Snapshot, contender: Contender) -> Seeds:
    return Seeds([read_policy(study.home, entry.run) for entry in contender.entries], contender.scenarios)
