"""A simulated hardware shop, whose goods keep and take weeks to arrive.

Demand is seasonal and noisy. The shop has ordered by a rule of thumb so far, and its export shows only what it sold.
"""

import numpy as np
import pandas as pd

from core.examples.example import Example
from core.examples.settings import Simulation

# For each family of products: its busiest week of the year, how strong its season is, its lead time, and its pack.
FAMILIES = {
    "Screws": (20, 0.1, 1, 10),
    "Paint": (22, 0.5, 2, 4),
    "Hose": (27, 0.9, 3, 1),
    "Compost": (15, 0.8, 2, 5),
    "Bulb": (48, 0.4, 1, 6),
    "Heater": (2, 0.9, 3, 1),
}
SIZES, WEEKS = ("XS", "S", "M", "L", "XL"), 208
LOOKS_BACK, SPARE_WEEKS = 8, 1.5  # of the shop's rule


def shop(seed: int = 0) -> dict[str, pd.DataFrame]:
    """Simulate the shop. Returns its weekly sales, products and closing stock, as tables by file name."""
    rng = np.random.default_rng(seed)
    names = [f"{family} {size}" for family in FAMILIES for size in SIZES]
    peak, season, lead, pack = (np.repeat(one, len(SIZES)) for one in zip(*FAMILIES.values(), strict=True))
    price, level = rng.lognormal(2.3, 0.6, len(names)), rng.lognormal(2.8, 0.7, len(names))
    means = level * np.exp(season * np.cos(2 * np.pi * (np.arange(WEEKS)[:, None] - peak) / 52.18))
    demand = rng.poisson(means * rng.gamma(12, 1 / 12, means.shape))

    on_hand, due = np.round(means[0] * (lead + 2)).astype(int), np.zeros((len(names), lead.max() + 1), int)
    sold, in_stock = np.zeros_like(demand), np.zeros_like(demand)
    for week in range(WEEKS):
        recent = sold[max(week - LOOKS_BACK, 0) : week].mean(axis=0) if week else means[0]
        need = np.maximum(recent * (lead + 1 + SPARE_WEEKS) - on_hand - due.sum(axis=1), 0)
        due[np.arange(len(names)), lead] = pack * np.ceil(need / pack)
        available, due = on_hand + due[:, 0], np.pad(due[:, 1:], ((0, 0), (0, 1)))
        sold[week] = np.minimum(demand[week], available)
        on_hand = available - sold[week]
        in_stock[week] = on_hand > 0

    weeks = pd.date_range("2022-01-03", periods=WEEKS, freq="7D").strftime("%Y-%m-%d")
    sales = {"week": weeks.repeat(len(names)), "product": names * WEEKS, "sold": sold.ravel()}
    terms = {
        "lead_time": lead,
        "pack": pack,
        "holding_cost": (0.02 * price).round(2),
        "margin": (0.4 * price).round(2),
    }
    on_order = {f"due_{week + 1}": due[:, week] for week in range(lead.max())}
    return {
        "sales.csv": pd.DataFrame(sales | {"in_stock": in_stock.ravel()}),
        "products.csv": pd.DataFrame({"product": names} | terms),
        "stock.csv": pd.DataFrame({"product": names, "on_hand": on_hand} | on_order),
    }


EXAMPLE = Example(
    title="Hardware shop: this week's purchase list",
    summary=(
        "Four years of simulated weekly sales of 30 products that keep, and take up to three weeks to arrive. "
        "How much of each should the shop order now?"
    ),
    credit="Simulated.",
    study={
        "name": "Hardware shop",
        "seeds": 1,
        "data": {
            "features": "sales.csv",
            "items": "products.csv",
            "instance": "week",
            "item": "product",
            "history": {},
        },
        "problem": {
            "template": "inventory",
            "demands": "sold",
            "in_stock": "in_stock",
            "lead_time": "lead_time",
            "step": "pack",
            "holding_cost": "holding_cost",
            "shortage_cost": "margin",
        },
        "methods": [{"name": "cover"}, {"name": "auto"}],
        "brief": {"period": "week"},
    },
    data=shop,
    settings=Simulation,
)
