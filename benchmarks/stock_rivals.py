"""Rivals for goods that keep, and a replay that is independent of the product's.

Sales are (items, weeks), with NaN where the item was sold out. A rival learns from the weeks before `start`, and
returns a function from a week, the stock on hand and the orders due to that week's orders.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.arrays import Floats

LEAD, HOLDING, SHORTAGE, YEAR = 2, 0.2, 1.0, 52  # the terms of the VN2 contest
Orders = Callable[[int, Floats, Floats], Floats]


def weekly_costs(orders: Orders, sales: Floats, start: int, end: int) -> Floats:
    """Replay some weeks from three weeks' stock. Returns the costs of those that an order can reach."""
    demand = np.nan_to_num(sales)
    stock, due = (
        np.round((LEAD + 1) * demand[:, start - 13 : start].mean(axis=1)),
        np.zeros((len(sales), LEAD)),
    )
    costs = []
    for week in range(start, end):
        placed = orders(week, stock, due)
        balance = stock + due[:, 0] - demand[:, week]
        stock, due = balance.clip(0), np.column_stack([due[:, 1:], placed])
        costs.append(HOLDING * stock.sum() + SHORTAGE * (stock - balance).sum())
    return np.array(costs[LEAD:])


def _mean(values: Floats, axis: int) -> Floats:
    """The mean of what is not NaN, or NaN."""
    return pd.DataFrame(values).mean(axis=axis).to_numpy()


def _seasonal_index(past: Floats) -> Floats:
    """(52,) All the items' mean in each week of the year, as a multiple of their mean."""
    by_week = pd.Series(_mean(past, 0)).groupby(np.arange(past.shape[1]) % YEAR).mean()
    return (by_week / by_week.mean()).reindex(range(YEAR)).fillna(1.0).to_numpy()


def seasonal_cover(sales: Floats, start: int) -> Orders:
    """The contest's benchmark: four weeks' cover of a seasonal 13-week mean."""

    def orders(week: int, stock: Floats, due: Floats) -> Floats:
        index = _seasonal_index(sales[:, :week]).clip(0.01)
        level = np.nan_to_num(_mean(sales[:, week - 13 : week] / index[np.arange(week - 13, week) % YEAR], 1))
        wanted = level * index[np.arange(week, week + 4) % YEAR].sum()
        return np.round(wanted - stock - due.sum(axis=1)).clip(0)

    return orders


def _inputs(sales: Floats, week: int) -> tuple[Floats, Floats]:
    """Each item's inputs for a week, most as multiples of its level, and that level."""
    past = np.pad(sales[:, :week], ((0, 0), (2 * YEAR, 0)), constant_values=np.nan)
    level = np.nan_to_num(_mean(past[:, -26:], 1)) + 0.25
    own = [past[:, -lag] for lag in (1, 2, 3, 4, YEAR, YEAR - 1, YEAR - 2)]
    own += [_mean(past[:, -weeks:], 1) for weeks in (4, 8, 13, YEAR)]
    own += [_mean(past[:, -YEAR - 1 : -YEAR + 5], 1), _mean(past[:, -YEAR - 13 : -YEAR], 1)]
    index = _seasonal_index(sales[:, :week])
    lately = index[np.arange(week - 13, week) % YEAR].mean()
    shared = (
        index[np.arange(week - 1, week + LEAD + 1) % YEAR] / lately
        if week >= YEAR
        else np.full(LEAD + 2, np.nan)
    )
    columns = [np.transpose(own) / level[:, None], level, (past[:, -13:] == 0).mean(axis=1)]
    return np.column_stack([*columns, np.tile(shared, (len(sales), 1))]), level


def lightgbm_projected(sales: Floats, start: int) -> Orders:
    """Tweedie forecasts for each week ahead, the stock projected by them, and a margin of k times the forecast's root.

    The last 26 weeks before `start` choose the number of trees and k. The models then learn from those weeks too.
    """
    import lightgbm

    inputs, levels = map(
        np.array, zip(*(_inputs(sales, week) for week in range(sales.shape[1])), strict=True)
    )
    options = {"objective": "tweedie", "tweedie_variance_power": 1.2, "learning_rate": 0.05, "num_leaves": 15}
    options |= {"feature_fraction": 0.7, "num_threads": 1, "verbosity": -1}

    def rows(first: int, end: int, ahead: int) -> lightgbm.Dataset:
        weeks = np.arange(first, end - ahead)
        ratios = sales.T[weeks + ahead] / levels[weeks]
        known = ~np.isnan(ratios)
        return lightgbm.Dataset(inputs[weeks][known], ratios[known], weight=levels[weeks][known] ** 0.8)

    def ordering(models: list[lightgbm.Booster]) -> Callable[[float], Orders]:
        later = inputs[checked:].reshape(-1, inputs.shape[2])
        forecasts = [one.predict(later).reshape(-1, len(sales)) * levels[checked:] for one in models]

        def orders(k: float, week: int, stock: Floats, due: Floats) -> Floats:
            *before, wanted = (one[week - checked] for one in forecasts)
            for arrivals, demand in zip(due.T, before, strict=True):
                stock = (stock + arrivals - demand).clip(0)
            return np.round(wanted + k * np.sqrt(wanted) - stock).clip(0)

        return lambda k: lambda *state: orders(k, *state)

    checked, stop, steps = start - 26, [lightgbm.early_stopping(30, verbose=False)], range(LEAD + 1)
    trials = [
        lightgbm.train(options, rows(13, checked, ahead), 400, [rows(checked, start, ahead)], callbacks=stop)
        for ahead in steps
    ]
    with_margin = ordering(trials)
    k = min(np.arange(0, 4, 0.1), key=lambda k: weekly_costs(with_margin(k), sales, checked, start).sum())
    return ordering(
        [
            lightgbm.train(options, rows(13, start, ahead), max(trials[ahead].best_iteration, 20))
            for ahead in steps
        ]
    )(k)
