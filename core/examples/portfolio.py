"""The LODL talk's third domain: spread money over stocks, knowing only their recent returns."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from core.examples.example import LODL_CREDIT, Example
from core.examples.settings import Simulation

LAGS = (1, 2, 3)
WINDOWS = (5, 20)
SECTORS = 5
REVERSAL = -0.1  # the weight of yesterday's return in a stock's own move
MOMENTUM = 0.3  # the weight of its mean return over the last month
PROBLEM = {"template": "portfolio", "returns": "return", "risk_aversion": 10}
TABLES: dict[str, Any] = {
    "data": {"features": "returns.csv", "instance": "day", "item": "stock"},
    "split": {"kind": "ordered", "fractions": [0.25, 0.25, 0.5]},
}


class MarketSettings(Simulation):
    days: int = Field(800, ge=80, le=20_000, description="The trading days.")
    stocks: int = Field(20, ge=2, le=500, description="The stocks.")


def generate(seed: int = 0, days: int = 800, stocks: int = 50) -> dict[str, pd.DataFrame]:
    """Simulate the file "returns.csv", with a row per day and stock: its return, and inputs from earlier days.

    Returns have a market factor, sectors and heavy tails, and can be predicted a little.
    """
    rng = np.random.default_rng(seed)
    memory = max(WINDOWS)
    length = days + memory
    market = rng.normal(0.0004, 0.01, (length, 1)) * rng.uniform(0.5, 1.5, stocks)
    sectors = rng.normal(0, 0.006, (length, SECTORS))[:, np.arange(stocks) % SECTORS]
    own = rng.standard_t(5, (length, stocks)) * rng.uniform(0.006, 0.02, stocks)
    for day in range(memory, length):
        own[day] += REVERSAL * own[day - 1] + MOMENTUM * own[day - memory : day].mean(axis=0)
    names = [f"S{stock:02}" for stock in range(1, stocks + 1)]
    return _with_recent_returns(pd.DataFrame(market + sectors + own, np.arange(length) - memory + 1, names))


def load_stocks(days: int = 1_600) -> dict[str, pd.DataFrame]:
    from skfolio.datasets import load_sp500_dataset

    returns = load_sp500_dataset().pct_change().tail(days + max(WINDOWS))
    return _with_recent_returns(returns.set_axis(returns.index.strftime("%Y-%m-%d")))


def _with_recent_returns(returns: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Turn returns (days, stocks) into the file "returns.csv", with a row per day and stock.

    Its inputs are the lags, means and volatility of earlier days. The first days, which lack them, are
    dropped.
    """
    known = returns.shift(1)
    columns = {
        **{f"return_{lag}_days_before": returns.shift(lag) for lag in LAGS},
        **{f"mean_of_{window}_days": known.rolling(window).mean() for window in WINDOWS},
        "volatility": known.rolling(max(WINDOWS)).std(),
        "return": returns,
    }
    table = pd.DataFrame({name: wide.iloc[max(WINDOWS) :].stack() for name, wide in columns.items()})
    return {"returns.csv": table.round(6).rename_axis(["day", "stock"]).reset_index()}


def _study(name: str) -> dict[str, Any]:
    return {
        "name": name,
        "seeds": 3,
        **TABLES,
        "problem": PROBLEM,
        "methods": [{"name": "pfl"}, {"name": "lodl"}, {"name": "dfl"}],
    }


EXAMPLE = Example(
    title="A portfolio for tomorrow",
    summary=(
        "A simulated market of 20 stocks: spread money over them each day, trading the return that their "
        "recent past predicts against risk."
    ),
    credit=LODL_CREDIT,
    study=_study("A portfolio for tomorrow (simulated)"),
    data=partial(generate, stocks=20),
    settings=MarketSettings,
)

STOCKS = Example(
    title="A portfolio of 20 real stocks",
    summary=(
        "Daily returns of 20 S&P 500 stocks up to 2022: spread money over them each day. The past says "
        "little about tomorrow, so expect no clear winner. This is not investment advice."
    ),
    credit="Prices from the skfolio package (BSD 3-Clause), which provides them for tests and examples only.",
    study=_study("A portfolio of 20 real stocks"),
    data=load_stocks,
    package="skfolio",
)
