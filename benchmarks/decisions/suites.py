"""Four suites that each settle one question, on one split and one seed. Given names, it runs only those."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from benchmarks.cases import Case
from benchmarks.decisions.catalogues import catalogue, short_history
from benchmarks.decisions.problems import REAL
from core.suites.in_process import run_suite

ORDERS = ("restaurant", "restaurant-weather", "till", "emergency", "m5")
HISTORIES = (*ORDERS, "battery", "stations", "page-views", "bank-calls")
SAA = {"name": "saa", "scenarios": [100]}

SUITES: dict[str, tuple[list[Any], Callable[[], Iterable[Case]]]] = {
    "scenarios": (
        ["pfl", SAA | {"source": "gaussian", "label": "saa, gaussian"}, SAA],
        lambda: [
            *(REAL[name].case() for name in ORDERS),
            *(catalogue(30, 200, 2_000, one) for one in ("own", None)),
        ],
    ),
    "pretrained": (
        ["auto", "pretrained", {"name": "auto", "pretrained": True, "label": "auto, pretrained"}],
        lambda: (REAL[name].case() for name in HISTORIES),
    ),
    "short": (["last", "pfl", "auto"], lambda: map(short_history, range(40))),
    "sizes": (
        [{"name": "sfge", "steps": steps, "label": steps} for steps in ("fixed", "scaled")],
        lambda: (catalogue(size, 120, 200, scale) for scale in ("shared", "own") for size in (300, 3_000)),
    ),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or SUITES:
        methods, cases = SUITES[name]
        with tempfile.TemporaryDirectory() as folder:
            studies = (case.write(Path(tempfile.mkdtemp(dir=folder)), name=case.name) for case in cases())
            found = run_suite({"methods": methods, "problems": [{"study": str(path)} for path in studies]})
        ratios = found.cells.pivot(index="problem", columns="label", values="ratio")
        print(
            f"{name}: {found}",
            "Regret over the baseline's:",
            ratios.round(3).to_csv(),
            sep="\n\n",
            flush=True,
        )
