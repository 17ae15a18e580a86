"""Whether a lead in a trial is a gain. A list can also get ahead by withholding a treatment that seems to harm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Floats
from core.evaluation.comparison import Comparison, compare
from core.evaluation.contenders import Contender
from core.evaluation.results import GroupOutcomes, Outcomes

_NO_TRIAL = "chance did not decide who was treated"
_EMPTY = "its list is empty"
_ONLY_LESS_HARM = "its list is not proven better than treating nobody"
_IF_NO_TRIAL = "To learn what the treatment does, let chance decide who gets it, as a plan's holdout does."
_IF_HARM = (
    "If chance really decided who was treated, consider stopping the treatment. If people chose, say, those "
    "most at risk, this data cannot show what it does."
)


@dataclass(frozen=True)
class Doubts:
    """What speaks against reading a study's leads as gains. The default is nothing."""

    findings: list[str] = field(default_factory=list)  # sentences
    reasons: Mapping[Contender, str] = field(default_factory=dict)  # why a rival's lead does not count
    next_step: str = ""


def without_chance(baseline: Contender, compared: Mapping[Contender, Comparison]) -> Doubts:
    """Where people chose whom to treat, no comparison counts."""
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
    """An empty list is no gain. Where the treatment harms, neither is a list that does not beat treating nobody."""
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
    """A sentence for each whose run treated nobody in the test. Nothing else makes noisy scores add up to exactly 0."""
    return {
        one: f"{one.quoted} treats nobody: its list is empty."
        for one in everyone
        if (outcomes := one.best_entry.outcomes) is not None and not outcomes.achieved.any()
    }


def _achieving(contender: Contender, achieved: Callable[[Outcomes | GroupOutcomes], Floats]) -> Contender:
    """A stand-in with other results on the same test instances."""

    def changed(own: Outcomes) -> Outcomes:
        groups = replace(own.groups, achieved=achieved(own.groups)) if own.groups else None
        return replace(own, achieved=achieved(own), regret=own.best - achieved(own), groups=groups)

    entries = [
        replace(entry, outcomes=changed(own))
        for entry, own in zip(contender.entries, contender.outcomes, strict=True)
    ]
    return replace(contender, entries=entries)
