import pandas as pd

from app.tables.latex import to_latex


def test_names_stay_text():
    lines = to_latex(pd.DataFrame({"R&D": [r"[a] \input{x}_1"], "50%": ["1 ± 2"]})).splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[2] == r"R\&D & 50\% \\"
    assert lines[4] == r"{[}a{]} \textbackslash{}input\{x\}\_1 & 1 $\pm$ 2 \\"
