"""Whether the defaults of `sfge` hold at any size: its regret per product on 300 and on 3,000 simulated products."""

from itertools import product

from benchmarks.decisions.catalogues import catalogue
from benchmarks.decisions.ours import mean_regret
from benchmarks.measure import table
from core.methods.sfge import Sfge

DAYS = 120


def row(scale: str, products: int) -> list[str]:
    case = catalogue(products, DAYS, largest=200, scale=scale)
    prepared = case.prepared()
    ideal = mean_regret(prepared, "rule", options={"column": "ideal"})
    regrets = [mean_regret(prepared, "sfge", options={"steps": steps}) for steps in ("fixed", "scaled")]
    rate = Sfge().learning_rate_on(prepared.tasks()[0])
    return [case.name, f"{rate:.2g}", *(f"{one / products:.2f} ({one / ideal:.3f})" for one in regrets)]


if __name__ == "__main__":
    table(
        f"Test regret of `sfge` per product and day, on {DAYS} simulated days with one seed. In brackets: as a "
        "multiple of the regret of one who knows the law of the sales",
        ["Data", "Default learning rate", '`steps = "fixed"`', "Default"],
        (row(scale, products) for scale, products in product(("shared", "own"), (300, 3_000))),
    )
