"""The baseline beside the one method that the verdict offers in its place. The Brief rests on this pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Contender, Entry, contenders
from core.evaluation.penalties import FEWEST_PENALTIES
from core.evaluation.verdict import Verdict
from core.study.schema import Study


@dataclass(frozen=True)
class Side:
    """One of the two methods that are compared head to head: the baseline, or the one offered in its place."""

    label: str
    scenarios: int | None
    runs: list[int]  # one for each seed
    achieved: float  # the mean objective of a test decision
    scored: int  # how many test decisions count. A replay's first ones do not

    @classmethod
    def of(cls, contender: Contender) -> Self:
        achieved = fmean(outcomes.achieved.mean() for outcomes in contender.outcomes)
        runs = [entry.run for entry in contender.entries]
        return cls(contender.label, contender.scenarios, runs, achieved, len(contender.outcomes[0]))


@dataclass(frozen=True)
class HeadToHead:
    baseline: Side
    alternative: Side
    comparison: Comparison
    finished_rivals: int  # how many methods were judged against the baseline
    has_unfinished_rival: bool
    has_rare_penalty: bool  # whether one of the two needed too few corrections to show what they cost


def head_to_head(study: Study, entries: Sequence[Entry], verdict: Verdict) -> HeadToHead | None:
    """Pair the baseline with `verdict.alternative`, the rival to show beside it.

    The result is None if there is no verdict, or no such rival.
    """
    if verdict.reason or not (verdict.alternative and verdict.decide_with):
        return None
    baseline, rivals = contenders(study, entries, verdict.setting)
    comparison = verdict.comparison(verdict.alternative)
    rival = rivals[verdict.comparisons.index(comparison)]
    corrected = min(outcomes.corrected.sum() for one in (rival, baseline) for outcomes in one.outcomes)
    return HeadToHead(
        Side.of(baseline),
        Side.of(rival),
        comparison,
        finished_rivals=len({one.label for one in rivals if not one.unfinished}),
        has_unfinished_rival=any(one.unfinished for one in rivals),
        has_rare_penalty=study.problem.corrects and corrected < FEWEST_PENALTIES,
    )
