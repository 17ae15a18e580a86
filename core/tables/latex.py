"""A table of text as LaTeX, in which a user's names stay text and which pdflatex can compile."""

import unicodedata
from collections.abc import Iterable

import pandas as pd

_MATHS = {"±": "pm", "≥": "geq", "≤": "leq", "≠": "neq", "≈": "approx", "×": "times", "·": "cdot", "→": "to"}
_MATHS |= {"µ": "mu", "μ": "mu", "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon"}
_MATHS |= {"η": "eta", "λ": "lambda", "ρ": "rho", "σ": "sigma", "τ": "tau", "Δ": "Delta", "∞": "infty"}
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "−": "$-$"}
    # After a line's `\\`, a bracket would open its optional argument and a star would join the command.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {character: f"$\\{name}$" for character, name in _MATHS.items()}
)
# Besides ASCII, what pdflatex reads with its default fonts.
_NATIVE = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœćčďěğıłńňőřśşšťůűźżž€£¥§°²³½—‘’“”…"


def to_latex(frame: pd.DataFrame, title: str, notes: Iterable[str] = ()) -> str:
    """A `tabular` for the booktabs package: the title, then names on the left and figures on the right, then notes."""
    lines = [
        rf"\begin{{tabular}}{{l{'r' * (frame.shape[1] - 1)}}}",
        rf"\multicolumn{{{frame.shape[1]}}}{{l}}{{{_escaped(title)}}} \\",
        r"\toprule",
        _line(frame.columns),
        r"\midrule",
        *map(_line, frame.itertuples(index=False)),
        r"\bottomrule",
        *(rf"\multicolumn{{{frame.shape[1]}}}{{l}}{{{_escaped(note)}}} \\" for note in notes),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _line(cells: Iterable[object]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: object) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(str(text).split()))))


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if not character.isprintable():
        return ""
    if character.isascii() or character in _NATIVE + _NATIVE.upper():
        return character
    # XeLaTeX and LuaLaTeX read any character. pdflatex would stop at it, so it gets the character's number.
    return rf"{{\ifdefined\Umathcode {character}\else [U+{ord(character):04X}]\fi}}"
