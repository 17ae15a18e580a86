"""The test regret of `saa` with 100 scenarios, against `pfl`, on orders with lopsided costs."""

from collections.abc import Iterator

from benchmarks.decisions.catalogues import catalogue
from benchmarks.decisions.ours import mean_regret
from benchmarks.decisions.problems import PROBLEMS
from benchmarks.measure import table
from core.runs.prepare import PreparedStudy

ORDERS = ("restaurant", "restaurant-weather", "till", "emergency", "m5")


def studies() -> Iterator[tuple[str, PreparedStudy]]:
    for name in ORDERS:
        yield name, PROBLEMS[name].case().prepared()
    for scale in ("own", None):
        case = catalogue(products=30, days=200, largest=2_000, scale=scale)
        yield f"{case.name} (simulated)", case.prepared()


def rows() -> Iterator[list[str]]:
    for name, prepared in studies():
        for predictor in ("linear", "trees"):
            pfl = mean_regret(prepared, "pfl", options={"predictor": predictor})
            options = {"predictor": predictor, "scenarios": 100}
            gaussian, calibrated = (
                mean_regret(prepared, "saa", options=options | {"source": source})
                for source in ("gaussian", "calibrated")
            )
            regrets = (f"{regret:,.1f}" for regret in (pfl, gaussian, calibrated))
            yield [name, f"`{predictor}`", *regrets, f"{calibrated / pfl:.2f}"]


if __name__ == "__main__":
    table(
        "Mean test regret with 100 scenarios and one seed",
        ["Problem", "Predictor", "`pfl`", "`saa`, gaussian", "`saa`", "`saa` / `pfl`"],
        rows(),
    )
