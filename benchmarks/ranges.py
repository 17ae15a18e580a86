"""How often the 80% range of `decide --range` holds the value that comes, on real histories.

The last quarter of each history is forecast one step ahead, by a forecaster that is learned anew at eight dates from
the rows before them, as `decide` would learn it. `--develop` drops that quarter first, and so never sees it.
"""

import sys
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from benchmarks.cases import Case
from benchmarks.decisions.problems import emergency, m5, restaurant_with_weather, till
from benchmarks.decisions.shapes import DATA, history, orders
from core.decisions.ranges.columns import MOST_ROWS
from core.decisions.ranges.forecaster import Forecaster

DATES, LATER = 8, 0.25


def pharmacy() -> Case:
    """The last week is unfinished."""
    sales = pd.read_csv(DATA / "sales/pharmacy_weekly.csv").iloc[:-1]
    return history("pharmacy", sales, {"instance": "datum"}, orders(3, demands=list(sales.columns[1:])))


def bikes() -> Case:
    """The file has the first 19 days of each month."""
    hours = pd.read_csv(DATA / "arrivals/bikes.csv", usecols=["datetime", "bikers"])
    data = {
        "instance": "datetime",
        "history": {"horizon": "day", "missing": "skip", "timezone": "America/New_York"},
    }
    return history("bikes", hours, data, orders(3, demands="bikers"))


def vn2() -> Case:
    return history("vn2", pd.read_csv(DATA / "vn2/sales.csv"), {"item": ["Store", "Product"]}, orders(5))


CASES: list[Callable[[], Case]] = [restaurant_with_weather, m5, till, pharmacy, emergency, bikes, vn2]


def later_values(case: Case, develop: bool) -> pd.DataFrame:
    """Return a row for each later value, with its forecast, its range, and its item's mean before any of them."""
    prepared = case.prepared()
    fold, layout = prepared.folds[-1], prepared.dataset.layout
    (task,) = prepared.stage({}, fold).tasks(fold.whole)
    end = round(len(task) * (1 - LATER * develop))
    starts, offsets = (
        np.linspace(end * (1 - LATER), end, DATES + 1).round().astype(int),
        task.features.offsets,
    )
    blocks = []
    for start, stop in pairwise(starts):
        first = int(np.searchsorted(offsets, offsets[start] - MOST_ROWS))
        later = task.take(np.arange(start, stop))
        made = Forecaster.fitted(task.take(np.arange(first, start)), in_date_order=True).forecast(
            later.features
        )
        columns = {name: values[:, 0] for name, values in (vars(made) | {"value": later.targets}).items()}
        columns["last"] = later.features.source.seasons(later.features.rows)[:, 0]
        blocks.append(pd.DataFrame(columns | {"item": layout.item_codes[later.features.rows]}))
    before = slice(offsets[starts[0]])
    sizes = pd.Series(task.targets[before, 0]).groupby(layout.item_codes[task.features.rows[before]]).mean()
    values = pd.concat(blocks)
    return values.assign(is_large=values["item"].map(sizes > sizes.median()).eq(True))


def main() -> None:
    print(
        "| History | Later values | Held | Smaller half of the items | Larger half | Error against `last` |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for case in (make() for make in CASES):
        values = later_values(case, "--develop" in sys.argv)
        held, large = values["value"].between(values["low"], values["high"]), values["is_large"]
        ours, last = (np.sqrt(np.mean((values[name] - values["value"]) ** 2)) for name in ("mean", "last"))
        shares = " | ".join(f"{one.mean():.1%}" for one in (held, held[~large], held[large]))
        print(f"| {case.name} | {len(values):,} | {shares} | {ours / last:.2f} |", flush=True)


if __name__ == "__main__":
    main()
