"""One method against another, on the same test instances."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.evaluation.contenders import Contender
from core.evaluation.interval import Groups, Size, paired_interval
from core.evaluation.results import ROUNDING

FEWEST_INSTANCES = 10


@dataclass(frozen=True)
class Comparison:
    """How a method did against the baseline: the difference in regret, its interval, and the outcome."""

    label: str
    scenarios: int | None
    difference: float | None = None  # mean regret minus the baseline's, so below 0 is better
    low: float | None = None
    high: float | None = None
    outcome: str | None = None
    detectable: float | None = None  # None where it would exceed the baseline's whole regret
    reason: str | None = None  # why there is no outcome
    share: float | None = None  # `difference` over the baseline's regret
    needs: Size | None = None  # the study that would settle an unclear outcome, if one is within reach
    baseline_regret: float | None = None
    tested: Size | None = None  # the study as it is, to set beside `needs`

    @property
    def gains(self) -> tuple[float, float, float | None]:
        """The estimated gain over the baseline, and the low and the high end of its interval.

        The high end is None if it is above the baseline's whole regret in the test. The interval is right to go
        there, since the baseline's true regret may be higher too, but in a sentence that figure reads as
        impossible.
        """
        gain, least, most = (-(value or 0.0) for value in (self.difference, self.high, self.low))
        return gain, least, None if self.baseline_regret is not None and most > self.baseline_regret else most


def compare(rival: Contender, baseline: Contender, comparisons: int, sequential: bool) -> Comparison:
    """Compare a rival's regret on the test part with the baseline's.

    The interval widens with `comparisons`, the number of rivals in all, and allows for autocorrelation if
    `sequential`. With an unfinished run or too few instances, the result has a `reason` and no interval.
    """
    if unfinished := baseline.unfinished or rival.unfinished:
        return Comparison(rival.label, rival.scenarios, reason=unfinished)
    differences, regret = rival.regret - baseline.regret, float(baseline.regret.mean())
    negligible = ROUNDING * float(np.abs(baseline.outcomes[0].best).mean())

    def share(difference: float) -> float | None:
        return difference / regret if regret > negligible else None

    if reason := too_few(baseline):
        difference = float(differences.mean())
        return Comparison(
            rival.label,
            rival.scenarios,
            difference,
            reason=reason,
            share=share(difference),
            baseline_regret=regret,
        )
    penalties = rival.penalty, baseline.penalty
    found = paired_interval(
        differences, comparisons, sequential, negligible, penalties, _groups(rival, baseline)
    )
    groups = baseline.outcomes[0].groups
    tested = replace(
        found.noise.size, groups=len(groups) if groups and not found.noise.follows_groups else None
    )
    needs = found.size_needed() if found.outcome == "unclear" else None
    if needs and tested.groups:
        needs = replace(needs, groups=math.ceil(tested.groups * needs.instances / tested.instances))
    return Comparison(
        rival.label,
        rival.scenarios,
        found.difference,
        found.low,
        found.high,
        found.outcome,
        detectable=found.detectable if found.detectable <= regret else None,
        share=share(found.difference),
        needs=needs,
        baseline_regret=regret,
        tested=tested,
    )


def too_few(baseline: Contender) -> str | None:
    """Return the reason why the test part is too small for a verdict, or None if it is large enough."""
    outcomes = baseline.outcomes[0]
    remedy = "Add more groups, not more rows of the same ones" if outcomes.groups else "Add data"
    tested, noun = (outcomes.groups, "groups") if outcomes.groups else (outcomes, "decisions")
    if len(tested) < FEWEST_INSTANCES:
        return f"the test part has only {len(tested)} of the {FEWEST_INSTANCES} {noun} that a verdict needs. {remedy}"
    return None


def _groups(rival: Contender, baseline: Contender) -> Groups | None:
    ours, theirs = ([one.groups for one in side.outcomes if one.groups] for side in (rival, baseline))
    if not (ours and theirs):
        return None
    achieved = [np.mean([seed.achieved for seed in side], axis=0) for side in (ours, theirs)]
    return Groups(achieved[0] - achieved[1], ours[0].sizes)
