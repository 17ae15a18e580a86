"""Run the standard suite, and replace the results that ship with the package. Given labels, replace only theirs."""

import sys

from benchmarks.measure import table
from core.board.board import Board
from core.board.tables import ranking_table
from core.suites.in_process import measure, run_suite
from core.suites.members import members
from core.suites.standard import beside_shipped, standard_suite, write_results
from core.tables import Files

ALPHAS = {
    "methods": [
        "pfl",
        *({"name": "odece", "alpha": alpha, "label": f"{alpha}"} for alpha in (0.3, 0.5, 0.7, 0.9)),
    ],
    "problems": [{"example": name, "set": {"penalty": 5}, "draws": 3} for name in ("knapsack", "set-cover")],
}


def main(labels: list[str]) -> None:
    every = {method.label: method for method in standard_suite().methods}
    measured = measure(
        members(standard_suite(tuple(every[label] for label in labels)), Files()), progress=True
    )
    measured = beside_shipped(measured) if labels else measured
    write_results(sorted(measured, key=lambda one: list(every).index(one.label)))
    ranking = ranking_table(Board.of(measured))
    table("The standard suite", ranking.columns, ranking.itertuples(index=False))
    if not labels:
        cells = run_suite(ALPHAS).cells[["problem", "label", "infeasibility", "ratio"]].round(2)
        table("What odece's alpha does", cells.columns, cells.itertuples(index=False))


if __name__ == "__main__":
    main(sys.argv[1:])
