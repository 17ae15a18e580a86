"""What the pages suggest for a plan, and how they tell that its record has changed."""

from collections.abc import Sequence

from core.plans.record import Line


def stamps(lines: Sequence[Line]) -> frozenset[object]:
    """They stay the same until an instance is decided again."""
    return frozenset((line.key, line.decided, line.run, line.digest, line.changed) for line in lines)


def usual_holdout(lines: Sequence[Line]) -> float:
    """That of the latest list, or a tenth for the first."""
    return lines[-1].holdout if lines else 0.1
