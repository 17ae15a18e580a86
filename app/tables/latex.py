"""A table of text as LaTeX, in which a user's names stay text."""

from collections.abc import Iterable

import pandas as pd

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After a line's `\\`, a bracket would open its optional argument and a star would join the command.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "–": "--", "µ": r"$\mu$", "\n": " ", "\r": " "}
)


def to_latex(frame: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package: names on the left, figures on the right."""
    lines = [
        rf"\begin{{tabular}}{{l{'r' * (frame.shape[1] - 1)}}}",
        r"\toprule",
        _line(frame.columns),
        r"\midrule",
        *map(_line, frame.itertuples(index=False)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _line(cells: Iterable[object]) -> str:
    return " & ".join(str(cell).translate(_ESCAPES) for cell in cells) + r" \\"
