"""The talk on locally optimized decision losses."""

from core.papers.lodl.cells import TABLES, cells
from core.papers.lodl.experiments import experiments
from core.papers.lodl.findings import findings
from core.papers.paper import Paper

PAPER = Paper(
    name="lodl",
    title="Locally optimized decision losses",
    citation=(
        "Sanket Shah, Decision-Focused Learning without Decision-Making: Learning Locally Optimized Decision "
        "Losses. A talk on work with Kai Wang, Bryan Wilder, Andrew Perrault and Milind Tambe (NeurIPS 2022)."
    ),
    notes=(),
    reduced="",
    tables=TABLES,
    experiments=experiments,
    cells=cells,
    findings=findings,
)
