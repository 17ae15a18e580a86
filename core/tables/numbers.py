"""Parsing numbers as people write them: with either decimal mark, thousands, currencies and percent signs."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Floats
from core.tables.cells import MISSING, THOUSANDS, Readings, among, containing, matching, shows_decimal_point

YES = frozenset({"yes", "y", "true", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero"})
NO = frozenset({"no", "n", "false", "nein", "falsch", "non", "faux", "falso"})

_GAP = r"[ \x{a0}\x{2009}\x{202f}]"
_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL"
    r"|kr\.?|zł|Kč|Fr\."
)
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_PLAIN = rf"-?(?:\d+\.?\d*|\.\d+){_EXPONENT}"
_INFINITE = r"(?i)[+−-]?(?:inf|infinity|∞)"
# These remove currencies and percent signs, and turn −3, (3) and 3- into -3.
_REWRITES = (
    (r"[−–‒]", "-"),
    (rf"^([(+-]?){_GAP}*(?:{_CURRENCY}){_GAP}*", r"\1"),
    (rf"{_GAP}*(?:{_CURRENCY}|%)(\)?)$", r"\1"),
    (rf"^\({_GAP}*(.*\d){_GAP}*\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (rf"^(?:\+|(-)){_GAP}*([\d.,])", r"\1\2"),
)


def _grammar(decimal: str, thousands: str) -> str:
    western = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d{{3}})+|(?:(?:{_GAP}|['’])\d{{3}})+)"
    indian = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    grouped = western if decimal == "," else f"{western}|{indian}"
    return rf"-?(?:(?:{grouped})(?:[{decimal}]\d*)?|(?:\d+[{decimal}]?\d*|[{decimal}]\d+){_EXPONENT})"


def parse_decimals(text: pa.Array | pa.ChunkedArray) -> Floats | None:
    """Parse a column quickly if it has only numbers like 2.5 and missing values. Otherwise return None."""
    if not shows_decimal_point(text):
        return None
    values = _finite(text)
    return _finite(pc.if_else(among(text, MISSING), None, text)) if values is None else values


def _finite(text: pa.Array | pa.ChunkedArray) -> Floats | None:
    with suppress(pa.ArrowInvalid):
        if pc.all(pc.is_finite(values := text.cast(pa.float64()))).as_py():
            return values.to_numpy(zero_copy_only=False)
    return None


def parse_numbers(text: pa.Array) -> Readings:
    """Parse each text as a number twice, with "." and with "," as the decimal mark. NaN where it is invalid."""
    point, comma = np.full((2, len(text)), np.nan)
    plain = matching(text, _PLAIN)  # as most cells are, and one cast reads them
    simple = text.filter(plain)
    point[plain] = simple.cast(pa.float64()).to_numpy()
    comma[plain] = np.where(containing(simple, "."), np.nan, point[plain])
    grouped = matching(text, THOUSANDS)
    comma[grouped] = np.round(point[grouped] * 1_000)
    if not plain.all():
        point[~plain], comma[~plain] = _formatted(text.filter(~plain))
    return Readings({".": point, ",": comma})


def _formatted(text: pa.Array) -> tuple[Floats, Floats]:
    bare = text
    if not matching(text, r"-?[\d.,]+|\D*").all():
        for pattern, replacement in _REWRITES:
            bare = pc.replace_substring_regex(bare, pattern, replacement, max_replacements=1)
    percent = containing(text, "%")
    point, comma = _values(bare, percent, ".", ","), _values(bare, percent, ",", ".")
    infinite = matching(text, _INFINITE)
    point[infinite] = comma[infinite] = np.inf
    return point, comma


def _values(bare: pa.Array, percent: Bools, decimal: str, thousands: str) -> Floats:
    valid = matching(bare, _grammar(decimal, thousands)) & ~(percent & matching(bare, ".*[eE].*"))
    digits = pc.replace_substring_regex(bare.filter(valid), rf"[{thousands}'’]|{_GAP}", "")
    digits = pc.replace_substring(digits, ",", ".")
    # An exponent, unlike a division by 100, gives 7.3% exactly the same float as 0.073.
    scale = pc.if_else(percent[valid], "e-2", "").cast(digits.type)
    scaled = pc.binary_join_element_wise(digits, scale, pa.scalar("", digits.type))
    values = np.full(len(bare), np.nan)
    values[valid] = scaled.cast(pa.float64()).to_numpy()
    return values


def truth_values(text: pa.Array) -> Floats:
    """1 for a yes, 0 for a no, and NaN for anything else."""
    return np.select([among(text, YES | {"1"}), among(text, NO | {"0"})], [1.0, 0.0], np.nan)
