"""Whether training is safe on a few weeks of sales: simulated histories of 45 to 70 days, against `last`."""

import numpy as np
import pandas as pd

from benchmarks.cases import Case
from benchmarks.decisions.ours import mean_regret
from benchmarks.measure import table

COUNT = 40
LATER = 28  # days that are simulated after the history, for testing only


def history(number: int) -> Case:
    """Methods get what the default split would give them. Its five or so test days alone would be too noisy."""
    rng = np.random.default_rng([0, number])
    days, products = rng.integers(45, 71), rng.integers(1, 6)
    dates = pd.date_range(
        pd.Timestamp("2024-01-01") + pd.Timedelta(days=rng.integers(365)), periods=days + LATER
    )
    levels = np.exp(rng.uniform(np.log(2), np.log(200), products))
    weekly = rng.choice([0.05, 0.4]) * (rng.normal(size=(7, 1)) + 0.3 * rng.normal(size=(7, products)))
    trend = rng.choice([0, 1]) * rng.uniform(-0.01, 0.01) * np.arange(len(dates))[:, None]
    means = levels * np.exp(weekly[dates.day_of_week] + trend)
    sales = pd.DataFrame(rng.poisson(means * rng.gamma(40, 1 / 40, means.shape))).add_prefix("product ")
    train, validation = round(0.8 * days) / len(dates), round(0.1 * days) / len(dates)
    costs = {"underage": float(rng.choice([1, 1, 4, 9])), "overage": 1}
    tables = {
        "data": {"features": "sales.csv", "instance": "date", "history": {}},
        "split": {"fractions": [train, validation, 1 - train - validation]},
        "problem": {"template": "newsvendor", "demands": list(sales), **costs},
    }
    return Case(f"history {number}", tables, {"sales.csv": sales.assign(date=dates.strftime("%Y-%m-%d"))})


def main() -> None:
    studies = (history(number).prepared() for number in range(COUNT))
    regrets = pd.DataFrame(
        {name: mean_regret(prepared, name) for name in ("last", "pfl", "auto")} for prepared in studies
    )
    ratios = regrets.drop(columns="last").div(regrets["last"], axis=0)
    table(
        f"Regret as a multiple of that of `last`, on {COUNT} simulated histories of 45 to 70 days",
        ["Method", "Mean", "Median", "Worst", "Histories worse than `last`"],
        (
            [f"`{name}`", *(f"{value:.2f}" for value in own.agg(["mean", "median", "max"])), (own > 1).sum()]
            for name, own in ratios.items()
        ),
    )


if __name__ == "__main__":
    main()
