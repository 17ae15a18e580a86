"""Simulated daily sales: catalogues of products of very different sizes, and short histories."""

import numpy as np
import pandas as pd
from scipy.stats import nbinom

from benchmarks.cases import Case

WEEK = np.array([0.8, 0.8, 0.9, 1.0, 1.2, 1.5, 0.8])
SHAPE = 10  # of the negative binomial law that sales follow
UNDERAGE = 5  # times the overage
LATER = 28  # days


def catalogue(products: int, days: int, largest: float, scale: str | None, season: float = 0.0) -> Case:
    """Mean sales run from 2 a day to `largest`, so that any number of products has the same mix.

    They are higher by the share `season` in June and December.

    `scale` is the history's. With None it is a plain long table, whose inputs are the product, the weekday and the
    promotion. The column `ideal`, which is no input, is the best order for one who knows the law.
    """
    rng = np.random.default_rng(0)
    dates = pd.date_range("2024-01-01", periods=days)
    promoted = rng.random((days, products)) < 0.1
    means = np.geomspace(2, largest, products) * WEEK[dates.day_of_week, None] * (1 + 0.5 * promoted)
    means *= 1 + season * (dates.month.to_numpy()[:, None] % 6 == 0)
    chances = SHAPE / (SHAPE + means.ravel())
    sales = pd.DataFrame(
        {
            "date": dates.strftime("%Y-%m-%d").repeat(products),
            "product": np.tile([f"product {number}" for number in range(products)], days),
            "promoted": promoted.ravel().astype(int),
            "sold": rng.negative_binomial(SHAPE, chances),
            "ideal": nbinom.ppf(UNDERAGE / (UNDERAGE + 1), SHAPE, chances),
        }
    )
    data = {"features": "sales.csv", "instance": "date", "item": "product"}
    if scale is None:
        sales["weekday"] = dates.day_name().repeat(products)
    history = {"history": {"scale": scale}, "inputs": ["promoted"]}
    tables = {
        "data": data | (history if scale else {"inputs": ["product", "weekday", "promoted"]}),
        "split": {"kind": "ordered", "fractions": [0.6, 0.15, 0.25]},
        "problem": {"template": "newsvendor", "demands": "sold", "underage": UNDERAGE, "overage": 1},
    }
    kind = f"history, {scale} scale" if scale else "long table"
    return Case(f"{products:,} products, {kind}", tables, {"sales.csv": sales})


def short_history(number: int) -> Case:
    """A few products on 45 to 70 days, and LATER more that are only tested on.

    Methods get what the default split would give them. Its five or so test days alone would be too noisy.
    """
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
