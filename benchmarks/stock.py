"""How well `inventory` orders: on real histories, on the lost-sales test bed, and with sell-outs."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.cases import Case
from benchmarks.decisions.problems import data_path
from benchmarks.measure import table
from benchmarks.stock_rivals import (
    HOLDING,
    LEAD,
    SHORTAGE,
    Orders,
    lightgbm_projected,
    seasonal_cover,
    weekly_costs,
)
from core.arrays import Bools, Floats
from core.data.episodes import with_stock
from core.data.task import Task
from core.predictors.policy import Policy
from core.runs.prepare import PreparedStudy
from core.runs.score import PolicyDecider, decisions_of

STRETCHES = 3
SOLD_OUT_MEANS = np.array([4.0, 10, 25, 60])
TERMS = {"template": "inventory", "lead_time": LEAD, "holding_cost": HOLDING, "shortage_cost": SHORTAGE}
# By shortage cost, the least mean cost with lead times of 1 to 4 (Zipkin, 2008), from value iteration.
OPTIMA = {
    4: (4.041, 4.395, 4.599, 4.729),
    9: (5.438, 6.094, 6.531, 6.836),
    19: (6.676, 7.664, 8.362, 8.887),
    39: (7.836, 9.106, 10.039, 10.794),
}


@dataclass(frozen=True)
class History:
    name: str
    sales: Floats  # (items, weeks) NaN where sold out
    stretch: int  # weeks that count in each replay


def vn2() -> History:
    sales, flags = (pd.read_csv(data_path(f"vn2/{name}.csv")).iloc[:, 2:] for name in ("sales", "in_stock"))
    return History("VN2", sales.where(flags[sales.columns]).to_numpy(), 13)


def histories() -> Iterator[History]:
    yield vn2()
    # Its last week is unfinished.
    yield History(
        "Pharmacy", pd.read_csv(data_path("sales/pharmacy_weekly.csv")).iloc[:-1, 1:].to_numpy().T, 26
    )
    days = pd.read_csv(data_path("m5/ten_products.csv")).iloc[:, 1:].to_numpy(float)
    yield History("M5, by the week", days[:, days.shape[1] % 7 :].reshape(len(days), -1, 7).sum(axis=2), 26)


def case_of(sales: Floats, tested: int, problem: dict[str, object], in_stock: Bools | None = None) -> Case:
    """A study with no options but its split, which tests the last periods. By default, NaN marks a sell-out."""
    in_stock = ~np.isnan(sales) if in_stock is None else in_stock
    dates, share = pd.date_range("2001-01-01", periods=sales.shape[1], freq="7D"), tested / sales.shape[1]
    files: dict[str, pd.DataFrame | bytes] = {
        name: pd.DataFrame(values, columns=dates.strftime("%Y-%m-%d")).rename_axis("item").reset_index()
        for name, values in (("sales.csv", np.nan_to_num(sales)), ("in_stock.csv", in_stock))
    }
    tables = {
        "data": {"features": "sales.csv", "item": "item", "history": {}},
        "split": _testing(share),
        "problem": problem | ({} if in_stock.all() else {"in_stock": "in_stock.csv"}),
    }
    return Case("stock", tables, files)


def _testing(share: float) -> dict[str, list[float]]:
    return {"fractions": [0.8 * (1 - share), 0.2 * (1 - share), share]}


def trained(prepared: PreparedStudy, name: str, **setting: float) -> tuple[Policy, Task]:
    """A method's policy, and the test part."""
    method, (train, validation, test) = prepared.study.method(name), prepared.tasks(setting)
    fit = prepared.scoring.fit(lambda *parts: method.fit(*parts, 0, lambda step: None), train, validation)
    return fit.policy, test


def ours(prepared: PreparedStudy, name: str, start: int) -> Orders:
    """Order each week from a count of the stock, as `decide` does."""
    (policy, test), numbers = trained(prepared, name), np.array(prepared.dataset.layout.items, dtype=int)

    def orders(week: int, stock: Floats, due: Floats) -> Floats:
        instances, placed = test.instances.take(np.array([week - start])), np.zeros(len(stock))
        items = numbers[instances.known["series"]]
        placed[items] = decisions_of(
            test.problem, policy, with_stock(instances, stock[items], due[items]), None
        ).values
        return placed

    return orders


def on_histories(develop: bool) -> Iterator[list[str]]:
    for history in histories():
        costs, weeks = [], history.sales.shape[1]
        for back in range(STRETCHES, STRETCHES + 2) if develop else range(STRETCHES):
            end = weeks - back * history.stretch
            sales, start = history.sales[:, :end], end - history.stretch - LEAD
            prepared = case_of(sales, end - start, TERMS).prepared("cover", "auto")
            policies = [rival(sales, start) for rival in (seasonal_cover, lightgbm_projected)]
            policies += [ours(prepared, name, start) for name in ("cover", "auto")]
            costs.append([weekly_costs(orders, sales, start, end).mean() for orders in policies])
            yield _row(f"{history.name}, weeks {start + LEAD + 1} to {end}", costs[-1])
        yield _row(f"**{history.name}**", np.mean(costs, axis=0).tolist())


