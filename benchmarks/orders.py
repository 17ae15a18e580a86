"""From a CSV of sales to tomorrow's orders, against mlforecast with LightGBM: time, memory and regret."""

import argparse
import io
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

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
# Its options were chosen by validation on 300 products, and the shorter history on the last 21 days before the test.
METHOD = {"name": "dfl", "smoothing": 0.01, "epochs": 3, "batch_size": 8}
OUR_DAYS = (None, 365)
THEIR_DAYS_AND_TREES = ((DAYS, 100), (365, 30), (365, 15), (182, 30), (91, 30))
IN_PYTHON = "import dflboard, sys; dflboard.run_study(sys.argv[1]).decide(1).to_csv(sys.stdout, index=False)"

Side = tuple[str, Cost, list[str]]  # its name, its cost, and the orders that it printed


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


def ours(days: int | None, past: pd.DataFrame, folder: Path, dates: list[str]) -> Iterator[Side]:
    """Yield the cost of the first day's orders by the command and in Python, with the orders for all the dates."""
    tables, home, new = cases.history(1).tables, folder / f"home {days}", Files(folder)
    data = tables["data"] | {"history": {"recent": days}}
    study = cases.Case("", tables, {"sales.csv": past}).write(folder, data=data, methods=[METHOD], seeds=1)
    trained = dflboard("run", study, "--json", "--home", home)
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
    for way, own in {"the command": cost, "Python": cost_of(sys.executable, "-c", IN_PYTHON, study)}.items():
        yield f"dflboard, {days or DAYS:,} days, {way}", own, [own.output, *others]


def theirs(days: int, trees: int, folder: Path) -> Side:
    script, quantile = Path(__file__).with_name("mlforecast_side.py"), UNDERAGE / (UNDERAGE + OVERAGE)
    cost = cost_of(
        peer.PYTHON, "-P", script, days, trees, quantile, folder / "sales.csv", folder / "later.csv"
    )
    seconds, orders = cost.output.split("\n", 1)
    return f"mlforecast, {days:,} days, {trees} trees", replace(cost, seconds=float(seconds)), [orders]


def rows(products: int, folder: Path) -> Iterator[list[str]]:
    sales = simulated_sales(products)
    past, later = sales[: DAYS * products], sales[DAYS * products :]
    sales.to_csv(folder / "all.csv", index=False)
    later.to_csv(folder / "later.csv", index=False)
    dates = list(later["date"].unique())
    sides = [side for days in OUR_DAYS for side in ours(days, past, folder, dates)]
    sides += [theirs(days, trees, folder) for days, trees in THEIR_DAYS_AND_TREES]
    regrets = {name: daily_regret(printed, later) for name, _, printed in sides}
    own, own_cost, _ = sides[2 * len(OUR_DAYS) - 1]
    for name, cost, _ in sides:
        more = 100 * (regrets[name] - regrets[own]) / regrets[own].mean()
        yield [
            name,
            duration(cost.seconds),
            f"{figure(cost.seconds / own_cost.seconds)}×",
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
