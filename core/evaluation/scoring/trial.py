"""Scoring by a trial, which shows each person with the treatment or without it, but never both.

Each person's benefit is a noisy, unbiased estimate (see `core.data.targets.trial`). Summed over a list, these
scores estimate what the list achieves. The best list in hindsight only fits their noise, so regret means nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats
from core.data.targets.registry import read_targets
from core.evaluation.comparison import Comparison, compare
from core.evaluation.contenders import Contender
from core.evaluation.data_summary import DataSummary
from core.evaluation.doubts import Doubts
from core.evaluation.metrics import GAIN
from core.evaluation.results import GroupOutcomes, Outcomes
from core.evaluation.scoring.scoring import Scoring
from core.study.schema import Study

_NO_TRIAL = "chance did not decide who was treated"
_EMPTY = "its list is empty"
_ONLY_LESS_HARM = "its list is not proven better than treating nobody"
_IF_NO_TRIAL = "To learn what the treatment does, let chance decide who gets it, as a plan's holdout does."
_IF_HARM = (
    "If chance really decided who was treated, consider stopping the treatment. If people chose, say, those "
    "most at risk, this data cannot show what it does."
)


@dataclass(frozen=True)
class TrialScores(Scoring):
    """Judges a list by its estimated gain over choosing at random."""

    name = "trial"
    metrics = (GAIN,)
    why_no_regret = (
        "The best in hindsight is chosen with the true benefits. A trial gives only a very noisy estimate of "
        "each person's, so no method could reach it."
    )
    sees_truth = False
    whole_amounts = True
    achieved_title = "Extra"  # a list achieves only what the treatment adds
    tracking = "holdout"

    randomised: bool = True  # whether chance decided who was treated

    @classmethod
    def of(cls, study: Study) -> Self | None:
        problem = study.problem
        targets = [
            read_targets(problem, name) for name in problem.predict if getattr(problem, name) is not None
        ]
        if all(one.observed for one in targets):
            return None
        return cls(randomised=all(one.by_chance for one in targets))

    def doubts(
        self, baseline: Contender, compared: Mapping[Contender, Comparison], data: DataSummary
    ) -> Doubts:
        if not self.randomised:
            return _not_randomised(baseline, compared)
        return harm_and_empty_lists(baseline, compared, data.sequential) if data.maximise else Doubts()

    @property
    def assumptions(self) -> Sequence[str]:
        if not self.randomised:
            return ()  # the doubts say so
        return ("The benefit is estimated from a trial. That holds only if chance decided who was treated.",)


def _not_randomised(baseline: Contender, compared: Mapping[Contender, Comparison]) -> Doubts:
    """Return the doubts for data in which people, and not chance, chose whom to treat. They cover every rival."""
    finding = (
        "This was no trial: chance did not decide who was treated, so the treated may have differed anyway."
    )
    return Doubts(
        [finding, *_empty_lists(baseline, *compared).values()],
        dict.fromkeys(compared, _NO_TRIAL),
        _IF_NO_TRIAL,
    )


def harm_and_empty_lists(
    baseline: Contender, compared: Mapping[Contender, Comparison], sequential: bool
) -> Doubts:
    """Return the `Doubts` about rivals whose lead comes from treating fewer people, and not the right ones.

    An empty list is no gain. Where the treatment harms, neither is a list that does not beat treating nobody.
    """
    nobody = _achieving(baseline, lambda outcomes: np.zeros(len(outcomes)))

    def against_nobody(lists: Contender, comparisons: int = 1) -> str | None:
        return compare(lists, nobody, comparisons, sequential).outcome

    findings = []
    if against_nobody(_achieving(baseline, lambda outcomes: outcomes.random)) == "worse":
        findings.append("The treatment seems to do harm on average.")
    elif against_nobody(baseline) == "worse":
        findings.append(f"The treatment seems to harm those whom {baseline.quoted} chooses.")
    harms = bool(findings)
    empty = _empty_lists(baseline, *compared)
    findings += empty.values()

    reasons = {}
    for rival in (rival for rival, one in compared.items() if (one.difference or 0.0) < 0):
        if rival in empty:
            reasons[rival] = _EMPTY
        elif harms and against_nobody(rival, len(compared)) != "better":
            reasons[rival] = _ONLY_LESS_HARM
    if _ONLY_LESS_HARM in reasons.values():
        findings.append("A list that only avoids that harm is not counted as a gain.")
    return Doubts(findings, reasons, _IF_HARM if harms else "")


def _empty_lists(*everyone: Contender) -> dict[Contender, str]:
    """Return a sentence for each method that treated nobody, which shows as outcomes of exactly 0."""
    return {
        one: f"{one.quoted} treats nobody: its list is empty."
        for one in everyone
        if (outcomes := one.best_entry.outcomes) is not None and not outcomes.achieved.any()
    }


def _achieving(contender: Contender, achieved: Callable[[Outcomes | GroupOutcomes], Floats]) -> Contender:
    """Return a copy of a method's results in which each seed achieved `achieved(its outcomes)`, with regret to match.

    It stands for a reference, such as treating nobody.
    """

    def changed(own: Outcomes) -> Outcomes:
        groups = replace(own.groups, achieved=achieved(own.groups)) if own.groups else None
        return replace(own, achieved=achieved(own), regret=own.best - achieved(own), groups=groups)

    entries = [
        replace(entry, outcomes=changed(own))
        for entry, own in zip(contender.entries, contender.outcomes, strict=True)
    ]
    return replace(contender, entries=entries)