def _row(name: str, costs: list[float]) -> list[str]:
    return [
        name,
        *(f"{cost:,.1f}" for cost in costs),
        *(f"{costs[-1] / cost - 1:+.1%}" for cost in costs[:2]),
    ]


def lost_sales_study(
    lead: int, seed: int, items: int = 20, learned: int = 1_000, fresh: int = 25_000
) -> PreparedStudy:
    """Poisson demand with a mean of 5, of which the `fresh` days are the test part."""
    demand = pd.DataFrame(np.random.default_rng(seed).poisson(5, (learned + fresh, items))).add_prefix(
        "item "
    )
    problem = TERMS | {"demands": list(demand), "lead_time": lead, "holding_cost": 1}
    demand["day"] = pd.date_range("2001-01-01", periods=len(demand))
    data = {"features": "demand.csv", "instance": "day", "history": {}}
    tables = {"data": data, "split": _testing(fresh / len(demand)), "problem": problem}
    return Case("test bed", tables, {"demand.csv": demand}).prepared("auto")


def above_optimum(prepared: PreparedStudy, shortage: int, lead: int) -> tuple[float, float]:
    """The share by which `auto` costs more than the optimum, and its standard error from 50 batch means."""
    policy, test = trained(prepared, "auto", shortage_cost=shortage)
    costs = prepared.scoring.judge(test, PolicyDecider(policy, None)).outcome.objective / test.truth.sizes
    blocks = (
        np.array([block.mean() for block in np.array_split(costs[lead:], 50)]) / OPTIMA[shortage][lead - 1]
    )
    return blocks.mean() - 1, blocks.std(ddof=1) / np.sqrt(len(blocks))


def on_test_bed(develop: bool) -> Iterator[list[object]]:
    for lead in range(1, 5):
        prepared = lost_sales_study(lead, seed=lead + 100 * develop)
        yield [
            lead,
            *("{:+.2%} ± {:.2%}".format(*above_optimum(prepared, shortage, lead)) for shortage in OPTIMA),
        ]


def sold_out_study(seed: int) -> tuple[Floats, Floats, Bools]:
    """Four years of Poisson demand for 40 items, the sales of shelves that hold a little more than its mean, and
    whether any was left. Each is (items, weeks).
    """
    rng, means = np.random.default_rng(seed), np.resize(SOLD_OUT_MEANS, 40)[:, None]
    demand = rng.poisson(means, (len(means), 208)).astype(float)
    shelf = np.round(means + np.sqrt(means) * rng.uniform(-0.2, 1.4, demand.shape))
    return demand, np.minimum(demand, shelf), demand < shelf


def ordered_from_one_count(case: Case, name: str) -> float:
    """The sum of the orders of every test week, each with empty shelves and a mean week's demand due in each week."""
    prepared = case.prepared(name)
    policy, test = trained(prepared, name)
    items = np.array(prepared.dataset.layout.items, dtype=int)[test.instances.known["series"]]
    due = np.tile(SOLD_OUT_MEANS[items % len(SOLD_OUT_MEANS), None], LEAD)
    counted = with_stock(test.instances, np.zeros(len(due)), due)
    return float(decisions_of(test.problem, policy, counted, None).values.sum())


def with_sell_outs() -> Iterator[list[object]]:
    for seed in range(3):
        demand, sales, in_stock = sold_out_study(seed)
        studies = case_of(demand, 40, TERMS), case_of(sales, 40, TERMS, in_stock), case_of(sales, 40, TERMS)
        full, *seen = (ordered_from_one_count(case, "auto") for case in studies)
        yield [seed, f"{1 - in_stock.mean():.0%}", *(f"{one / full - 1:+.1%}" for one in seen)]


def main() -> None:
    rivals = ["Benchmark rule", "LightGBM", "`cover`", "`auto`", "Against the rule", "Against LightGBM"]
    parts = {
        "histories": ("Mean cost of a week", ["History", *rivals], lambda: on_histories(given.develop)),
        "optimum": (
            "`auto` above the optimum",
            ["Lead time", "Shortage cost 4", "9", "19", "39"],
            lambda: on_test_bed(given.develop),
        ),
        "sold-out": (
            "`auto`'s orders, against those from the full demand",
            ["Seed", "Sold out", "With flags", "Without"],
            with_sell_outs,
        ),
    }
    parser = argparse.ArgumentParser("python -m benchmarks.stock", description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument(
        "--develop",
        action="store_true",
        help="replay stretches that end before the reported ones begin, and draw other demand",
    )
    given = parser.parse_args()
    for name in given.only or parts:
        title, columns, rows = parts[name]
        table(title, columns, rows())


if __name__ == "__main__":
    main()
