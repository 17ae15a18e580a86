"""From a CSV of sales to tomorrow's orders, against mlforecast with LightGBM: time, memory and regret."""

import argparse
import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import cases, peer
from benchmarks.measure import duration, figure, table
from benchmarks.processes import Cost, cost_of, dflboard
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.tables import Files
from db.home import open_home
from db.runs import read_policy
from db.studies import get_study

DAYS, LATER_DAYS = 1_095, 14
UNDERAGE, OVERAGE = 9, 1  # as in `cases.history`
# The first was chosen by its validation regret on a tenth of the products. The second has no option to choose.
METHODS: list[dict[str, Any]] = [
    {"name": "dfl", "smoothing": 0.01, "epochs": 3, "batch_size": 8},
    {"name": "margin"},
]
RECIPES = {
    "all": "100 trees, all three years",
    "year": "100 trees, the last year",
    "quick": "30 trees, the last year",
}


def simulated_sales(products: int) -> pd.DataFrame:
    """Each product has its own size, weekend, yearly season and drift. Counts vary more than Poisson's would."""
    rng, dates = np.random.default_rng(0), pd.date_range("2023-01-01", periods=DAYS + LATER_DAYS)
    weekend = np.outer(dates.day_of_week >= 5, rng.normal(0.3, 0.15, products))
    angles = 2 * np.pi * dates.day_of_year.to_numpy()[:, None] / 365 + rng.normal(0, 1, products)
    drift = rng.normal(0, 0.01, weekend.shape).cumsum(axis=0)
    means = np.exp(
        rng.normal(2, 1, products) + weekend + rng.uniform(0, 0.4, products) * np.sin(angles) + drift
    )
    return pd.DataFrame(
        {
            "date": dates.strftime("%Y-%m-%d").repeat(products),
            "product": [f"p{number}" for number in range(products)] * len(dates),
            "sold": rng.poisson(means * rng.gamma(10, 0.1, means.shape)).ravel(),
        }
    )


def daily_regret(printed: list[str], later: pd.DataFrame) -> pd.Series:
    """The best order in hindsight costs nothing, so regret is the cost of what is short or left over."""
    orders = pd.concat(pd.read_csv(io.StringIO(text)) for text in printed)
    both = later.merge(
        orders, "left", left_on=["date", "product"], right_on=["instance", "item"], validate="1:1"
    )
    assert both["decision"].notna().all()
    excess = both["decision"].clip(lower=0) - both["sold"]
    return np.maximum(OVERAGE * excess, -UNDERAGE * excess).groupby(both["date"]).mean()


def ours(method: dict[str, Any], case: cases.Case, folder: Path, dates: list[str]) -> tuple[Cost, list[str]]:
    """The cost of the first day's orders, and the orders for all the dates."""
    home, new = folder / method["name"], Files(folder)
    trained = dflboard("run", case.write(folder, methods=[method], seeds=1), "--json", "--home", home)
    run = json.loads(trained.output)["results"][0]["run"]
    first = dflboard("decide", run, folder / "sales.csv", "--next", 1, "--home", home)
    with closing(open_home(home)) as opened:
        stored, policy = get_study(opened, 1), read_policy(opened, run)
    others = [
        decide(
            stored.study,
            stored.files,
            policy,
            DecisionRequest(files=new, file="all.csv", date=datetime.fromisoformat(date)),
        ).table.to_csv()
        for date in dates[1:]
    ]
    cost = Cost(trained.seconds + first.seconds, max(trained.megabytes, first.megabytes), first.output)
    return cost, [first.output, *others]


def theirs(recipe: str, folder: Path) -> tuple[Cost, list[str]]:
    script, quantile = Path(__file__).with_name("mlforecast_side.py"), UNDERAGE / (UNDERAGE + OVERAGE)
    cost = cost_of(peer.PYTHON, "-P", script, recipe, quantile, folder / "sales.csv", folder / "later.csv")
    seconds, orders = cost.output.split("\n", 1)
    return replace(cost, seconds=float(seconds)), [orders]


def rows(products: int, folder: Path) -> Iterator[list[str]]:
    sales = simulated_sales(products)
    past, later = sales[: DAYS * products], sales[DAYS * products :]
    sales.to_csv(folder / "all.csv", index=False)
    later.to_csv(folder / "later.csv", index=False)
    case = replace(cases.history(1), files={"sales.csv": past})
    dates = list(later["date"].unique())
    sides = {f"dflboard, `{method['name']}`": ours(method, case, folder, dates) for method in METHODS}
    sides |= {f"mlforecast, {title}": theirs(recipe, folder) for recipe, title in RECIPES.items()}
    regrets = {name: daily_regret(printed, later) for name, (_, printed) in sides.items()}
    own = next(iter(sides))
    for name, (cost, _) in sides.items():
        more = 100 * (regrets[name] - regrets[own]) / regrets[own].mean()
        yield [
            name,
            duration(cost.seconds),
            f"{figure(cost.seconds / sides[own][0].seconds)}×",
            f"{cost.megabytes:,.0f} MB",
            f"{regrets[name].mean():.3f}",
            f"{more.mean():+.1f}% ± {more.sem():.1f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.orders", description=__doc__)
    parser.add_argument("--products", type=int, default=3_000)
    products = parser.parse_args().products
    if not peer.PYTHON.exists():
        raise SystemExit(f"The peers' environment is missing ({peer.PYTHON}). `make bench` creates it.")
    columns = ["From the CSV to orders", "Time", "Against ours", "Memory", "Regret per order", "Against ours"]
    with tempfile.TemporaryDirectory() as folder:
        table(f"{products:,} products × 3 years", columns, rows(products, Path(folder)))


if __name__ == "__main__":
    main()
