"""Numbers and names as they are written in a sentence."""

import math


def amount(value: float) -> str:
    """Three significant digits, and never an exponent or a rounded-away whole part."""
    if value == 0:
        return "0"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"


def named(label: str, scenarios: int | None = None) -> str:
    if scenarios is None:
        return f"“{label}”"
    return f"“{label}” with {scenarios} scenario{'' if scenarios == 1 else 's'}"
