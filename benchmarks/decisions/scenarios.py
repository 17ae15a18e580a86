"""The test regret of `saa` with 100 scenarios, against `pfl`, on orders with lopsided costs."""

import argparse
from collections.abc import Iterator

from benchmarks.decisions.catalogues import catalogue
from benchmarks.decisions.ours import regret_and_seconds
from benchmarks.decisions.problems import PROBLEMS, UNOPENED
from benchmarks.measure import table
from core.runs.prepare import PreparedStudy

ORDERS = ("restaurant", "restaurant-weather", "till", "emergency", "m5")


def studies(develop: bool) -> Iterator[tuple[str, PreparedStudy]]:
    for name in ORDERS:
        if not (develop and name in UNOPENED):
            yield name, PROBLEMS[name](develop)
    for scale in ("own", None):
        case = catalogue(products=30, days=200, largest=2_000, scale=scale, seed=int(develop))
        yield f"{case.name} (simulated)", case.prepared()


def rows(develop: bool) -> Iterator[list[str]]:
    for name, prepared in studies(develop):
        for predictor in ("linear", "trees"):
            pfl = regret_and_seconds(prepared, "pfl", options={"predictor": predictor})[0]
            options = {"predictor": predictor, "scenarios": 100}
            gaussian, calibrated = (
                regret_and_seconds(prepared, "saa", options=options | {"source": source})[0]
                for source in ("gaussian", "calibrated")
            )
            regrets = (f"{regret:,.1f}" for regret in (pfl, gaussian, calibrated))
            yield [name, f"`{predictor}`", *regrets, f"{calibrated / pfl:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.decisions.scenarios", description=__doc__)
    parser.add_argument(
        "--develop", action="store_true", help="leave out the test parts and the unopened problems"
    )
    develop = parser.parse_args().develop
    table(
        f"Mean test regret with 100 scenarios and one seed{', on the developing split' if develop else ''}",
        ["Problem", "Predictor", "`pfl`", "`saa`, gaussian", "`saa`", "`saa` / `pfl`"],
        rows(develop),
    )


if __name__ == "__main__":
    main()
