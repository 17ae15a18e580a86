"""Phrases for a method's gain over the baseline, from which the verdict's sentences are built."""

from core.evaluation.comparison import Comparison
from core.evaluation.formats import number
from core.evaluation.scale import Scale


def likely_gain(compared: Comparison, scale: Scale) -> str:
    """Word the interval of a proven gain, such as "between 119 and 358"."""
    _, least, most = compared.gains
    if most is None:
        return f"at least {scale.amount(least)}"
    return f"between {scale.amount(least)} and {scale.amount(most)}"


def standing(compared: Comparison, scale: Scale, has_regret: bool) -> str:
    """Word a difference in regret, such as "ahead by 1.2 per week (12% closer to the best in hindsight)"."""
    if not compared.difference:
        return "level"
    said = f"{'ahead' if compared.difference < 0 else 'behind'} by {scale.rate(abs(compared.difference))}"
    if not (has_regret and compared.share):
        return said
    way = "closer to" if compared.share < 0 else "further from"
    return f"{said} ({number(100 * abs(compared.share), 2)}% {way} the best in hindsight)"
