"""How figures are written, on pages, in sentences and in the terminal."""

import math

from core.errors import counted

MISSING = "–"


def words(key: str) -> str:
    """Turn a key such as `risk_aversion` into a heading for readers."""
    return key[:1].upper() + key[1:].replace("_", " ")


def number(value: float | None, digits: int = 3, trailing_zeros: bool = True) -> str:
    """Write a number to `digits` significant digits, or a dash if it is None or not finite.

    Digits before the point are not rounded away, but from 1e12 up, and below 1e-5, it gets an exponent.
    """
    if value is None or not math.isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    if _needs_exponent(value):
        return f"{value:.{digits - 1}e}"
    text = f"{value:,.{_decimals(value, digits)}f}"
    return text if trailing_zeros or "." not in text else text.rstrip("0").rstrip(".")


def spread(mean: float, sd: float | None, share: bool = False) -> str:
    """Write mean ± standard deviation, both rounded to the mean's last digit. A `share` becomes a percentage."""
    if not math.isfinite(mean):
        return MISSING
    scale, sign = (100, "%") if share else (1, "")
    values = [scale * value for value in (mean, sd) if value is not None and math.isfinite(value)]
    size = abs(values[0]) or values[-1]
    if _needs_exponent(size):
        return " ± ".join(number(value) + sign for value in values)
    return " ± ".join(f"{value:,.{_decimals(size, 3)}f}{sign}" for value in values)


def percent(share: float | None, decimals: int = 1) -> str:
    return MISSING if share is None or not math.isfinite(share) else f"{share:,.{decimals}%}"


def _needs_exponent(value: float) -> bool:
    return not 1e-5 <= abs(value) < 1e12


def _decimals(value: float, digits: int) -> int:
    rounded = float(f"{value:.{digits - 1}e}")
    return max(0, digits - 1 - math.floor(math.log10(abs(rounded))))


def result_name(label: str, scenarios: int | None) -> str:
    return label if scenarios is None else f"{label}, {counted(scenarios, 'scenario')}"


def named(name: str, scenarios: int | None = None) -> str:
    """Return a method's name in quotation marks, with its number of scenarios."""
    return f"“{name}”" if scenarios is None else f"“{name}” with {counted(scenarios, 'scenario')}"


def capitalised(text: str) -> str:
    """Give a clause a capital letter, and leave the rest as it is."""
    return text[:1].upper() + text[1:]
